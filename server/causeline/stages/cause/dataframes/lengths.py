"""Two things that should have a value for each of the same rows, and don't."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from causeline.core import Fact
from causeline.sandbox import Role
from causeline.sandbox.trace import Event, name_of
from causeline.source.queries import called, is_stored
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.edits import Repair, inverting, replacing
from causeline.stages.cause.dataframes.hypothesis import (
    Hypothesis,
    histories,
    hypothesis,
    made,
    step,
    unless_here,
)
from causeline.stages.cause.dataframes.provenance import data_in, operands_of, place_of, sources, trace_back
from causeline.stages.cause.dataframes.suspects import undoing
from causeline.stages.cause.dataframes.values import is_sized, is_table, shape_of, words_in

_ABOUT_LENGTHS = re.compile(
    r"inconsistent numbers|length|same size|same first dim|equal len|shape mismatch|broadcast|Shape of passed"
    r"|identically-labeled|same shape|does not match|did not match|inconsistent with|size of the",
    re.IGNORECASE,
)
_FILTERS = ("dropna", "drop_duplicates", "drop", "head", "tail", "sample", "query", "unique")
_APPLYING = ("predict", "predict_proba", "decision_function", "transform")


@dataclass(frozen=True)
class _Side:
    """One of the two values whose lengths differ, traced back for as long as it had this many rows."""

    rows: int
    chain: list[Event]


def hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    if names := _too_many_names(context):
        yield names
    if not (sides := _sides(context)):
        return
    facts, both_ways = _facts(context, *sides), (sides, sides[::-1])
    for side, other in both_ways:
        yield from _mixed_up(context, side, other, facts)
    if repairs := [each for side, other in both_ways for each in _swaps(context, side, other)]:
        steps = histories(context, *(side.chain for side in sides))
        yield hypothesis(context.blame("lengths-differ", None, "sibling", **facts), steps, repairs)
    for side, other in sorted(both_ways, key=lambda pair: -pair[0].chain[-1].moment):
        yield from _resized(context, side, other, facts)


def plain_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    """Yield a hypothesis that states both lengths, for when nothing tells which of them is wrong."""
    if sides := _sides(context):
        steps = histories(context, *(side.chain for side in sides))
        yield hypothesis(context.blame("lengths-differ", **_facts(context, *sides)), steps)


def _facts(context: CrashContext, first: _Side, second: _Side) -> dict[str, Fact]:
    return {
        "first": context.code(first.chain[0].node),
        "second": context.code(second.chain[0].node),
        "first_rows": first.rows,
        "second_rows": second.rows,
    }


def _sides(context: CrashContext) -> tuple[_Side, _Side] | None:
    if not _ABOUT_LENGTHS.search(context.crash.message):
        return None
    operands = [each for each in _compared(context) if is_sized(each.value)]
    pairs = [(a, b) for a, b in combinations(operands, 2) if _rows(context, a) != _rows(context, b)]
    numbers = set(map(int, re.findall(r"\d+", context.crash.message)))
    named = [pair for pair in pairs if {_rows(context, each) for each in pair} <= numbers]
    if not (pair := next(iter(named or (() if len(numbers) > 1 else pairs)), None)):
        return None
    return _side(context, pair[0]), _side(context, pair[1])


def _compared(context: CrashContext) -> Iterator[Event]:
    """Yield the operands, with the values in place of a dictionary or tuple that is written out."""
    for event in operands_of(context):
        if isinstance(event.node, ast.Dict):
            yield from context.trace.operands(event.node, event)
        elif not isinstance(event.node, ast.Tuple):
            yield event
        else:
            yield from (each for each in context.trace.operands(event.node, event) if each.value.shape)


def _rows(context: CrashContext, event: Event) -> int:
    """Return a value's number of rows. For a condition in the target of a store, those that it picks."""
    is_target = any(
        isinstance(outer, ast.Subscript) and is_stored(outer)
        for outer in context.scopes.ancestors(event.node)
    )
    picked = event.value.selected if is_target else None
    return event.value.length or 0 if picked is None else picked


def _side(context: CrashContext, event: Event) -> _Side:
    rows = _rows(context, event)
    if rows != event.value.length:
        return _Side(rows, [event])
    return _Side(
        rows, trace_back(context.trace, event, lambda value: is_sized(value) and value.length == rows)
    )


def _siblings(context: CrashContext, event: Event, rows: int) -> list[str]:
    """Return the other variables that hold the same sort of data with this many rows, likest name first."""
    if not isinstance(event.node, ast.Name) or event.value.shape is None:
        return []
    scope, words = context.scopes.scope_of[event.node], set(words_in(event.node.id))
    latest = {
        name_of(each): each.value
        for each in context.trace.events
        if each.role in (Role.BOUND, Role.CHANGED)
        and each.moment < event.moment
        and scope.find(name_of(each)) is context.scopes.variable.get(each.node)
    }
    wanted = (event.value.kind, (rows, *event.value.shape[1:]), event.value.columns)
    names = [name for name, value in latest.items() if (value.kind, value.shape, value.columns) == wanted]
    likeness = {name: len(words & set(words_in(name))) for name in names}
    is_told_by_columns = bool(event.value.columns)
    return sorted((n for n in names if likeness[n] or is_told_by_columns), key=lambda name: -likeness[name])


