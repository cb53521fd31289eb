"""The shapes of arrays: how they are made, reshaped and combined."""

import ast
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from causeline.source.inference.faults import Facts, Fault
from causeline.source.inference.libraries.arguments import Call, NotUnderstoodError, whole_number
from causeline.source.inference.libraries.columns import length_fault
from causeline.source.inference.libraries.data import (
    SCALAR,
    Cells,
    Data,
    Form,
    Items,
    Kind,
    Labels,
    Length,
    Shape,
    Thing,
    data_of,
    items_of,
)
from causeline.source.inference.libraries.knowledge import listed, section
from causeline.source.inference.values import NUMBER_KINDS, Detail, Value

_CONSTANTS = ("numpy.pi", "numpy.e", "numpy.nan", "numpy.inf")
_LONGEST = 10**9


def array(node: ast.AST, shape: Shape, like: Data | None = None) -> Data:
    if not shape:
        raise NotUnderstoodError
    made = Data(Form.ARRAY, node, shape[0], shape[1:], flattened=node if len(shape) == 1 else None)
    if like:
        made.element, made.prediction, made.inspection = like.element, like.prediction, like.inspection
    return made


def as_array(node: ast.AST, data: Data) -> Data:
    """Return the values of a table or column, which still know the columns that they came from."""
    shape = data.shape
    return replace(data.copy(node), form=Form.ARRAY, others=shape and shape[1:], owner=data)


def length_of(value: Value) -> Length | None:
    if data := data_of(value):
        return data.rows
    if isinstance(value.data, Labels) and value.data.names is not None:
        return Length(len(value.data.names))
    items = items_of(value)
    return Length(len(items.values)) if items and items.keys is None else None


def is_scalar(value: Value) -> bool:
    return value.data == SCALAR.data or (isinstance(value.data, Thing) and value.data.path in _CONSTANTS)


def shape_of(value: Value) -> Shape | None:
    """Return the shape that a value has as an array, which is empty for a number."""
    if data := data_of(value):
        return data.shape
    if value.kind in (*NUMBER_KINDS, str) or is_scalar(value):
        return ()
    if not (items := items_of(value)) or items.keys is not None or not items.values:
        return None
    first, *rest = map(shape_of, items.values)
    if first is None or not all(each is not None and _is_same(first, each) for each in rest):
        return None
    return Length(len(items.values)), *first


def _is_same(first: Shape, second: Shape) -> bool:
    return len(first) == len(second) and all(map(Length.is_same, first, second))


def spelt(shape: Shape) -> str:
    counts = ["n" if each.count is None else str(each.count) for each in shape]
    return f"({', '.join(counts)}{',' if len(counts) == 1 else ''})"


def combined(node: ast.AST, sides: Sequence[tuple[ast.AST, Value]], *, is_test: bool = False) -> Data:
    """Return the result of working on two values item by item."""
    (left_node, left), (right_node, right) = sides
    found = [data for value in (left, right) if (data := data_of(value))]
    first, second = shape_of(left), shape_of(right)
    labelled = [data for data in found if data.form is not Form.ARRAY]
    is_truth = is_test or (len(found) == 2 and all(data.cells.kind is Kind.TRUTH for data in found))
    cells = Cells(Kind.TRUTH if is_truth else None)
    if labelled:
        own = labelled[0]
        if own.form is not Form.COLUMN or any(data.form is not Form.COLUMN for data in labelled):
            return Data(Form.OTHER, node, cells=cells)
        if first is None or second is None:
            return Data(
                Form.COLUMN if is_test else Form.OTHER, node, others=() if is_test else None, cells=cells
            )
        is_paired = len(labelled) == len(first) == len(second) == 1
        if is_paired and 1 not in (first[0].count, second[0].count) and first[0].differs_from(second[0]):
            raise length_fault(left_node, right_node, first[0], second[0])
        # Two columns are aligned by their labels, which may give more rows than either has.
        is_aligned = all(data.rows == own.rows for data in labelled)
        rows, index = (own.rows, own.index) if is_aligned else (Length(), None)
        name = own.name if len(labelled) == 1 else None
        return Data(Form.COLUMN, node, rows, (), cells, index=index, name=name, inspection=own.inspection)
    if first is None or second is None or not found:
        raise NotUnderstoodError
    shape = []
    for one, other in zip_longest(first[::-1], second[::-1], fillvalue=Length(1)):
        if 1 not in (one.count, other.count) and one.differs_from(other):
            if one.count is None or other.count is None:
                raise length_fault(left_node, right_node, one, other)
            raise _shapes_fault("", left_node, right_node, first, second)
        longer = [each for each in (one, other) if each.count != 1] or [one]
        counted = [each for each in longer if each.count is not None]
        shape.append(counted[0] if counted else longer[0] if longer[0] == longer[-1] else Length())
    return replace(array(node, tuple(shape[::-1])), cells=cells, inspection=found[0].inspection)


