"""A course as the text of a course file: easy to read and edit, and equal when it is loaded again."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.items import Item, Table

from causeline.config.course.schema import Course
from causeline.core import printable

_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f]")


def course_text(course: Course, comments: Sequence[str] = ()) -> str:
    """Return the text to save as UTF-8, without needless keys. `comments` are lines for the top."""
    values = course.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude_none=True)
    # These two are kept even at their usual value: once stated, each is a default and a limit.
    values = course.model_dump(mode="json", include=course.model_fields_set & {"depth", "llm"}) | values
    document = tomlkit.document()
    for comment in comments:
        document.add(tomlkit.comment(printable(comment)))
    for key, value in _plain_first({"version": course.version, **values}):
        document.add(key, _item(value))
    return tomlkit.dumps(document)


def _plain_first(values: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Return the entries with the tables last, as a key below a heading belongs to that heading's table."""
    return sorted(
        values.items(),
        key=lambda entry: (_is_tables(entry[1]), isinstance(entry[1], dict), entry[0] != "version"),
    )


def _is_tables(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, dict) for each in value)


def _table(values: Mapping[str, Any]) -> Table:
    table = tomlkit.table(is_super_table=False)
    for key, value in _plain_first(values):
        table.add(key, _item(value))
    return table


def _item(value: Any) -> Item:
    if isinstance(value, dict):
        return _table(value)
    if _is_tables(value):
        tables = tomlkit.aot()
        for each in value:
            tables.append(_table(each))
        return tables
    if isinstance(value, list):
        items = tomlkit.array()
        items.extend(map(_item, value))
        return items
    item: Item = tomlkit.value(_quoted(value)) if isinstance(value, str) else tomlkit.item(value)
    return item


def _quoted(text: str) -> str:
    """Return a TOML string, of several lines if the text is. tomllib can't read all of tomlkit's escapes."""
    is_plain = not _UNWRITABLE.search(text)
    if is_plain and "\n" in text.rstrip("\n") and "'''" not in text and not text.endswith("'"):
        return f"'''\n{text}'''"
    if is_plain and re.search(r'["\\]', text) and not re.search("['\n]", text):
        return f"'{text}'"
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
