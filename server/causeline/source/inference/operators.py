"""The results and errors of Python's operators, for inferred values."""

import ast
import operator
from collections.abc import Callable, Mapping
from dataclasses import replace
from types import NoneType
from typing import Any

from causeline.source.inference import texts
from causeline.source.inference.sample_values import (
    Evaluation,
    attempt,
    is_harmless_text,
    is_known,
    kind_error,
    sample_value,
)
from causeline.source.inference.values import (
    NUMBER_KINDS,
    UNKNOWN,
    VARIES,
    Instance,
    Method,
    Origin,
    Value,
    constant,
    container,
    escape,
    item_of,
    join,
)
from causeline.source.python import OUR_PYTHON, Python

OPERATORS: Mapping[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.MatMult: operator.matmul,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, collection: item in collection,
    ast.NotIn: lambda item, collection: item not in collection,
}
_FOLDED = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod)
_LARGEST_FOLDED = 10**9
_GENERIC_TYPES = ("list", "dict", "set", "frozenset", "tuple", "type", "enumerate")


def binary(node: ast.BinOp | ast.AugAssign, left: Value, right: Value) -> Evaluation:
    op = node.op
    if isinstance(op, ast.Mod) and left.kind is str:
        return _percent_format(node, left, right)
    if isinstance(op, ast.BitOr) and (type in (left.kind, right.kind) or right.kind is NoneType):
        return Evaluation()  # A union of types.
    if isinstance(node, ast.AugAssign) and left.contents and left.kind in (list, set, dict):
        return _in_place(op, left, right)
    if not (is_known(left) and is_known(right)):
        return _half_known(node, left, right)
    answer, error = attempt(OPERATORS[type(op)], (left, right))
    if error:
        return Evaluation(error=error if isinstance(error, TypeError) else None)
    if isinstance(op, ast.Div | ast.FloorDiv | ast.Mod) and right.constant == 0:
        return Evaluation(error=ZeroDivisionError())
    if isinstance(op, _FOLDED) and _is_small_number(left) and _is_small_number(right):
        return Evaluation(constant(OPERATORS[type(op)](left.constant, right.constant), node))
    if isinstance(answer, str) and isinstance(op, ast.Mult):
        return Evaluation(replace(left if left.kind is str else right, constant=VARIES, marks=(), data=None))
    if isinstance(answer, list | tuple):
        sides = [side for side in (left, right) if side.contents and side.contents.item]
        item = join(item_of(sides[0]), item_of(sides[-1])) if sides else None
        return Evaluation(container(type(answer), node, item))
    return Evaluation(Value(type(answer), node) if isinstance(answer, int | float | str) else UNKNOWN)


def _is_small_number(value: Value) -> bool:
    return isinstance(value.constant, int) and abs(value.constant) < _LARGEST_FOLDED


def _percent_format(node: ast.AST, text: Value, values: Value) -> Evaluation:
    is_literal = isinstance(text.constant, str) and is_harmless_text(text.constant)
    if text.origin is Origin.TYPED_IN or (is_literal and values.kind in (*NUMBER_KINDS, str)):
        return Evaluation(Value(str, node), kind_error(operator.mod, text, values))
    return Evaluation(Value(str, node))


def _in_place(op: ast.operator, left: Value, right: Value) -> Evaluation:
    """Return the result of an update such as `+=` on a list, set or dictionary, which changes that object."""
    assert left.contents
    if left.kind is not list:
        escape(left, right)
        return Evaluation(left)
    left.contents.resize()
    if isinstance(op, ast.Add):
        left.contents.add(item_of(right))
        return Evaluation(left, kind_error(operator.iadd, left, right))
    return Evaluation(left, kind_error(OPERATORS[type(op)], left, right))


def _half_known(node: ast.BinOp | ast.AugAssign, left: Value, right: Value) -> Evaluation:
    """Return the result when an operand is unknown. Only a None that stands for no result fails then."""
    escape(item_of(left), item_of(right))
    if any(side.kind is NoneType and side.origin is not Origin.PLAIN for side in (left, right)):
        return Evaluation(error=None if isinstance(node.op, ast.Mod) else TypeError())
    return Evaluation()


def unary(node: ast.UnaryOp, operand: Value) -> Evaluation:
    operation = OPERATORS[type(node.op)]
    if error := kind_error(operation, operand):
        return Evaluation(error=error)
    if isinstance(node.op, ast.Not):
        return Evaluation(constant(not operand.constant, node) if operand.is_constant else Value(bool, node))
    if type(operand.constant) in (int, float) and not isinstance(node.op, ast.Invert):
        return Evaluation(constant(operation(operand.constant), node))
    return Evaluation(Value(operand.kind, node) if operand.kind in (int, float) else UNKNOWN)