def product(node: ast.AST, sides: Sequence[tuple[ast.AST, Value]]) -> Data:
    (left_node, left), (right_node, right) = sides
    first, second = shape_of(left), shape_of(right)
    are_arrays = all(data.form is Form.ARRAY for each in (left, right) if (data := data_of(each)))
    if not first or not second or len(first) > 2 or len(second) > 2 or not are_arrays:
        raise NotUnderstoodError
    if None not in (first[-1].count, second[0].count) and first[-1].differs_from(second[0]):
        raise _shapes_fault("product", left_node, right_node, first, second)
    return array(node, (*first[:-1], *second[1:]), data_of(left))


def _shapes_fault(variant: str, left: ast.AST, right: ast.AST, first: Shape, second: Shape) -> Fault:
    facts = {"first_shape": spelt(first), "second_shape": spelt(second)}
    sizes = {"width": first[-1].count or 0, "height": second[0].count or 0}
    return Fault("ValueError", "shapes-differ", variant, first=left, second=right, **facts, **sizes)


def _written_shape(values: Sequence[Value]) -> Shape:
    """Return the shape that some numbers, or one tuple of them, stand for."""
    if len(values) == 1 and (items := items_of(values[0])):
        values = items.values
    elif len(values) == 1 and values[0].kind is not int:
        raise NotUnderstoodError
    counts = map(whole_number, values)
    return tuple(Length(count if count is not None and 0 <= count < _LONGEST else None) for count in counts)


def function_result(call: Call, name: str) -> Detail | None:
    """Return what one of NumPy's functions gives. `name` is without "numpy."."""
    node = call.node
    # A type of several values adds an axis.
    if "out" in call.keywords or ((kind := call.get("dtype")) and kind.kind is tuple):
        raise NotUnderstoodError
    if parameter := section("shaped_by").get(name):
        return array(node, _written_shape([call.need(parameter)]))
    if name in ("random.rand", "random.randn"):
        return array(node, _written_shape(call.values))
    if name in ("linspace", "logspace"):
        call.allow_only(3, "num endpoint")
        if shape_of(call.need("start:0")) == shape_of(call.need("stop:1")) == ():
            return array(node, (Length(whole_number(number) if (number := call.get("num:2")) else 50),))
    if name == "arange":
        bounds = [bound for each in call.values if (bound := whole_number(each)) is not None]
        is_counted = 0 < len(bounds) == len(call.values) < 4 and 0 not in bounds[2:] and not call.keywords
        is_small = all(abs(bound) < _LONGEST for bound in bounds)
        return array(node, (Length(len(range(*bounds)) if is_counted and is_small else None),))
    if name == "meshgrid" and len(call.values) == 2 and not call.keywords:
        across, down = (
            each[0] if each and len(each) == 1 else Length() for each in map(shape_of, call.values)
        )
        return Items([Value(data=array(node, (down, across))) for _ in range(2)])
    sides = list(zip(node.args, call.values, strict=True))
    if name in listed("functions", "two_by_two") and len(sides) == 2:
        return combined(node, sides)
    if name in ("dot", "matmul") and len(sides) == 2:
        return product(node, sides)
    first = call.need("a:0")
    data, shape = data_of(first), shape_of(first)
    if name in ("array", "asarray") and call.keywords.keys() <= {"dtype"} and len(call.values) == 1:
        if data and not call.keywords:
            return as_array(node, data)
        if shape and (not call.keywords or call.need("dtype").builtin in ("int", "float")):
            return array(node, shape)
    if name in ("zeros_like", "ones_like", "empty_like") and shape and len(sides) == 1 and not call.keywords:
        return array(node, shape)
    if (
        name in listed("functions", "item_by_item")
        and data
        and all(shape_of(each) == () for each in call.values[1:])
    ):
        return data.blurred(node)
    if (
        name == "where"
        and len(sides) == 3
        and shape
        and all(shape_of(each) == () for each in call.values[1:])
    ):
        return array(node, shape)
    if (
        data
        and data.form is Form.ARRAY
        and (name in listed("functions", "reduces") or name in ("reshape", "ravel"))
    ):
        return method_result(replace(call, skipped=1), data, name)
    raise NotUnderstoodError