def _mixed_up(
    context: CrashContext, side: _Side, other: _Side, facts: dict[str, Fact]
) -> Iterator[Hypothesis]:
    """Yield hypotheses for an earlier line that took one part of the data where its sibling belongs."""
    misnamed, predicted, stale = [], [], []
    for event in side.chain:
        statement = context.scopes.statement_of(event.node)
        if event.role is not Role.READ or not unless_here(context, event.node):
            continue
        siblings = _siblings(context, event, other.rows)
        if not siblings or not isinstance(statement, ast.Assign):
            continue
        used, meant, result = name_of(event), siblings[0], context.code(statement.targets[0])
        told = step(context, statement, "computed-from", name=result, used=used)
        mistake = context.blame("rows-mixed-up", statement, used=used, meant=meant, **facts)
        found = hypothesis(mistake, [told], [_renaming(event, meant)])
        if _sides_with(result, used, meant):
            break  # The result's name says that these rows were meant.
        if _sides_with(result, meant, used):
            misnamed.append(found)
        elif _predicts_other_rows(context, side, other, event):
            predicted.append(found)
        elif side.rows > other.rows and (kept := [n for n in map(name_of, other.chain) if n in siblings]):
            # The line goes back to the whole table, though the other side is taken from a part of it.
            mistake = context.blame("rows-mixed-up", statement, used=used, meant=kept[0], **facts)
            stale.append(hypothesis(mistake, [told], [_renaming(event, kept[0])], is_guess=True))
    yield from (*misnamed, *predicted, *stale)


def _renaming(read: Event, name: str) -> Repair:
    assert isinstance(read.node, ast.Name)
    return replacing(read.node, ast.Name(name))


def _sides_with(name: str, this: str, that: str) -> bool:
    return not set(words_in(name)).isdisjoint(set(words_in(this)) - set(words_in(that)))


def _predicts_other_rows(context: CrashContext, side: _Side, other: _Side, event: Event) -> bool:
    """Whether the value goes straight into a prediction, and is the larger part or what was fitted on."""
    statement = context.scopes.statement_of(event.node)
    calls = [each for each in side.chain if called(each.node) in _APPLYING]
    for call in (each for each in calls if context.scopes.statement_of(each.node) is statement):
        fits = (each for each in context.trace.upstream(call) if called(each.node).startswith("fit"))
        given = (each for fit in fits for each in context.trace.operands(fit.node, fit))
        if side.rows > other.rows or any(each.value.length == event.value.length for each in given):
            return True
    return False


def _swaps(context: CrashContext, side: _Side, other: _Side) -> Iterator[Repair]:
    """Yield repairs of the failing line that take the right rows of the same data."""
    head = side.chain[0]
    is_result = any(called(each.node) in _APPLYING for each in side.chain)
    for event in (each for each in side.chain if not unless_here(context, each.node)):
        for name in _siblings(context, event, other.rows)[:1]:
            # Of two ways to make `fit` work, only the one with the training rows is what was meant.
            if called(context.node) != "fit" or other.rows > side.rows or is_result:
                yield _renaming(event, name)
    if side.rows != head.value.length and (head.value.length or 0) - side.rows == other.rows:
        assert isinstance(head.node, ast.expr)
        yield inverting(head.node)


def _resized(
    context: CrashContext, side: _Side, other: _Side, facts: dict[str, Fact]
) -> Iterator[Hypothesis]:
    """Yield a hypothesis for the step before which this side had as many rows as the other."""
    origin = side.chain[-1]
    place = place_of(context.trace, origin)
    repairs, call = list(undoing(place)), place.value if isinstance(place, ast.Expr) else place
    if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and called(call) in _FILTERS:
        repairs = [replacing(call, call.func.value, is_faithful=False)]
    elif not repairs and not isinstance(place, ast.Subscript):
        return  # A split or a summary is meant to have other rows.
    before, other_before = (
        [each.value.length or 0 for each in sources(context.trace, end) if each.value.shape][:1]
        for end in (origin, other.chain[-1])
    )
    if before and before[0] in (other.rows, *other_before):
        told = step(context, place, "resized", before=before[0], after=side.rows)
        mistake = context.blame("lengths-differ", unless_here(context, place), **facts)
        yield hypothesis(mistake, [told], repairs, is_guess=True)


def _too_many_names(context: CrashContext) -> Hypothesis | None:
    if getattr(context.node, "attr", "") != "columns" or "Length mismatch" not in context.crash.message:
        return None
    table, names = data_in(context)[0], operands_of(context)[-1]
    if not is_table(table.value) or not is_sized(names.value):
        return None
    width, count = shape_of(table.value)[1], shape_of(names.value)[0]
    chain = trace_back(context.trace, table, lambda value: shape_of(value)[1:] == (width,))
    mistake = context.blame(
        "lengths-differ", None, "names", table=context.code(table.node), width=width, count=count
    )
    return hypothesis(mistake, [made(context, chain)])
