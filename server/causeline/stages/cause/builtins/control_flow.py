"""Explains a crash from the path that the program took: a skipped assignment, or a runaway recursion."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from causeline.core import Fact, Line, Mistake
from causeline.sandbox import Phase, Role
from causeline.sandbox.trace import Event, name_of
from causeline.source.queries import calls_of, name_quoted_in
from causeline.source.scopes import Variable
from causeline.stages.cause.builtins.stopping import stopping_tests
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.patterns import is_open_to_explanation
from causeline.stages.rules.name_slips import find_skipping_test, misspelt_assignment
from causeline.stages.rules.unknown_names import likeliest_reason

_LATEST_CALLS = 20


def blame_unset(context: CrashContext) -> Mistake | None:
    use = name_quoted_in(context.crash.message, ast.walk(context.node)) or context.node
    variable = context.scopes.variable.get(use)
    if not variable:
        return _unknown_name(context, use) if isinstance(use, ast.Name) else None
    slip = misspelt_assignment(context.program, use) if isinstance(use, ast.Name) else None
    if slip and context.trace.history(slip, Role.BOUND):
        return context.blame("undefined-name", slip, "misspelt-earlier", name=variable.name, near=slip.id)
    if isinstance(own := variable.bindings[0], ast.ClassDef) and own in context.scopes.ancestors(use):
        return context.blame("used-too-early", None, "own-class", name=variable.name)
    found = find_skipping_test(
        context.program, variable, use, lambda test: bool(context.trace.value_of(test))
    )
    if not found:
        return _skipped_by_an_error(context, variable, use)
    header, variant, facts = found
    return context.blame("assignment-skipped", header, variant, **facts)


def _unknown_name(context: CrashContext, use: ast.Name) -> Mistake | None:
    if f"'{use.id}' is not defined" not in context.crash.message or not is_open_to_explanation(context):
        return None
    variant, facts = likeliest_reason(context.program, use)
    return replace(context.blame("undefined-name", None, variant, **facts, name=use.id), is_general=True)


def _skipped_by_an_error(context: CrashContext, variable: Variable, use: ast.AST) -> Mistake | None:
    """Explain a name that only a `try` above it sets. That was run, so an error must have cut it short."""
    scopes = context.scopes
    statement = scopes.statement_of(variable.bindings[0]) if len(variable.bindings) == 1 else None
    block = scopes.parent.get(statement) if isinstance(statement, ast.Assign) else None
    if not statement or not isinstance(block, ast.Try) or statement not in block.body or not block.handlers:
        return None
    around = list(scopes.ancestors(use))
    siblings = getattr(scopes.parent[block], "body", ())
    has_run = block in siblings and any(each in around for each in siblings[siblings.index(block) :])
    if not has_run or any(each in around for each in block.body):
        return None
    facts: dict[str, Fact] = {"name": variable.name, "assigned_line": Line(statement.lineno)}
    return context.blame("assignment-skipped", statement, "try", **facts)


def blame_recursion(context: CrashContext) -> Mistake | None:
    function = context.scopes.frame_of(context.node)
    if not isinstance(function, ast.FunctionDef):
        return None
    # A call that returned is no part of the runaway.
    ended = {each.frame for each in context.trace.events if each.role is Role.RETURNED}
    histories = [
        [each for each in context.trace.history(parameter, Role.BOUND) if each.frame not in ended]
        for parameter in function.args.args
    ]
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
    return context.blame("runaway-recursion", None, "stuck" if is_stuck or first == last else "", **facts)


def _is_running_past(
    context: CrashContext, function: ast.FunctionDef, history: Sequence[Event], start: int, is_stuck: bool
) -> bool:
    """Whether a parameter has moved the right way, so that a stopping test should have caught it."""
    first, last = history[start].value, history[-2].value
    if first.length is not None and last.length is not None:
        return last.length < first.length and last.length <= 1 and (is_stuck or not last.length)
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
