"""Explains a crash from the path that the program took: a skipped assignment, or a runaway recursion."""

import ast
from collections.abc import Sequence

from causeline.core import Mistake
from causeline.sandbox import Phase, Role
from causeline.sandbox.trace import Event, name_of
from causeline.source.queries import calls_of, name_quoted_in
from causeline.stages.cause.builtins.stopping import stopping_tests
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
    facts = {"function": function.name, "first": first, "last": last}
    # A step that changes nothing is the slip, unless the value has shrunk as far as it can.
    moving = [each for each in histories if _is_running_past(context, function, each, start, is_stuck)]
    if tests := stopping_tests(context, function, [name_of(each[0]) for each in moving]):
        return context.blame("runaway-recursion", tests[0], "test", test=context.code(tests[0]), **facts)
    return context.blame("runaway-recursion", None, "stuck" if is_stuck else "", **facts)


def _is_running_past(
    context: CrashContext, function: ast.FunctionDef, history: Sequence[Event], start: int, is_stuck: bool
) -> bool:
    """Whether a parameter has moved the right way, so that a stopping test should have caught it."""
    first, last = history[start].value, history[-2].value
    if first.length is not None and last.length is not None:
        return last.length == 0 < first.length
    try:
        begun, ended = float(first.text), float(last.text)
    except ValueError:
        return False
    if is_stuck or ended <= begun:
        return ended < begun and ended <= 0
    # Counting up, it must have started below what the test compares it with.
    tests = stopping_tests(context, function, [name_of(history[0])])
    others = (each.value for test in tests for each in context.trace.operands(test))
    return any(
        each.kind == "int" and each.text.isdigit() and begun <= int(each.text) < ended - 2 for each in others
    )
