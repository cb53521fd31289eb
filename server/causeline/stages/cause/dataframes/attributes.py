"""A method or attribute that a library's object doesn't have."""

import ast
from collections.abc import Iterator

from causeline.core import near_word
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.edits import replacing
from causeline.stages.cause.dataframes.hypothesis import Hypothesis, hypothesis, step, unless_here
from causeline.stages.cause.dataframes.provenance import place_of, sources, trace_back
from causeline.stages.cause.dataframes.values import shape_facts
from causeline.stages.cause.trace import Event

_TO_ARRAY = ("values", "to_numpy")
_OF_PANDAS = (
    *("columns", "index", "values", "loc", "iloc", "head", "describe", "drop", "dropna", "fillna", "isna"),
    *("isnull", "apply", "map", "groupby", "corr", "median", "quantile", "unique", "value_counts", "plot"),
)


def hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    node = context.node.func if isinstance(context.node, ast.Call) else context.node
    if not isinstance(node, ast.Attribute) or f"has no attribute '{node.attr}'" not in context.crash.message:
        return
    if not (owner := context.trace.value_of(node.value)):
        return
    facts = {"value": context.code(node.value), "name": node.attr, "type": owner.value.kind}
    if owner.value.kind == "ndarray":
        yield from _no_longer_a_table(context, owner, facts)
    if near := near_word(node.attr, owner.value.members):
        repair = replacing(node, ast.Attribute(node.value, near, ast.Load()), is_faithful=False)
        yield hypothesis(
            context.blame("library-attribute", None, "near", near=near, **facts), repairs=[repair]
        )
    else:
        yield hypothesis(context.blame("library-attribute", **facts))


def _no_longer_a_table(context: CrashContext, owner: Event, facts: dict[str, str]) -> Iterator[Hypothesis]:
    origin = trace_back(context.trace, owner, lambda value: value.kind == "ndarray")[-1]
    if facts["name"] not in _OF_PANDAS or all(
        e.value.library != "pandas" for e in sources(context.trace, origin)
    ):
        return
    place = place_of(context.trace, origin)
    taken = place.func if isinstance(place, ast.Call) else place
    repairs = []
    if isinstance(place, ast.expr) and isinstance(taken, ast.Attribute) and taken.attr in _TO_ARRAY:
        repairs.append(replacing(place, taken.value))
    told = step(context, place, "gives", **shape_facts(origin.value))
    mistake = context.blame("library-attribute", unless_here(context, place), "array", **facts)
    yield hypothesis(mistake, [told], repairs, is_guess=not repairs)
