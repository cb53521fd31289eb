"""Python's own lists, dictionaries and texts, as far as they name columns or hold tables."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from causeline.source.inference.faults import Fault
from causeline.source.inference.libraries import arrays
from causeline.source.inference.libraries.arguments import NotUnderstoodError, literal, whole_number
from causeline.source.inference.libraries.data import (
    Aspect,
    Choice,
    Form,
    Items,
    Labels,
    Length,
    Rows,
    data_of,
    items_of,
)
from causeline.source.inference.values import UNKNOWN, Contents, Value, constant, escape, join_all
from causeline.source.queries import has_starred
from causeline.source.scopes import Scopes

_MOST_ITEMS = 500
_LONGEST_TEXT = 1000


def sequence(node: ast.List | ast.Tuple, values: Sequence[Value]) -> Value | None:
    if has_starred(node.elts) or not 0 < len(values) <= _MOST_ITEMS:
        return None
    # Joining inner lists would forget their items.
    item = join_all([UNKNOWN if each.contents else replace(each, data=None) for each in values])
    contents = Contents(replace(item or UNKNOWN, data=Choice(tuple(values))), node)
    kind = list if isinstance(node, ast.List) else tuple
    return Value(kind, node, contents=contents, data=Items(values))


def dictionary(node: ast.Dict, parts: Sequence[Value]) -> Value | None:
    """Return the value of a dictionary that is written out. `parts` are its keys, then its values."""
    if None in node.keys:
        return None
    keys, values = parts[: len(node.keys)], parts[len(node.keys) :]
    named = [replace(value, source=each) for value, each in zip(values, node.values, strict=True)]
    return Value(dict, node, contents=Contents(UNKNOWN, node), data=Items(named, keys))


def text(node: ast.AST, parts: Sequence[Value]) -> Value:
    """Return a text that is joined from parts, with its wording if they are all known."""
    with suppress(NotUnderstoodError):
        found = [literal(part) for part in parts]
        if all(type(each) is str or (type(each) is int and abs(each) < 10**9) for each in found):
            wording = "".join(map(str, found))
            return hinted(constant(wording, node)) if len(wording) < _LONGEST_TEXT else Value(str, node)
    return Value(str, node)


def hinted(value: Value) -> Value:
    """Return a constant as a value that only libraries know. Rules must not judge a test by today's data."""
    return replace(value.varying(), data=Choice((value,)))


def number(node: ast.AST, length: Length) -> Value:
    return Value(int, node) if length.count is None else hinted(constant(length.count, node))


def added(node: ast.BinOp, left: Value, right: Value, plain: Value) -> Value:
    """Return the sum of two texts or lists. `plain` is what is known of it without their items."""
    if left.kind is right.kind is str:
        return text(node, (left, right))
    first, second = items_of(left), items_of(right)
    if first and second and plain.kind is list and len(first.values) + len(second.values) <= _MOST_ITEMS:
        return replace(plain, data=Items([*first.values, *second.values]))
    return plain


def item(node: ast.Subscript, collection: Value, index: Value) -> Value | None:
    items, position = items_of(collection), whole_number(index)
    values = items.values if items and items.keys is None else ()
    is_read = isinstance(node.ctx, ast.Load) and not isinstance(node.slice, ast.Slice)
    if is_read and position is not None and -len(values) <= position < len(values):
        found = values[position]
        return hinted(found) if found.is_constant else found
    if collection.data and (collection.kind is dict or not collection.contents):
        collection.data.forget()
    return None


def looped_over(collection: Value) -> Value | None:
    """Return what a loop gives, where that is more than is known of any list."""
    if data := data_of(collection):
        data.inspection.add(Aspect.COLUMNS if data.form is Form.TABLE else Aspect.VALUES)
        if data.form not in (Form.TABLE, Form.COLUMN) and (shape := data.shape):
            return Value(data=arrays.array(data.made, shape[1:], data)) if shape[1:] else data.element
    elif isinstance(collection.data, Rows):
        return Value(data=Items([UNKNOWN, Value(data=collection.data.row)]))
    elif isinstance(collection.data, Items | Choice) and not collection.contents:
        escape(collection)
    return None


def unpacked(value: Value, count: int) -> Sequence[Value] | None:
    """Return the value for each of so many names."""
    items, data = items_of(value), data_of(value)
    if items and items.keys is None and any(each.data for each in items.values):
        found, values = len(items.values), items.values
    elif data and data.form is Form.ARRAY and data.rows.count is not None:
        found, values = data.rows.count, [looped_over(value) or UNKNOWN for _ in range(count)]
    else:
        return None
    if found != count:
        raise Fault("ValueError", "unpacked-count", names=count, count=found)
    return values


def after_builtin(scopes: Scopes, node: ast.Call, name: str, given: Value, result: Value) -> Value:
    """Return what a built-in function of one argument gives."""
    if (data := data_of(given)) and name == "len":
        if isinstance(scopes.parent[node], ast.Compare):
            data.inspection.add(Aspect.SHAPE)
        return number(node, data.rows)
    if name == "list" and isinstance(given.data, Labels) and given.data.names is not None:
        return replace(result, data=Items([constant(each, node) for each in given.data.names]))
    if name in ("list", "tuple", "sorted"):
        looped_over(given)
    return result