def method_result(call: Call, data: Data, method: str) -> Detail | None:
    shape = data.shape
    if method in ("copy", "astype", "round"):
        return data.blurred(call.node)
    if method == "reshape":
        call.allow_only(len(call.values), "")
        return _reshaped(call, data, call.values[call.skipped :])
    if shape and method in ("flatten", "ravel"):
        return flattened(call.node, data)
    if not shape or method not in listed("functions", "reduces") or "keepdims" in call.keywords:
        if shape and method in listed("functions", "reduces"):
            _axes(call, shape, method)
        raise NotUnderstoodError
    axes = _axes(call, shape, method)
    kept = tuple(length for axis, length in enumerate(shape) if axis not in axes)
    return array(call.node, kept, data) if kept else SCALAR.data


def _axes(call: Call, shape: Shape, method: str) -> list[int]:
    given = call.option("axis:0", list(range(len(shape))))
    axes = given if isinstance(given, list) else [given]
    if any(type(axis) is not int for axis in axes):
        raise NotUnderstoodError
    for axis in axes:
        if not -len(shape) <= axis < len(shape):
            raise Fault("AxisError", "no-such-axis", function=method, axis=axis, shape=spelt(shape))
    return [axis % len(shape) for axis in axes]


def _size(shape: Shape) -> Length:
    longer = [each for each in shape if each.count != 1]
    counts = [each.count for each in longer if each.count is not None]
    return (
        longer[0] if len(longer) == 1 else Length(math.prod(counts) if len(counts) == len(longer) else None)
    )


def flattened(node: ast.AST, data: Data) -> Data:
    return array(node, (_size(data.shape) if data.shape else Length(),), data)


def _reshaped(call: Call, data: Data, values: Sequence[Value]) -> Data:
    shape, size = _written_shape(values), _size(data.shape) if data.shape else Length()
    numbers = items.values if len(values) == 1 and (items := items_of(values[0])) else values
    free = [axis for axis, each in enumerate(numbers) if whole_number(each) == -1]
    fixed = _size(tuple(each for axis, each in enumerate(shape) if axis not in free)).count
    if size.count is not None and fixed and (size.count % fixed if free else size.count != fixed):
        wanted = ", ".join(str(whole_number(each)) for each in numbers)
        raise Fault("ValueError", "reshape-size", size=size.count, shape=f"({wanted})")
    if len(free) == 1 and fixed:
        rest = size if fixed == 1 else Length(size.count and size.count // fixed)
        shape = (*shape[: free[0]], rest, *shape[free[0] + 1 :])
    return array(call.node, shape, data)


def written_slice(part: ast.Slice) -> slice | None:
    """Return a slice whose bounds are written as whole numbers."""
    with suppress(ValueError, TypeError, SyntaxError):
        bounds = [ast.literal_eval(each) if each else None for each in (part.lower, part.upper, part.step)]
        if all(each is None or type(each) is int for each in bounds) and bounds[2] != 0:
            return slice(bounds[0], bounds[1], bounds[2])
    return None


def sliced(length: Length, part: ast.Slice) -> Length:
    if not (part.lower or part.upper or part.step):
        return length
    bounds = written_slice(part)
    return Length(len(range(length.count)[bounds]) if bounds and length.count is not None else None)


def indexed(node: ast.Subscript, data: Data, parts: Sequence[tuple[ast.expr, Value]]) -> Value:
    """Return an item or a part of an array, given what stands in the brackets for each axis."""
    shape = data.shape
    mask = data_of(parts[0][1]) if len(parts) == 1 else None
    if shape and mask and mask.cells.kind is Kind.TRUTH and mask.others == ():
        return Value(data=array(node, (Length(), *shape[1:]), data))
    if not shape or not all(isinstance(part, ast.Slice) or value.kind is int for part, value in parts):
        raise NotUnderstoodError
    facts: Facts = {"value": node.value, "shape": spelt(shape)}
    if len(parts) > len(shape):
        variant = "too-many-axes" if data.element else "too-many"
        fault = Fault("IndexError", "array-index", variant, **facts, count=len(parts))
        raise fault.caused_by(data.made).about(data.made)
    kept = []
    for (part, value), length in zip(parts, shape, strict=False):
        position = whole_number(value)
        if isinstance(part, ast.Slice):
            kept.append(sliced(length, part))
        elif (
            position is not None and length.count is not None and not -length.count <= position < length.count
        ):
            raise Fault("IndexError", "array-index", **facts, position=position, count=length.count)
    rest = (*kept, *shape[len(parts) :])
    if rest:
        return Value(data=array(node, rest, data))
    # The values of a table may be objects of any kind, such as lists.
    return data.element or (SCALAR if data.owner is None and data.columns is None else Value())
