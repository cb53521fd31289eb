"""A `try` that hides the real error, and leaves a `None` or no value at all for a later line to fail on."""

import ast
from collections.abc import Iterator

from causeline.core import Line
from causeline.sandbox import Role
from causeline.sandbox.trace import Event
from causeline.source.queries import line_of, name_quoted_in
from causeline.source.scopes import walk_frame
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.hypothesis import Hypothesis, hypothesis
from causeline.stages.cause.dataframes.provenance import operands_of

_LONGEST_CHAIN = 10


def hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    if context.crash.exception in ("NameError", "UnboundLocalError"):
        use = name_quoted_in(context.crash.message, ast.walk(context.node))
        variable = context.scopes.variable.get(use) if use else None
        attempts = (
            [each for node in variable.bindings for each in _tries_around(context, node)] if variable else []
        )
        statement = next(filter(None, (_failed_in(context, each) for each in attempts)), None)
        value, variant = variable.name if variable else "", "unset"
    elif "NoneType" in context.crash.message and (none := _none_among(operands_of(context))):
        statement, value, variant = _behind(context, none), context.code(none.node), ""
    else:
        return
    if not statement or statement is context.scopes.statement_of(context.node):
        return
    # That statement may itself have failed only on the None of an earlier one.
    for _ in range(_LONGEST_CHAIN):
        nones = (each for node in ast.walk(statement) for each in context.trace.history(node)[-1:])
        none = _none_among(list(nones)) if "NoneType" in _caught_at(context, statement) else None
        if not none or not (earlier := _behind(context, none)):
            break
        statement = earlier
    handler = next(_tries_around(context, statement)).handlers[0]
    facts = {"value": value, "hidden": _caught_at(context, statement)}
    yield hypothesis(
        context.blame("caught-error", statement, variant, except_line=Line(handler.lineno), **facts)
    )


def _none_among(events: list[Event]) -> Event | None:
    found = (
        each for each in events if each.value.kind == "NoneType" and not isinstance(each.node, ast.Constant)
    )
    return next(found, None)


def _behind(context: CrashContext, none: Event) -> ast.stmt | None:
    """Return the statement whose caught error led to this None."""
    origin = context.trace.lineage(none)[-1]
    assignment = context.scopes.statement_of(origin.node)
    if origin.role is Role.BOUND and isinstance(assignment, ast.Assign):  # One of several results.
        results = context.trace.value_of(assignment.value, origin)
        origin = context.trace.lineage(results)[-1] if results else origin
    handler = next(context.scopes.enclosing(origin.node, ast.ExceptHandler), None)
    if handler:
        attempt = context.scopes.parent[handler]
    elif isinstance(origin.node, ast.FunctionDef):  # It ran off its end.
        attempt = origin.node.body[-1]
    else:
        return None
    return _failed_in(context, attempt) if isinstance(attempt, ast.Try) else None


def _failed_in(context: CrashContext, attempt: ast.Try) -> ast.stmt | None:
    """Return the statement of a `try` that raised last, if one of its handlers ran."""
    seen = context.failure.run.outcome.seen
    if not any(each.lineno in seen.lines for each in attempt.handlers):
        return None
    statements = [each for each in walk_frame(*attempt.body) if isinstance(each, ast.stmt)]
    for line, _ in reversed(seen.caught):
        if around := [each for each in statements if each.lineno <= line <= (each.end_lineno or 0)]:
            return max(around, key=line_of)
    return None


def _caught_at(context: CrashContext, statement: ast.stmt) -> str:
    caught = reversed(context.failure.run.outcome.seen.caught)
    return next(text for line, text in caught if statement.lineno <= line <= (statement.end_lineno or 0))


def _tries_around(context: CrashContext, node: ast.AST) -> Iterator[ast.Try]:
    around = [node, *context.scopes.ancestors(node)]
    return (
        each for each in around if isinstance(each, ast.Try) and each.handlers and {*each.body} & {*around}
    )
