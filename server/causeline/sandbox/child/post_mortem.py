"""Describes a crash that has really happened, from its traceback and the values still alive in it.

It runs none of the student's code, and changes no value.
"""

from __future__ import annotations

import ast
import linecache
import operator
from collections.abc import Iterator
from contextlib import suppress
from types import FrameType, ModuleType, TracebackType
from typing import Any, Callable

from .frames import describe_frame, traceback_steps
from .snapshots import SCALARS, capture, describe, members
from .table_lookups import attribute_of, compared, is_data, item_of

_FRAMES_AT_EACH_END = 30
_LONGEST_MESSAGE = 2000
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
}
_SIZED = (str, list, tuple, dict, set, range)
_LOOKING_METHODS: dict[type, tuple[str, ...]] = {
    str: ("split", "splitlines", "strip", "lstrip", "rstrip", "lower", "upper"),
    dict: ("get",),
}
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_UNKNOWN = object()


def crash_report(
    error: BaseException, traceback: TracebackType | None, is_own: Callable[[str], bool]
) -> dict[str, Any]:
    """Return the fields of a `RealCrash`. `is_own` tells the student's files, by their names."""
    steps = traceback_steps(traceback)
    last_own = next((step for step in reversed(steps) if is_own(step[0].f_code.co_filename)), None)
    if len(steps) > 2 * _FRAMES_AT_EACH_END:
        steps = steps[:_FRAMES_AT_EACH_END] + steps[-_FRAMES_AT_EACH_END:]
    calls = [
        {"file": frame.f_code.co_filename, "frame": describe_frame(frame.f_code, line, instruction, 1, 0)}
        for frame, line, instruction in steps
    ]
    message, values = "", []
    with suppress(Exception):
        message = str(error.msg if isinstance(error, SyntaxError) else error)[:_LONGEST_MESSAGE]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        frame = {"line": error.lineno, "end_line": error.lineno, "function": "<module>"}
        calls.append({"file": error.filename, "frame": frame})
    elif last_own:
        with suppress(Exception):
            values = _values_at(last_own[0], last_own[1], isinstance(error, (AttributeError, KeyError)))
    return {
        "exception": type(error).__name__,
        "bases": [base.__name__ for base in type(error).__mro__[1:] if base is not object],
        "message": message.encode(errors="backslashreplace").decode(),
        "calls": calls,
        "values": values,
    }


def _values_at(frame: FrameType, line: int, with_members: bool) -> list[dict[str, Any]]:
    """Return the value of each expression in the failing statement that can be had by looking alone."""
    tree = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
    around = (node for node in ast.walk(tree) if isinstance(node, ast.stmt))
    *_, statement = (node for node in around if node.lineno <= line <= (node.end_lineno or 0))
    return [found for _, found in values_in(statement, frame, with_members)]


def values_in(
    statement: ast.stmt, frame: FrameType, with_members: bool
) -> list[tuple[ast.expr, dict[str, Any]]]:
    """Return each of a statement's expressions whose value the frame shows, with a `LiveValue`'s fields."""
    names = {**frame.f_builtins, **frame.f_globals, **frame.f_locals}
    if not frame.f_code.co_name.endswith(("comp>", "<genexpr>", "<lambda>")):
        # Their variables are gone by now, and others may have the same names.
        for name in _names_bound_inside(statement):
            names.pop(name, None)
    found = []
    for node in _expressions(statement):
        value = _value_of(node, names)
        if value is not _UNKNOWN:
            snapshot = snapshot_of(value)
            fields = {
                "place": (node.lineno, node.col_offset, node.end_lineno, node.end_col_offset),
                "identity": id(value),
                "value": {**snapshot, "members": members(value)} if with_members else snapshot,
            }
            found.append((node, fields))
    return found


def snapshot_of(value: Any, most_items: int | None = None) -> dict[str, Any]:
    """Return a `Snapshot`'s fields. The gaps in data with more than `most_items` are not counted."""
    return describe(
        value if type(value) in SCALARS else capture(value, in_detail=True, most_items=most_items)
    )


def _names_bound_inside(statement: ast.stmt) -> Iterator[str]:
    for node in _expressions(statement):
        if isinstance(node, ast.Lambda):
            yield from (each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg))
        for loop in node.generators if isinstance(node, _COMPREHENSIONS) else ():
            yield from (each.id for each in ast.walk(loop.target) if isinstance(each, ast.Name))


def _expressions(node: ast.AST) -> Iterator[ast.expr]:
    """Yield a statement's own expressions, each after its parts."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (ast.stmt, ast.ExceptHandler)):
            yield from _expressions(child)
    if isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        yield node


def _value_of(node: ast.AST, names: dict[str, Any]) -> Any:
    try:
        return _looked_up(node, names)
    except (LookupError, TypeError, ValueError, ArithmeticError):
        return _UNKNOWN


def _looked_up(node: ast.AST, names: dict[str, Any]) -> Any:
    """Return an expression's value. Raises one of `_value_of`'s errors if that would run any code."""
    if isinstance(node, ast.Name):
        return names[node.id]
    if isinstance(node, ast.Attribute):
        owner = _looked_up(node.value, names)
        if is_data(owner):
            return attribute_of(owner, node.attr)
        is_plain = type(owner) is ModuleType or not any(node.attr in vars(c) for c in type(owner).__mro__)
        with suppress(AttributeError):
            return (object.__getattribute__(owner, "__dict__") if is_plain else {})[node.attr]
    elif isinstance(node, ast.Subscript):
        owner, key = _looked_up(node.value, names), _looked_up(node.slice, names)
        if is_data(owner):
            return item_of(owner, key)
        if type(owner) in _SIZED and type(key) in SCALARS:
            return owner[key]
    elif isinstance(node, ast.BinOp):
        left, right = _looked_up(node.left, names), _looked_up(node.right, names)
        if is_data(left) or is_data(right):
            return compared(node.op, left, right)
        kinds = {type(left), type(right)}
        if kinds <= {int, float} or (kinds == {str} and isinstance(node.op, ast.Add)):
            return _ARITHMETIC[type(node.op)](left, right)
    elif isinstance(node, ast.Compare) and len(node.ops) == 1:
        left, right = _looked_up(node.left, names), _looked_up(node.comparators[0], names)
        if is_data(left) or is_data(right):
            return compared(node.ops[0], left, right)
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and not node.keywords:
        owner, arguments = _looked_up(node.func.value, names), [_looked_up(each, names) for each in node.args]
        if node.func.attr in _LOOKING_METHODS.get(type(owner), ()) and {*map(type, arguments)} <= SCALARS:
            return getattr(owner, node.func.attr)(*arguments)
    elif isinstance(node, ast.Call) and len(node.args) == 1 and _looked_up(node.func, names) is len:
        argument = _looked_up(node.args[0], names)
        if type(argument) in _SIZED or is_data(argument):
            return len(argument)
    return ast.literal_eval(node)
