"""The script's own check of its data fails: the cause lies in what made the data that it tests."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from causeline.core import Line, Mistake
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes import contents, suspects
from causeline.stages.cause.dataframes.edits import replacing, with_options
from causeline.stages.cause.dataframes.hypothesis import Hypothesis, hypothesis, step, unless_here
from causeline.stages.cause.dataframes.provenance import operands_of
from causeline.stages.cause.dataframes.values import is_empty, is_loading, option


def hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    statement = context.scopes.statement_of(context.node)
    guard = context.scopes.parent[statement]
    if not isinstance(guard, ast.If):
        return
    tested = replace(context, node=guard.test)
    operands = [*filter(None, [context.trace.value_of(guard.test)]), *operands_of(tested)]
    upstream = list(context.trace.upstream(*operands))
    if not any(each.value.shape is not None for each in upstream):
        return

    def blame(cause: ast.AST) -> Mistake:
        variant = "" if statement in guard.body else "else"
        return context.blame(
            "failed-check", cause, variant, test=context.code(guard.test), test_line=Line(guard.lineno)
        )

    for event in upstream:
        if is_loading(event) and isinstance(call := event.node, ast.Call):
            repairs = list(suspects.option_repairs(call))
            if chosen := option(call, "usecols"):
                repairs.append((chosen, replacing(call, with_options(call, ["usecols"]), is_faithful=False)))
            for setting, repair in repairs:
                told = step(context, call, "read-with", argument=context.code(setting))
                yield hypothesis(blame(call), [told], [repair], needs_proof=True)
    for found in contents.empty_hypotheses(tested):
        if found.mistake.cause.line != found.mistake.effect.line:
            mistake = replace(blame(guard), cause=found.mistake.cause)
            yield hypothesis(mistake, found.mistake.steps, found.repairs)
    for event in operands:
        made = context.trace.lineage(event)[-1].node
        if is_empty(event.value) and isinstance(made, ast.ListComp) and unless_here(tested, made):
            yield hypothesis(blame(made), [step(context, made, "no-items")], is_guess=True)
