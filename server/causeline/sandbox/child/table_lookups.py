"""The few operations on tables and arrays that can be repeated after a crash: cheap, and with no effect."""

from __future__ import annotations

import ast
import operator
import sys
import warnings
from typing import Any, Callable

_MOST_ITEMS = 2_000_000
_TYPES = {"pandas": ("DataFrame", "Series"), "numpy": ("ndarray",)}
_ATTRIBUTES = ("shape", "columns", "index", "size", "ndim")
_PLAIN = (bool, int, float, str)
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
}


def is_data(value: Any) -> bool:
    """Whether the value is of the libraries' very own types. A student's subclass could run their code."""
    return any(
        type(value) is vars(sys.modules[library]).get(name)
        for library, names in _TYPES.items()
        for name in names
        if library in sys.modules
    )


def attribute_of(data: Any, name: str) -> Any:
    """Return a size, the labels or a column. Raises LookupError for anything else."""
    if name in _ATTRIBUTES and hasattr(type(data), name):
        return getattr(data, name)
    if type(data).__name__ != "DataFrame" or hasattr(type(data), name):
        raise LookupError(name)
    return item_of(data, name)


def item_of(data: Any, key: Any) -> Any:
    """Return columns, an item, or the rows that a condition picks. Raises LookupError for anything else."""
    is_names = type(key) is list and all(type(each) in _PLAIN for each in key)
    is_mask = is_data(key) and str(getattr(key, "dtype", "")) == "bool"
    if type(key) not in _PLAIN and not ((is_names or is_mask) and data.size <= _MOST_ITEMS):
        raise LookupError
    return _quietly(operator.getitem, data, key)


def compared(sign: ast.AST, left: Any, right: Any) -> Any:
    """Return a comparison, `&` or `|` of data. Raises LookupError for anything else."""
    if not all(type(each) in _PLAIN or _holds_plain_values(each) for each in (left, right)):
        raise LookupError
    return _quietly(_OPERATORS[type(sign)], left, right)


def _holds_plain_values(value: Any) -> bool:
    if not is_data(value) or value.size > _MOST_ITEMS or not hasattr(type(value), "dtype"):
        return False
    if str(value.dtype) == "object":
        return value.ndim == 1 and all(type(each) in _PLAIN or each is None for each in value)
    return True


def _quietly(operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return operation(left, right)
        except Exception as error:  # It may be the very operation that failed.
            raise LookupError from error
