"""Explains a crash from the path that the program took: a skipped assignment, or a runaway recursion."""

import ast

from causeline.core import Mistake
from causeline.sandbox import Phase, Role
from causeline.source.queries import calls_of, name_quoted_in
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.rules.name_slips import find_skipping_test

_LATEST_CALLS = 20


def blame_unset(context: CrashContext) -> Mistake | None:
    use = name_quoted_in(context.crash.message, ast.walk(context.node)) or context.node
    variable = context.scopes.variable.get(use)
    found = variable and find_skipping_test(
        context.program, variable, use, lambda test: bool(context.trace.value_of(test))
    )
    if not found:
        return None
    header, variant, facts = found
    return context.blame("assignment-skipped", header, variant, **facts)


def blame_recursion(context: CrashContext) -> Mistake | None:
    function = context.scopes.frame_of(context.node)
    if not isinstance(function, ast.FunctionDef):
        return None
    histories = [context.trace.history(parameter, Role.BOUND) for parameter in function.args.args]
    if not all(len(history) > 2 for history in histories):
        return None
    # The log's first call starts the runaway only if nothing else calls the function from outside.
    outer_calls = [
        call for call in calls_of(context.scopes, function) if function not in context.scopes.ancestors(call)
    ]
    starts = len(outer_calls) + (context.crash.phase is Phase.TEST)
    start = 0 if starts <= 1 else 1 - min([_LATEST_CALLS, *map(len, histories)])
    # The very last call may have been cut short before all its parameters were seen.
    first, last = (
        f"{function.name}({', '.join(history[index].value.text for history in histories)})"
        for index in (start, -2)
    )
    is_stuck = all(history[-2].value == history[-3].value for history in histories)
    return context.blame(
        "runaway-recursion", None, "stuck" if is_stuck else "", function=function.name, first=first, last=last
    )
