"""Explains a name that doesn't stand for what its line takes it for."""

import ast

from causeline.core import Line, Mistake
from causeline.sandbox import Role
from causeline.source.queries import called, line_of
from causeline.source.scopes import Function
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.story import with_steps
from causeline.stages.cause.trail import follow

_DEFINED_KINDS = ("function", "builtin_function_or_method", "method", "type", "module", "NoneType")
_MAKING_PAIRS = ("enumerate", "zip", "items", "most_common")


def blame_hidden(context: CrashContext) -> Mistake | None:
    """Explain a call of a function, or a use of a module, whose name a variable has taken over."""
    match context.node:
        case ast.Call(ast.Name() as name) if context.crash.message.endswith("is not callable"):
            wanted: tuple[type, ...] = (ast.FunctionDef, ast.ClassDef, ast.alias)
        case ast.Attribute(ast.Name() as name) if context.crash.exception == "AttributeError":
            wanted = (ast.alias,)
        case _:
            return None
    event = context.trace.value_of(name)
    trail = follow(context.trace, event) if event and event.value.kind not in _DEFINED_KINDS else []
    binding = next((each for each in trail if each.role is Role.BOUND), None)
    variables = (scope.variables.get(name.id) for scope in context.scopes.scope_of[name].outwards())
    others = (each for variable in variables if variable for each in variable.bindings)
    hidden = next((each for each in others if isinstance(each, wanted)), None)
    if not event or not binding or not hidden or binding.node is hidden:
        return None
    variant = "import" if isinstance(hidden, ast.alias) else ""
    facts = {"name": name.id, "value": event.value.text}
    return context.blame("hidden-name", binding.node, variant, def_line=Line(line_of(hidden)), **facts)


def blame_called_early(context: CrashContext) -> Mistake | None:
    """Explain a function that was called where it should only have been stored or passed on."""
    if (
        not isinstance(context.node, ast.Call)
        or "'NoneType' object is not callable" not in context.crash.message
    ):
        return None
    trail = context.trail_of(context.node.func)
    if (
        len(trail) < 2
        or trail[-1].role is not Role.RETURNED
        or not isinstance(call := trail[-2].node, ast.Call)
    ):
        return None
    function = trail[-1].node
    # A function with another inside it was meant to return that one.
    is_a_factory = any(isinstance(part, Function | ast.Lambda) for part in list(ast.walk(function))[1:])
    if not isinstance(function, Function) or is_a_factory or call is context.node.func:
        return None
    facts = {"value": context.code(context.node.func), "maker": context.code(call)}
    return context.blame("still-none", call, "called-early", function=context.code(call.func), **facts)


def blame_pair(context: CrashContext) -> Mistake | None:
    """Explain a loop with one name over pairs, where that name is then used as one of the two values."""
    if "tuple" not in context.crash.message or "concatenate tuple" in context.crash.message:
        return None
    for event in context.trace.operands(context.node):
        bound = context.trace.previous(event) if event.value.kind == "tuple" else None
        loop = context.scopes.parent[bound.node] if bound and bound.role is Role.BOUND else None
        if bound and isinstance(loop, ast.For) and (function := called(loop.iter)) in _MAKING_PAIRS:
            facts = {"name": context.code(bound.node), "function": function}
            return with_steps(
                context, context.blame("wrong-value", bound.node, "pair", **facts), [event, bound]
            )
    return None