def compare(node: ast.Compare, op: ast.cmpop, left: Value, right: Value) -> Evaluation:
    operation = OPERATORS[type(op)]
    if error := kind_error(operation, left, right):
        return Evaluation(error=error)
    is_identity = isinstance(op, ast.Is | ast.IsNot)
    if isinstance(op, ast.In | ast.NotIn) and (error := kind_error(iter, right)):
        return Evaluation(error=error)
    has_none = NoneType in (left.kind, right.kind)
    if is_known(left) and is_known(right):
        if left.is_constant and right.is_constant and (has_none or not is_identity):
            return Evaluation(constant(operation(left.constant, right.constant), node))
        return Evaluation(Value(bool, node))
    return Evaluation(Value(bool, node) if is_identity or isinstance(op, ast.In | ast.NotIn) else UNKNOWN)


def subscript(node: ast.Subscript, collection: Value, index: Value, *, is_update: bool) -> Evaluation:
    """Return the result of reading, storing or deleting at an index. The caller adds what is stored."""
    is_slice = isinstance(node.slice, ast.Slice)
    adds_key = collection.kind is dict and isinstance(node.ctx, ast.Store) and not is_update
    error = _subscript_error(node, collection, index)
    if error and not (adds_key and isinstance(error, KeyError)):
        return Evaluation(error=error)
    contents = collection.contents
    if contents and not isinstance(node.ctx, ast.Load):
        if isinstance(node.ctx, ast.Del) or is_slice or collection.kind is dict:
            contents.resize()
    elif is_slice and contents and collection.kind:
        return Evaluation(container(collection.kind, node, contents.item))
    return Evaluation(texts.part_of(node, collection))


def _subscript_error(node: ast.Subscript, collection: Value, index: Value) -> Exception | None:
    # `list[int]` names a type; `list[3]` is legal too, and fails only later.
    if not is_known(collection) or collection.builtin in _GENERIC_TYPES:
        return None
    position = index if is_known(index) else Value(int)
    if isinstance(node.slice, ast.Slice):
        error = kind_error(lambda items, bound: items[bound:], collection, position)
    else:
        error = kind_error(operator.getitem, collection, position)
    if error is None and not isinstance(node.ctx, ast.Load) and collection.kind in (str, tuple, range):
        return kind_error(operator.setitem, collection, Value(int), Value(int))
    return error or _lookup_error(node, collection, index)


def _lookup_error(node: ast.Subscript, collection: Value, index: Value) -> LookupError | None:
    """Return the error for a key or position that a literal lacks. Its `args` are the keys, or the length."""
    literal = collection.contents and collection.contents.literal
    if isinstance(node.slice, ast.Slice):
        return None
    if isinstance(literal, ast.Dict):
        keys = [key.value for key in literal.keys if isinstance(key, ast.Constant)]
        is_missing = index.is_constant and len(keys) == len(literal.keys) and index.constant not in keys
        return KeyError(*keys) if is_missing else None
    if literal:
        length = len(literal.elts)
    elif isinstance(collection.constant, str):
        length = len(collection.constant)
    else:
        return None
    is_outside = isinstance(index.constant, int) and not -length <= index.constant < length
    return IndexError(length) if is_outside or not length else None


def attribute(node: ast.Attribute, owner: Value, python: Python = OUR_PYTHON) -> Evaluation:
    """Return the result of reading an attribute. An AttributeError's `args` are the names that do exist."""
    if owner.kind in (*NUMBER_KINDS, str, list, tuple, set, dict, range, map, NoneType):
        sample = sample_value(owner)
        names = python.members("builtins.None" if sample is None else f"builtins.{type(sample).__name__}")
        # A value whose kind is `int` may really be a float.
        if node.attr not in names and not (
            owner.kind is int and node.attr in python.members("builtins.float")
        ):
            return Evaluation(error=AttributeError(*(name for name in names if not name.startswith("_"))))
        if callable(getattr(sample, node.attr, None)) and not node.attr.startswith("_"):
            return Evaluation(Value(Method, node, builtin=node.attr, receiver=owner))
    is_untouched = owner.kind is Instance or (owner.kind is None and node.attr in ("count", "index"))
    return Evaluation(UNKNOWN if is_untouched else escape(owner))


def iterate(collection: Value) -> Evaluation:
    error = kind_error(iter, collection)
    return Evaluation(error=error) if error else Evaluation(item_of(collection))
