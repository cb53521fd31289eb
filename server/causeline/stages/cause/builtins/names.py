"""A variable whose assignment was skipped."""

import ast

from causeline.core.mistake import Line, Mistake
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.rules.name_slips import turning_away


def blame(context: CrashContext) -> Mistake | None:
    reads = (
        node
        for node in ast.walk(context.node)
        if isinstance(node, ast.Name) and repr(node.id) in context.crash.message
    )
    use = next(reads, context.node)
    variable = context.scopes.variable.get(use)
    found = variable and turning_away(
        context.scopes, variable, use, lambda test: bool(context.trace.value_of(test))
    )
    if not variable or not found:
        return None
    header, variant, line = found
    return context.blame(
        "assignment-skipped",
        header,
        variant,
        name=variable.name,
        assigned_line=Line(line),
        test=context.code(header),
    )
