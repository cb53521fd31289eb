"""Finds out whether an operation suits some kinds of value, by trying it on a sample of each kind.

No student code runs here: only Python's own operators and built-ins, on small values of ours.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import BuiltinFunctionType, FunctionType, ModuleType, NoneType

from causeline.source.inference.values import UNKNOWN, Method, Value

_LONGEST_TEXT = 200
_HUGE_WIDTH = re.compile(r"\d{4}|\*|\{[^}]*\{")
_SIMPLE_SAMPLES: Mapping[type | None, object] = {
    bool: True,
    int: 1,
    float: 1.5,
    str: "1",
    NoneType: None,
    range: range(1),
    FunctionType: lambda *_: 1,
    Method: lambda *_: 1,
    BuiltinFunctionType: abs,
    ModuleType: re,
}


@dataclass(frozen=True)
class Evaluation:
    """The value that an operation gives, or the exception that it would raise."""

    value: Value = UNKNOWN
    error: Exception | None = None


def is_known(value: Value) -> bool:
    """Whether there is a sample for the value's kind."""
    if value.kind is type:
        return value.builtin is not None
    return value.kind in _SIMPLE_SAMPLES or value.kind in (list, tuple, set, dict, map)


def is_uncallable(value: Value) -> bool:
    return is_known(value) and not callable(sample_value(value))


def sample_value(value: Value, depth: int = 0) -> object:
    """Return a small real object of the value's kind. A harmless constant text is its own sample."""
    if isinstance(value.constant, str) and is_harmless_text(value.constant):
        return value.constant
    if value.kind is type:
        return str
    if value.kind in _SIMPLE_SAMPLES:
        return _SIMPLE_SAMPLES[value.kind]
    item = value.contents and value.contents.item
    items = [sample_value(item, depth + 1)] if item and is_known(item) and depth < 2 else []
    if value.kind is map:
        return map(lambda same: same, items)  # noqa: C417 - the kind is the point
    return {} if value.kind is dict else set() if value.kind is set else (value.kind or list)(items)


def is_harmless_text(text: str) -> bool:
    """Whether the text is short, and stays short when used as a format."""
    return len(text) <= _LONGEST_TEXT and not _HUGE_WIDTH.search(text)


def attempt(
    operation: Callable[..., object], operands: Sequence[Value], keywords: Mapping[str, Value] | None = None
) -> tuple[object, Exception | None]:
    """Return the operation's result or exception on samples. Only a TypeError holds for all such values."""
    named = {name: sample_value(value) for name, value in (keywords or {}).items()}
    try:
        return operation(*map(sample_value, operands), **named), None
    except Exception as error:
        return None, error.with_traceback(None)


def kind_error(operation: Callable[..., object], *operands: Value) -> TypeError | None:
    """Return the TypeError that the operation raises for operands of these kinds, if all are known."""
    if not all(map(is_known, operands)):
        return None
    _, error = attempt(operation, operands)
    return error if isinstance(error, TypeError) else None
