"""The libraries' messages that `patterns/tables/libraries.toml` puts into plain words."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from causeline.core import Mistake
from causeline.source.queries import called, line_of
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.hypothesis import Hypothesis, hypothesis, step
from causeline.stages.cause.dataframes.provenance import (
    data_in,
    name_along,
    operands_of,
    place_of,
    sources,
    summary_behind,
    trace_back,
)
from causeline.stages.cause.patterns import blame_by_table
from causeline.stages.cause.patterns.table import Rank

_SIZES = frozenset({"shape", "count", "rows", "size"})


def hypotheses(context: CrashContext, rank: Rank) -> Iterator[Hypothesis]:
    if not (mistake := blame_by_table(context, rank)):
        return
    if mistake.rule == "model-not-ready" and mistake.variant != "class":
        yield _with_lost_fit(context, mistake)
        return
    # Where the message is about the data's size, the student needs to see where it got that.
    data = next((each for each in data_in(context) if each.value.shape), None)
    if mistake.steps or not data or _SIZES.isdisjoint(mistake.facts):
        yield hypothesis(mistake, mistake.steps)
        return
    chain = trace_back(context.trace, data, lambda value: value.shape == data.value.shape)
    told = step(context, place_of(context.trace, chain[-1]), "sized", name=name_along(context, chain))
    if (mistake.rule, mistake.variant) == ("label-or-position", "row"):
        chain = trace_back(
            context.trace, data, lambda value: value.shape and value.length == data.value.length
        )
        longer = (each.value.length or 0 for each in sources(context.trace, chain[-1]) if each.value.shape)
        if (before := max(longer, default=0)) > (after := data.value.length or 0):
            told = step(context, place_of(context.trace, chain[-1]), "resized", before=before, after=after)
    # A summary that is then formatted or converted was meant to come out as one number.
    needs_one = mistake.rule == "needs-one-number" and mistake.variant in ("format", "convert")
    if needs_one and (summary := summary_behind(context, data)):
        mistake = replace(mistake, cause=context.document.node_span(summary))
    yield hypothesis(mistake, [told], is_guess=needs_one)


def _with_lost_fit(context: CrashContext, mistake: Mistake) -> Hypothesis:
    """Blame the line that replaced a fitted model, or that fitted another one and threw it away."""
    model = next((each for each in operands_of(context) if isinstance(each.node, ast.Name)), None)
    binding = context.trace.binding_of(model.node) if model else None
    if not model or not binding:
        return hypothesis(mistake, mistake.steps)
    name, made = context.code(model.node), context.scopes.statement_of(binding.node)
    for call in context.program.nodes(ast.Call):
        statement = context.scopes.statement_of(call)
        if not (isinstance(call.func, ast.Attribute) and call.func.attr.startswith("fit")):
            continue
        holders = [call.func.value, *getattr(statement, "targets", ())]
        is_same_frame = context.scopes.frame_of(call) is context.scopes.frame_of(made)
        if is_same_frame and call.lineno < line_of(made) and name in map(context.code, holders):
            cause, key = made, "refitted"
        elif (
            isinstance(statement, ast.Expr)
            and called(call.func.value) == model.value.kind
            and line_of(made) < call.lineno < mistake.effect.line
        ):
            cause, key = statement, "other-fitted"
        else:
            continue
        placed = replace(mistake, cause=context.document.node_span(cause))
        return hypothesis(placed, [step(context, cause, key, name=name)])
    return hypothesis(mistake, mistake.steps)
