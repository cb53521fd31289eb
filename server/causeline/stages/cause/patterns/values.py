"""The values that failing code used, as far as the trace and the code's own literals show them."""

import ast
from collections.abc import Iterator

from causeline.sandbox.trace import Event
from causeline.source.scopes import Comprehension
from causeline.stages.cause.crash_context import CrashContext

_LITERAL_TYPES: dict[type, str] = {
    ast.List: "list",
    ast.ListComp: "list",
    ast.Tuple: "tuple",
    ast.Dict: "dict",
    ast.DictComp: "dict",
    ast.Set: "set",
    ast.SetComp: "set",
    ast.JoinedStr: "str",
    ast.GeneratorExp: "generator",
    ast.Lambda: "function",
}
# Parts of these may not have been worked out this time, or were for many values.
_PARTLY_RUN = ast.BoolOp | ast.IfExp | ast.Lambda | Comprehension


def literal_type(node: ast.AST) -> str | None:
    """Return the name of the type that the code gives whatever the values."""
    return type(node.value).__name__ if isinstance(node, ast.Constant) else _LITERAL_TYPES.get(type(node))


def is_literal(node: ast.AST) -> bool:
    return not any(isinstance(part, ast.Name) for part in ast.walk(node))


def events_in(context: CrashContext, node: ast.AST) -> dict[ast.AST, Event]:
    """Return the last value of each part of the failing code, in the call that failed."""
    parts = list(_parts(node))
    latest = max(filter(None, map(context.trace.value_of, parts)), key=lambda e: e.moment, default=None)
    # In a recursion, the very last value of a part may be that of a deeper call.
    found = (
        next((e for e in reversed(context.trace.history(part)) if e.frame == latest.frame), None)
        for part in parts
        if latest
    )
    return {event.node: event for event in found if event}


def values_in(context: CrashContext, node: ast.AST) -> dict[str, str]:
    """Return the value of each operand that the code doesn't spell out, then of the variables within."""
    events = events_in(context, node)
    if not isinstance(node, ast.expr | ast.Assign | ast.AugAssign | ast.Raise | ast.Return | ast.Expr):
        return {}
    shown = {}
    for part, event in events.items():
        around = (outer for outer in context.scopes.ancestors(part) if outer in events)
        outer = next(around, None)
        is_operand = outer is None
        # The value of a pair already shows those of its parts.
        is_telling = not isinstance(outer, ast.Tuple | ast.List) and not is_literal(part)
        is_telling &= not event.value.text.startswith("<") and event.value.text != context.code(part)
        if is_telling and (is_operand or isinstance(part, ast.Name | ast.Attribute)):
            shown[context.code(part)] = event.value.text
    return shown


def _parts(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        # Python works out an assignment's value before its target, which may not have been reached.
        is_unreached = isinstance(node, ast.Assign) and child is not node.value
        is_unreached |= isinstance(node, ast.Compare) and child in node.comparators[1:]
        if not isinstance(child, ast.stmt) and not is_unreached and not isinstance(node, _PARTLY_RUN):
            yield child
            yield from _parts(child)
