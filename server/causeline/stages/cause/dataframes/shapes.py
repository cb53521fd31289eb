"""Data with the wrong number of dimensions, and shapes that don't fit together."""

import ast
import re
from collections.abc import Callable, Iterator
from itertools import combinations

from causeline.sandbox import Snapshot
from causeline.sandbox.trace import Event
from causeline.source.queries import called
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.edits import replacing
from causeline.stages.cause.dataframes.hypothesis import (
    Hypothesis,
    histories,
    hypothesis,
    made,
    said,
    unless_here,
)
from causeline.stages.cause.dataframes.provenance import operands_of, place_of, sources, trace_back
from causeline.stages.cause.dataframes.suspects import undoing
from causeline.stages.cause.dataframes.values import shape_facts, shape_of

_NEEDS_TWO = re.compile(r"Expected 2D array|Expected a 2-dimensional|must be 2.dimensional|Must pass 2-d")
_NEEDS_ONE = re.compile(r"should be a 1d array|must be 1.dimensional|must be 1-?D")
_OTHER_FEATURES = re.compile(r"features, but \w+ is expecting|feature names should match")
_MISFIT = re.compile(r"broadcast|not aligned|mismatch in its core|input array dimensions|shape mismatch")


def dimension_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    message = context.crash.message
    needed = 2 if _NEEDS_TWO.search(message) else 1 if _NEEDS_ONE.search(message) else 0
    wrong = [each for each in operands_of(context) if each.value.shape and len(each.value.shape) != needed]
    if not needed or not wrong:
        return
    # Features come first and targets last, and a target is rightly flat.
    event = wrong[0] if needed == 2 else wrong[-1]
    if (
        needed == 2
        and called(context.node).startswith("fit")
        and event.node in getattr(context.node, "args", ())[1:]
    ):
        return
    chain = trace_back(
        context.trace, event, lambda value: len(value.shape or ()) == len(shape_of(event.value))
    )
    place = place_of(context.trace, chain[-1])
    repairs = list(undoing(place))
    if isinstance(place, ast.Subscript) and isinstance(place.slice, ast.Constant) and needed == 2:
        repairs = [replacing(place.slice, ast.List([place.slice], ast.Load()))]
    is_changed_there = bool(repairs) or called(place) == "array"
    cause = unless_here(context, place) if is_changed_there else None
    facts = {"value": context.code(event.node), **shape_facts(event.value)}
    mistake = context.blame("wrong-dimensions", cause, "" if needed == 2 else "not-flat", **facts)
    yield hypothesis(mistake, [made(context, chain)], repairs)


def mismatch_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    if not _MISFIT.search(context.crash.message):
        return
    arrays = [each for each in _unpacked(context) if each.value.shape]
    has_product_sign = isinstance(getattr(context.node, "op", None), ast.MatMult)
    is_product = has_product_sign or called(context.node) in ("dot", "matmul")
    quoted = context.crash.message.replace(" ", "")
    pairs = [pair for pair in combinations(arrays, 2) if is_product or _shape(pair[0]) != _shape(pair[1])]
    named = [pair for pair in pairs if all(_shape(each) in quoted for each in pair)]
    if not (pair := next(iter(named or (pairs if len(arrays) == 2 else ())), None)):
        return
    first, second = pair
    if not is_product and len(shape_of(first.value)) == len(shape_of(second.value)) == 1:
        return  # Better told as two lengths.
    chains = [_trace_back_same(context, each, lambda value: value.shape) for each in pair]
    mistake = context.blame(
        "shapes-differ",
        None,
        "product" if is_product else "",
        first=context.code(first.node),
        second=context.code(second.node),
        first_shape=str(first.value.shape),
        second_shape=str(second.value.shape),
        width=shape_of(first.value)[-1],
        height=shape_of(second.value)[-2:][0],
        said=said(context),
    )
    yield hypothesis(mistake, histories(context, *chains))


def feature_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    """Yield a hypothesis for a model that is given other columns than those it was fitted on."""
    given = next((each for each in operands_of(context) if len(each.value.shape or ()) == 2), None)
    if not _OTHER_FEATURES.search(context.crash.message) or given is None:
        return
    fits = (
        each
        for each in context.trace.upstream(operands_of(context)[0])
        if called(each.node).startswith("fit")
    )
    fitted = (each for fit in fits for each in context.trace.operands(fit.node, fit) if each.value.shape)
    if (learnt := next(fitted, None)) is None:
        return
    chains = [_trace_back_same(context, each, _columns) for each in (learnt, given)]
    cause = None
    for chain, other in zip(chains, (given, learnt), strict=True):
        if any(_columns(each.value) == _columns(other.value) for each in sources(context.trace, chain[-1])):
            cause = unless_here(context, place_of(context.trace, chain[-1]))
    facts = {"value": context.code(given.node), "fitted": context.code(learnt.node), "said": said(context)}
    mistake = context.blame("other-features", cause, **facts)
    repairs = list(undoing(cause)) if cause else []
    if isinstance(cause, ast.Subscript):
        repairs.insert(0, replacing(cause, cause.value))
    yield hypothesis(mistake, histories(context, *chains), repairs, is_guess=True)


def _columns(value: Snapshot) -> object:
    return (value.shape or ())[1:], value.columns


def _trace_back_same(context: CrashContext, event: Event, key: Callable[[Snapshot], object]) -> list[Event]:
    return trace_back(context.trace, event, lambda value: key(value) == key(event.value))


def _shape(event: Event) -> str:
    return str(event.value.shape).replace(" ", "")


def _unpacked(context: CrashContext) -> Iterator[Event]:
    """Yield the operands, with the items in place of one that is written as a list or tuple."""
    for event in operands_of(context):
        is_written = isinstance(event.node, ast.List | ast.Tuple)
        yield from context.trace.operands(event.node, event) if is_written else [event]
