"""Course files in the editor: squiggles for their mistakes, and completion and hover from the schema."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lsprotocol import types

from causeline.config.course import Course, find_course_file
from causeline.config.course.checking import CourseMistake, check_content, check_text, span_between
from causeline.config.course.complaints import KeyPath
from causeline.config.course.json_schema import course_schema
from causeline.config.course.outline import Outline
from causeline.core import Document, Span, printable
from causeline.lsp.folders import is_course_file, path_of, uri_key
from causeline.lsp.positions import Positions
from causeline.source.reading.decoding import saved_text

Schema = dict[str, Any]

# What stands before the cursor, outside any text or comment: closed strings and other signs.
_CODE = re.compile(r"""(?:[^"'#]|"(?:\\.|[^"\\])*"|'[^']*')*""")


@dataclass(frozen=True)
class _Open:
    uri: str
    version: int
    text: str


class CourseFiles:
    def __init__(
        self, publish: Callable[[types.PublishDiagnosticsParams], None], encoding: Callable[[], str]
    ) -> None:
        self._publish, self._encoding = publish, encoding
        self._open: dict[str, _Open] = {}
        self._marked: set[str] = set()

    def text(self, uri: str) -> str | None:
        """Return the text of an open course file, or None for any other uri."""
        file = self._open.get(uri_key(uri))
        return file.text if file else None

    def update(self, uri: str, version: int, text: str) -> None:
        old = self._open.get(uri_key(uri))
        file = self._open[uri_key(uri)] = _Open(old.uri if old else uri, version, text)
        path = path_of(uri)
        self._show(file.uri, version, text, check_text(text, path and path.parent))

    def close(self, uri: str) -> None:
        if file := self._open.pop(uri_key(uri), None):
            self.follow_disk(file.uri)

    def follow_disk(self, uri: str) -> None:
        """Check a saved course file again. An open one, or any other file, is ignored."""
        path = path_of(uri)
        if not path or not is_course_file(path) or uri_key(uri) in self._open:
            return
        content = b""
        checked: Course | list[CourseMistake] = []
        with suppress(OSError):
            content = path.read_bytes()
            checked = check_content(content, path.parent)
        if uri_key(uri) in self._marked or (checked and isinstance(checked, list)):
            self._show(uri, None, saved_text(content, errors="replace"), checked)

    def follow_course_of(self, program: Path | None) -> None:
        if program and (course_file := find_course_file(program)):
            self.follow_disk(course_file.as_uri())

    def _show(self, uri: str, version: int | None, text: str, checked: Course | list[CourseMistake]) -> None:
        positions = Positions(Document(text), self._encoding())
        marks = [
            types.Diagnostic(
                positions.range(mistake.place),
                printable(f"{mistake.text[0].upper()}{mistake.text[1:]}."),
                types.DiagnosticSeverity.Error,
                source="causeline",
            )
            for mistake in (checked if isinstance(checked, list) else ())
        ]
        (self._marked.add if marks else self._marked.discard)(uri_key(uri))
        self._publish(types.PublishDiagnosticsParams(uri=uri, version=version, diagnostics=marks))


def completions(text: str, position: types.Position, encoding: str) -> list[types.CompletionItem]:
    positions = Positions(Document(text), encoding)
    lines, (line, column) = positions.document.lines, positions.place(position)
    if line > len(lines):
        return []
    before, after = lines[line - 1][:column], lines[line - 1][column:]
    typed = _found(r"""["']?[\w.-]*$""", before)
    before = before.removesuffix(typed)
    if not _CODE.fullmatch(before):
        return []
    outline = Outline.of("\n".join([*lines[: line - 1], before]))
    rest = _found(r"^[\w.-]*" + (f"{typed[0]}?" if typed.startswith(('"', "'")) else ""), after)
    place = positions.range(Span(line, len(before), line, column + len(rest)))
    if outline.value_path is not None:
        offers = _values(_schema_at(outline.value_path))
    elif outline.heading_brackets:
        offers = _headings(course_schema(), "", is_repeated=outline.heading_brackets > 1)
    else:
        taken = Outline.of("\n".join([*lines[: line - 1], before + after[len(rest) :], *lines[line:]])).places
        offers = _keys(outline.key_path, set(taken), "" if "=" in after else " = ")
    return [
        types.CompletionItem(
            label,
            kind=types.CompletionItemKind.Property
            if outline.value_path is None
            else types.CompletionItemKind.Value,
            documentation=description,
            filter_text=typed[0] + label[1:] if typed.startswith(('"', "'")) else label.strip('"'),
            text_edit=types.TextEdit(place, inserted),
        )
        for label, inserted, description in offers
    ]


def key_hover(text: str, position: types.Position, encoding: str) -> types.Hover | None:
    positions = Positions(Document(text), encoding)
    source, (line, column) = "\n".join(positions.document.lines), positions.place(position)
    offset = sum(len(each) + 1 for each in positions.document.lines[: line - 1]) + column
    for path, (start, end) in reversed(Outline.of(source).places.items()):
        key = path[:-1] if isinstance(path[-1], int) else path
        if start <= offset <= end and (description := _schema_at(key).get("description")):
            content = types.MarkupContent(types.MarkupKind.PlainText, description)
            return types.Hover(content, positions.range(span_between(source, start, end)))
    return None


def _found(pattern: str, text: str) -> str:
    found = re.search(pattern, text[-200:] if pattern.endswith("$") else text)
    return found[0] if found else ""


def _schema_at(path: KeyPath) -> Schema:
    schema = course_schema()
    for step in path:
        schema = (
            schema.get("items", {}) if isinstance(step, int) else schema.get("properties", {}).get(step, {})
        )
    return schema


def _values(schema: Schema) -> Iterator[tuple[str, str, str | None]]:
    for choice in (schema, *schema.get("anyOf", ())):
        for value in (True, False) if choice.get("type") == "boolean" else choice.get("enum", ()):
            yield json.dumps(value), json.dumps(value), schema.get("description")


def _keys(path: KeyPath, taken: set[KeyPath], sign: str) -> Iterator[tuple[str, str, str | None]]:
    for key, schema in _schema_at(path).get("properties", {}).items():
        if (*path, key) not in taken and "properties" not in schema.get("items", {}):
            yield key, key + sign, schema.get("description")


def _headings(table: Schema, prefix: str, *, is_repeated: bool) -> Iterator[tuple[str, str, str | None]]:
    for key, schema in table.get("properties", {}).items():
        inner = schema.get("items", schema)
        if inner.get("type") == "object":
            if is_repeated == (inner is not schema):
                yield prefix + key, prefix + key, schema.get("description")
            yield from _headings(inner, f"{prefix}{key}.", is_repeated=is_repeated)
