"""Explains a collection whose items aren't what the program takes them for."""

import ast
import re

from causeline.core import Fact, Mistake, Term
from causeline.sandbox import Role
from causeline.source.queries import called_method, is_call_of, names_a_pair
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.story import path_to_file, path_to_input, with_steps
from causeline.stages.cause.trace import Event

_CANNOT_ADD = re.compile(r"unsupported operand type\(s\) for \+: '(?:int|float)' and '(\w+)'")
_CANNOT_JOIN = re.compile(r"sequence item \d+: expected str instance, (\w+) found")
_KIND_TERMS = {"NoneType": "none"} | {
    k: k for k in ("bool", "int", "float", "str", "list", "tuple", "dict", "set")
}


def blame_items(context: CrashContext) -> Mistake | None:
    """Explain a `sum` or `join` over items of the wrong kind."""
    call, message = context.node, context.crash.message
    if not isinstance(call, ast.Call) or not call.args:
        return None
    is_sum = is_call_of(call, "sum")
    is_join = called_method(call) == "join"
    found = _CANNOT_ADD.match(message) if is_sum else _CANNOT_JOIN.match(message) if is_join else None
    items = context.trace.value_of(call.args[0])
    if not found or (items and items.value.kind in ("str", "dict")):
        return None
    kind, history = found[1], context.trace.lineage(items) if items else []
    facts: dict[str, Fact] = {
        "value": context.code(call.args[0]),
        "kind": Term(f"kind.{_KIND_TERMS.get(kind, 'other')}"),
    }
    if is_join:
        return with_steps(context, context.blame("wrong-items", None, "join", **facts), history)
    if items and kind == "str" and (path := path_to_input(context.trace, items)):
        return with_steps(context, context.blame("text-as-number", path[-1].node, "items", **facts), path)
    added = _statement_that_added(context, history, kind)
    if not added and history and kind == "str":
        added = (path_to_file(context.trace, history[0]) or history)[-1].node
    mistake = context.blame("wrong-items", added, "text" if kind == "str" else "", **facts)
    return with_steps(context, mistake, history)


def _statement_that_added(context: CrashContext, history: list[Event], kind: str) -> ast.AST | None:
    """Return the first statement that put a value of that kind into the collection."""
    for event in reversed(history):
        statement = context.scopes.statement_of(event.node)
        if event.role is Role.CHANGED and isinstance(statement, ast.Expr | ast.Assign):
            parts = (
                getattr(statement.value, "args", []) if isinstance(statement, ast.Expr) else [statement.value]
            )
            given = context.trace.value_of(parts[-1], event) if parts else None
            if given and given.value.kind == kind:
                return statement
    return None


def blame_keys(context: CrashContext) -> Mistake | None:
    """Explain a loop that unpacks a dictionary's keys as if they were pairs of key and value."""
    loop = context.node if isinstance(context.node, ast.For) else context.scopes.parent.get(context.node)
    if not isinstance(loop, ast.For | ast.comprehension) or "unpack" not in context.crash.message:
        return None
    looped = context.trace.value_of(loop.iter)
    if context.node not in (loop, loop.target) or not names_a_pair(loop) or not looped:
        return None
    if looped.value.kind not in ("dict", "defaultdict", "Counter", "OrderedDict"):
        return None
    has_tuple_keys = any(key.startswith("(") for key in looped.value.items)
    return None if has_tuple_keys else context.blame("unpacked-key", loop.iter, owner=context.code(loop.iter))
