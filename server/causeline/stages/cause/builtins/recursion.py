"""A recursion that passes its base case by."""

import ast

from causeline.core.mistake import Mistake
from causeline.sandbox import Role
from causeline.stages.cause.crash_context import CrashContext


def blame(context: CrashContext) -> Mistake | None:
    function = context.scopes.scope_of[context.node].frame.node
    if not isinstance(function, ast.FunctionDef):
        return None
    histories = [context.trace.history(parameter, Role.BOUND) for parameter in function.args.args]
    if not all(len(history) > 2 for history in histories):
        return None
    # The very last call may have been cut short before all its parameters were seen.
    first, last = (
        f"{function.name}({', '.join(history[index].value.text for history in histories)})"
        for index in (0, -2)
    )
    is_stuck = all(history[-2].value == history[-3].value for history in histories)
    return context.blame(
        "runaway-recursion", None, "stuck" if is_stuck else "", function=function.name, first=first, last=last
    )
