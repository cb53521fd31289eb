"""The libraries' messages that `patterns/tables/libraries.toml` puts into plain words."""

from collections.abc import Iterator
from dataclasses import replace

from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.hypothesis import Hypothesis, hypothesis, step
from causeline.stages.cause.dataframes.provenance import (
    data_in,
    name_along,
    place_of,
    summary_behind,
    trace_back,
)
from causeline.stages.cause.patterns import blame_by_table
from causeline.stages.cause.patterns.table import Rank

_SIZES = frozenset({"shape", "count", "rows", "size"})


def hypotheses(context: CrashContext, rank: Rank) -> Iterator[Hypothesis]:
    if not (mistake := blame_by_table(context, rank)):
        return
    # Where the message is about the data's size, the student needs to see where it got that.
    data = next((each for each in data_in(context) if each.value.shape), None)
    if mistake.steps or not data or _SIZES.isdisjoint(mistake.facts):
        yield hypothesis(mistake, mistake.steps)
        return
    chain = trace_back(context.trace, data, lambda value: value.shape == data.value.shape)
    told = step(context, place_of(context.trace, chain[-1]), "sized", name=name_along(context, chain))
    # A summary that is then formatted or converted was meant to come out as one number.
    needs_one = mistake.rule == "needs-one-number" and mistake.variant in ("format", "convert")
    if needs_one and (summary := summary_behind(context, data)):
        mistake = replace(mistake, cause=context.document.node_span(summary))
    yield hypothesis(mistake, [told], is_guess=needs_one)
