"""What a snapshot says about a table, a column or an array."""

import ast
import re

from causeline.core import Fact, Term
from causeline.sandbox import Snapshot
from causeline.sandbox.trace import Event
from causeline.source.queries import called

_TEXT_TYPE = re.compile(r"object|str|category|[<>|][US]\d")
_MOST_NAMES_SHOWN = 12


def is_table(value: Snapshot) -> bool:
    return value.kind == "DataFrame" and value.shape is not None


def is_sized(value: Snapshot) -> bool:
    return value.shape is not None or value.kind in ("list", "tuple")


def shape_of(value: Snapshot) -> tuple[int, ...]:
    return value.shape if value.shape is not None else (value.length or 0,) * is_sized(value)


def shape_facts(value: Snapshot) -> dict[str, Fact]:
    kind = {"DataFrame": "table", "Series": "column"}.get(value.kind, "array" if value.shape else "list")
    return {"kind": Term(f"data.kind.{kind}"), "shape": str(shape_of(value))}


def text_columns(value: Snapshot) -> set[str]:
    if is_table(value):
        kinds = zip(value.columns, value.dtypes, strict=False)
        return {name for name, dtype in kinds if _TEXT_TYPE.match(dtype)}
    return _whole(value) if value.shape and _TEXT_TYPE.match(value.dtype or "") else set()


def contents_of(value: Snapshot) -> dict[str, tuple[str, str]]:
    """Return the type of what each column of text or objects holds, with a value that is no number."""
    found = dict(zip(value.columns if is_table(value) else _whole(value), value.contents, strict=False))
    wanted = text_columns(value)
    return {name: content for name, content in found.items() if name in wanted}


def columns_holding(value: Snapshot, *kinds: str) -> set[str]:
    return {name for name, (kind, _) in contents_of(value).items() if kind in kinds}


def gapped_columns(value: Snapshot) -> set[str]:
    return {name for name, count in gaps_in(value).items() if count}


def blank_columns(value: Snapshot) -> set[str]:
    """Return the names of the columns that hold no value at all."""
    if is_empty(value):
        return {*value.columns, ""}
    return {name for name, count in gaps_in(value).items() if count == value.length}


def gaps_in(value: Snapshot) -> dict[str, int]:
    if is_table(value):
        return dict(zip(value.columns, value.missing_by_column, strict=False))
    return dict.fromkeys(_whole(value), value.missing) if value.shape else {}


def is_empty(value: Snapshot) -> bool:
    return 0 in shape_of(value)


def _whole(value: Snapshot) -> set[str]:
    """Return the name of a lone column as a set. An array's name is the empty text."""
    return set(value.columns[:1] or [""])


def listed(names: tuple[str, ...]) -> str:
    return ", ".join(map(repr, names[:_MOST_NAMES_SHOWN])) + ", …" * (len(names) > _MOST_NAMES_SHOWN)


def option(node: ast.AST, name: str) -> ast.keyword | None:
    return next((each for each in getattr(node, "keywords", ()) if each.arg == name), None)


def is_loading(event: Event) -> bool:
    name = called(event.node)
    return event.value.shape is not None and (name.startswith("read_") or name in ("loadtxt", "genfromtxt"))


def words_in(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", name)]
