"""Describing a value as it is at one moment, cheaply and without running any of the student's code."""

from __future__ import annotations

from itertools import islice
from math import prod
from typing import Any

_MOST_ITEMS = 8
_MOST_NAMES = 200
_MOST_LABELS = 20
_MOST_SAMPLED = 300
_LONGEST_TEXT = 70
_LONGEST_KEPT_ALIVE = 100
SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes, range})
_BRACKETS: dict[type, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", dict: "{}"}
_NUMBERS_AND_GAPS = ("int", "uint", "float", "bool", "NoneType", "NAType", "NaTType")
_DATA_LIBRARIES = ("pandas", "numpy", "scipy")


def capture(value: Any, *, in_detail: bool, most_items: int | None = None) -> Any:
    """Return what `describe` needs later of a value that may change. `SCALARS` need no capture."""
    kind = type(value)
    if kind in _BRACKETS:
        items = list(islice(value.items() if kind is dict else value, _MOST_ITEMS))
        # While a collection lives no other gets its id, so the log tells a shared one from two alike.
        return kind, len(value), items, value if len(value) <= _LONGEST_KEPT_ALIVE else None
    library = str(getattr(kind, "__module__", "")).partition(".")[0]
    facts: dict[str, Any] = {"kind": kind.__name__, "library": library, "text": f"<{kind.__name__}>"}
    if in_detail and library in _DATA_LIBRARIES:
        try:
            facts.update(_data_facts(value, most_items))
        except Exception:
            return facts  # Not every object of those libraries is an array or a table.
    return facts


def likeness(captured: Any) -> object:
    """Return a key that is equal only for captures with the same description, while all are alive."""
    if type(captured) is tuple:
        kind, length, items, _ = captured
        return kind, length, *map(id, items)
    is_only_named = type(captured) is dict and captured["library"] not in _DATA_LIBRARIES
    return (captured["kind"], captured["library"]) if is_only_named else id(captured)


def describe(captured: Any) -> dict[str, Any]:
    if type(captured) is dict:
        return captured
    if type(captured) is not tuple:
        length = len(captured) if isinstance(captured, (str, bytes)) else None
        return {"kind": type(captured).__name__, "text": short_text(captured), "length": length}
    kind, length, items, _ = captured
    keys = [key for key, _ in items] if kind is dict else items
    return {
        "kind": kind.__name__,
        "text": _collection_text(kind, length, items, 0),
        "length": length,
        "items": [short_text(key, 1) for key in keys],
    }


def members(value: Any) -> list[str]:
    """Return the keys of a dictionary, or else the names of an object's attributes."""
    if type(value) is dict:
        return [short_text(key) for key in islice(value, _MOST_NAMES)]
    names = set(type.__dir__(type(value))) | set(
        object.__getattribute__(value, "__dict__") if _has_dict(value) else ()
    )
    return sorted(name for name in names if isinstance(name, str) and not name.startswith("_"))[
        : 5 * _MOST_NAMES
    ]


def _has_dict(value: Any) -> bool:
    return any("__dict__" in vars(base) for base in type(value).__mro__)


def short_text(value: Any, depth: int = 0) -> str:
    kind = type(value)
    if kind in _BRACKETS:
        items = list(islice(value.items() if kind is dict else value, _MOST_ITEMS))
        return _collection_text(kind, len(value), items, depth + 1)
    if kind is int and value.bit_length() > 200:
        return "…"
    if kind in (str, bytes) and len(value) > _LONGEST_TEXT:
        return repr(value[:_LONGEST_TEXT]) + "…"
    if kind in SCALARS:
        return repr(value)
    is_numpy_scalar = kind.__module__ == "numpy" and getattr(value, "ndim", None) == 0
    return str(value)[:_LONGEST_TEXT] if is_numpy_scalar else f"<{kind.__name__}>"


def _collection_text(kind: type, length: int, items: list[Any], depth: int) -> str:
    opening, closing = list(_BRACKETS[kind])
    if not length:
        return repr(kind())
    parts: list[str] = []
    for item in items if depth < 3 else ():
        if sum(map(len, parts)) > _LONGEST_TEXT:
            break
        parts.append(": ".join(short_text(half, depth) for half in (item if kind is dict else (item,))))
    rest = ["…"] if len(parts) < length else [""] if kind is tuple and length == 1 else []
    return f"{opening}{', '.join(parts + rest).rstrip()}{closing}"


def _data_facts(value: Any, most_items: int | None) -> dict[str, Any]:
    shape = [int(size) for size in value.shape]
    if not shape:
        return {"text": short_text(value), "dtype": str(value.dtype), "missing": int(value != value)}
    facts: dict[str, Any] = {"shape": shape, "length": shape[0]}
    is_counted = most_items is None or prod(shape) <= most_items
    if hasattr(value, "index") and hasattr(value.index, "names"):
        facts["index"] = [str(name) for name in value.index.names if name is not None]
        facts["labels"] = [
            label[:_LONGEST_TEXT] for label in value.index[:_MOST_LABELS] if type(label) is str
        ]
    if type(value).__name__ == "DataFrame":
        shown = value.iloc[: None if is_counted else 0, :_MOST_NAMES]
        gaps = shown.isna().sum()
        facts["columns"] = [str(name)[:_LONGEST_TEXT] for name in shown.columns]
        facts["dtypes"] = [str(dtype) for dtype in shown.dtypes]
        facts["missing_by_column"] = [int(count) for count in gaps]
        facts["missing"] = int(gaps.sum())
        facts["contents"] = [
            _content(value.iloc[:_MOST_SAMPLED, at].tolist()) if dtype.kind in "OUST" else ["", ""]
            for at, dtype in enumerate(shown.dtypes)
        ]
        return facts
    facts["dtype"] = str(value.dtype)[:_LONGEST_TEXT]
    if getattr(value, "name", None) is not None:
        facts["columns"] = [str(value.name)[:_LONGEST_TEXT]]
    if value.dtype.kind in "OUST":
        is_array = type(value).__name__ == "ndarray"
        first = value.flat[:_MOST_SAMPLED] if is_array else getattr(value, "iloc", value)[:_MOST_SAMPLED]
        facts["contents"] = [_content(list(first.tolist() if is_array else first))]
    if not is_counted:
        return facts
    if facts["dtype"] == "bool" and len(shape) == 1:
        facts["selected"] = int(value.sum())
    if hasattr(value, "isna") and type(value).__name__ != "MultiIndex":
        facts["missing"] = int(value.isna().sum())
    elif value.dtype.kind in "fc" and type(value).__name__ == "ndarray":
        facts["missing"] = int((value != value).sum())
    return facts


def _content(items: list[Any]) -> list[str]:
    """Return the type and the text of the first item that is no number, even when read as one."""
    found = ["", ""]
    for item in items:
        kind = type(item)
        if issubclass(kind, str):
            found = ["str", ""]
            try:
                float(str.__str__(item))
            except ValueError:
                return ["str", short_text(str.__str__(item))]
        elif not issubclass(kind, (int, float)) and not kind.__name__.startswith(_NUMBERS_AND_GAPS):
            return [kind.__name__, short_text(item) if kind in _BRACKETS else ""]
    return found
