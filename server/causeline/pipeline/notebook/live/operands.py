"""The values that a failed operation handed to a library, read from the library's own frames.

A result such as `df.dropna()` in `df.dropna()["age"]` is in no variable, and can't be worked out again.
"""

import ast
import dis
import inspect
from collections.abc import Iterator, Sequence
from types import FrameType
from typing import Any

from causeline.source.queries import called

_ITEM_METHODS = ("__getitem__", "__setitem__", "__delitem__")
_TRUTH_METHODS = ("__bool__", "__nonzero__")
_UNKNOWN = object()


def operands_in(
    node: ast.AST, statement: ast.AST, beyond: Sequence[FrameType], error: BaseException
) -> Iterator[tuple[ast.expr, Any]]:
    """Yield parts of the failed node with their values. `beyond` are the frames that it entered."""
    if beyond and beyond[0].f_code.co_name in _TRUTH_METHODS:
        if tested := _only_tested(node, statement):
            yield from ((tested, value) for value in _known(_positional(beyond[0])[:1]))
        return
    match node:
        case ast.Attribute(owner, name) if isinstance(error, AttributeError) and error.name == name:
            if error.obj is not None or "'NoneType'" in str(error.args[:1]):
                yield owner, error.obj
        case ast.Subscript(owner) if beyond and beyond[0].f_code.co_name in _ITEM_METHODS:
            for value in _known(_positional(beyond[0])[:1]):
                if isinstance(owner, ast.Attribute) and type(value).__module__ == "pandas.core.indexing":
                    yield owner.value, value.obj  # The table before `.loc`.
                yield owner, value
            if beyond[0].f_code.co_name == "__setitem__" and isinstance(statement, ast.Assign):
                yield from ((statement.value, value) for value in _known(_positional(beyond[0])[2:3]))
        case ast.Call():
            yield from _arguments(node, beyond)


def _only_tested(node: ast.AST, statement: ast.AST) -> ast.expr | None:
    """Return the expression whose truth was asked for, if it can be only one."""
    match node, statement:
        case ast.BoolOp(_, [first, _]), ast.Assign() | ast.Expr() | ast.Return():
            return first
        case ast.UnaryOp(ast.Not(), ast.Call() | ast.Compare() as operand), _:
            return operand
        case _, ast.If(ast.Call() | ast.Compare(_, [_]) as test) if node in (statement, test):
            return test
    return None


def _arguments(call: ast.Call, beyond: Sequence[FrameType]) -> Iterator[tuple[ast.expr, Any]]:
    named = next((at for at, each in enumerate(beyond) if each.f_code.co_name == called(call)), None)
    if named is None or any(isinstance(each, ast.Starred) for each in call.args):
        return
    nodes = call.args
    if beyond[named].f_code.co_varnames[:1] == ("self",):
        # In `np.sum(df)`, the method of that name is not what the student called.
        if not isinstance(call.func, ast.Attribute):
            return
        nodes = [call.func.value, *nodes]
    # A decorator passes everything on, and still holds what the function itself has replaced.
    first = beyond[0] if beyond[0].f_code.co_flags & inspect.CO_VARARGS else beyond[named]
    if named == 0 or first is beyond[0]:
        yield from (each for each in zip(nodes, _positional(first), strict=False) if each[1] is not _UNKNOWN)


def _positional(frame: FrameType) -> list[Any]:
    """Return what a frame was given by position. A parameter that it may have assigned to is unknown."""
    names, rest, _, values = inspect.getargvalues(frame)
    stores = (each.argval for each in dis.get_instructions(frame.f_code) if "STORE_" in each.opname)
    assigned = {name for each in stores for name in (each if isinstance(each, tuple) else (each,))}
    given = {name: value for name, value in values.items() if name not in assigned}
    return [
        *(given.get(name, _UNKNOWN) for name in names[: frame.f_code.co_argcount]),
        *given.get(rest or "", ()),
    ]


def _known(values: Sequence[Any]) -> Iterator[Any]:
    return (each for each in values if each is not _UNKNOWN)
