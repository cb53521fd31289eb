"""Data that holds the wrong thing: nothing at all, gaps, or text."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from causeline.cause.data.edits import Repair, inverting, method_call, replacing, with_options
from causeline.cause.data.leads import Lead, lead, said, step, unless_here
from causeline.cause.data.suspects import undoing
from causeline.cause.data.trails import column_trail, data_in, operands_of, place_of, sources
from causeline.cause.data.values import (
    blank_columns,
    gapped_columns,
    gaps_in,
    is_empty,
    is_loading,
    is_table,
    listed,
    option,
    text_columns,
)
from causeline.cause.scene import Scene
from causeline.cause.trace import Event
from causeline.flow.expressions import called
from causeline.mistake import Fact
from causeline.run.guarded import Role

_ABOUT_GAPS = re.compile(r"\bNaNs?\b|\bNA\b|\bnans?\b|non-finite|missing values|SVD did not converge")
_ABOUT_TEXT = re.compile(
    r"could not convert|invalid literal|unable to parse string|\bstr\b|\bstrings?\b|dtype.{1,3}(object|<U|O')"
    r"|non-numeric|no numeric data|must be numeric|not supported for the input types|multiply sequence"
    r"|data type not understood|dtype of object",
    re.IGNORECASE,
)
_CLEANING = ("dropna", "fillna", "interpolate", "ffill", "bfill")
_Chain = list[tuple[Event, set[str]]]


def none_leads(scene: Scene) -> Iterator[Lead]:
    for event in operands_of(scene):
        call = scene.trace.lineage(event)[-1].node
        if event.value.kind == "NoneType" and isinstance(call, ast.Call) and option(call, "inplace"):
            facts = {"value": scene.code(event.node), "function": called(call)}
            mistake = scene.blame("in-place-result", unless_here(scene, call), **facts)
            yield lead(mistake, repairs=[replacing(call, with_options(call, ["inplace"]))])


def empty_leads(scene: Scene) -> Iterator[Lead]:
    for event in data_in(scene):
        if not is_empty(event.value):
            continue
        chain = column_trail(scene.trace, event, blank_columns, blank_columns(event.value))
        origin, names = chain[-1]
        if origin.value.shape is None or not any(each.value.length for each in sources(scene.trace, origin)):
            continue  # It was empty from the start, on purpose.
        place, repairs = _blamed_selection(scene, origin)
        if is_empty(origin.value):
            told = step(scene, place, "no-rows" if origin.value.length == 0 else "no-columns")
        else:
            told = step(scene, place, "all-missing", name=listed(tuple(sorted(names))))
        value = scene.code(event.node)
        yield lead(
            scene.blame("empty-data", unless_here(scene, place), value=value, said=said(scene)),
            [told],
            repairs,
        )
        return


def _blamed_selection(scene: Scene, origin: Event) -> tuple[ast.AST, list[Repair]]:
    """The condition that chose the rows, where there is one, else the operation itself."""
    place = place_of(scene.trace, origin)
    if mask := _mask_of(scene, origin):
        condition = scene.trace.lineage(mask)[-1].node
        if isinstance(condition, ast.expr):
            is_about_gaps = called(condition) in ("isna", "isnull", "notna", "notnull")
            return condition, [Repair(inverting(condition).changes, is_about_gaps)]
    return place, list(undoing(place))


def _mask_of(scene: Scene, event: Event) -> Event | None:
    if not isinstance(event.node, ast.Subscript):
        return None
    rows, *_ = event.node.slice.elts if isinstance(event.node.slice, ast.Tuple) else [event.node.slice]
    mask = scene.trace.value_of(rows, event)
    return mask if mask and mask.value.selected is not None else None


def gap_leads(scene: Scene) -> Iterator[Lead]:
    if not _ABOUT_GAPS.search(scene.crash.message):
        return
    event = next((each for each in data_in(scene) if each.value.missing and each.value.shape), None)
    if event is None:
        return
    chain = column_trail(scene.trace, event, gapped_columns, gapped_columns(event.value))
    origin, names = chain[-1]
    place = place_of(scene.trace, origin)
    facts: dict[str, Fact] = {"value": scene.code(event.node), "count": event.value.missing}
    count = sum(gaps_in(origin.value)[name] for name in names)
    key = "gaps" if names == {""} else "gaps-in"
    steps = [step(scene, place, key, name=listed(tuple(sorted(names))), count=count)]
    if chosen := _choice_of_gaps(scene, chain):
        condition, repairs = _blamed_selection(scene, chosen)
        steps.append(step(scene, condition, "gaps-chosen"))
        yield lead(scene.blame("missing-values", unless_here(scene, condition), **facts), steps, repairs)
    elif cleaning := _failed_cleaning(scene, chain):
        is_discarded = isinstance(scene.scopes.parent[cleaning], ast.Expr) and not option(cleaning, "inplace")
        steps.append(step(scene, cleaning, "cleaning-discarded" if is_discarded else "gaps-left"))
        whole = with_options(cleaning, ["subset", "how", "thresh", "axis"])
        repair = replacing(
            cleaning, with_options(cleaning, inplace=ast.Constant(True)) if is_discarded else whole
        )
        yield lead(scene.blame("missing-values", unless_here(scene, cleaning), **facts), steps, [repair])
    else:
        is_given = is_loading(origin) or called(origin.node) in ("DataFrame", "Series", "array")
        repairs = [] if is_given else list(undoing(place))
        if event.value.library == "pandas" and isinstance(event.node, ast.expr):
            filled = method_call(event.node, "fillna", ast.Constant(0))
            repairs.append(replacing(event.node, filled, is_faithful=False))
        cause = None if is_given else unless_here(scene, place)
        yield lead(scene.blame("missing-values", cause, **facts), steps, repairs)


def _choice_of_gaps(scene: Scene, chain: _Chain) -> Event | None:
    """A selection that keeps only the rows in which the value is missing."""
    blank = (each for each, names in reversed(chain) if names & blank_columns(each.value))
    first = next(blank, None)
    return first if first and _mask_of(scene, first) else None


def _failed_cleaning(scene: Scene, chain: _Chain) -> ast.Call | None:
    """The last attempt to get rid of these very gaps."""
    for event, names in chain:
        is_change = event.role is Role.CHANGED
        call = getattr(scene.scopes.statement_of(event.node), "value", None) if is_change else event.node
        if isinstance(call, ast.Call) and called(call) in _CLEANING and isinstance(call.func, ast.Attribute):
            owner = scene.trace.value_of(call.func.value, event)
            is_copy = is_change and not isinstance(scene.scopes.parent[call], ast.Expr)
            if owner and not is_copy and names & gapped_columns(owner.value):
                return call
    return None


def text_leads(scene: Scene) -> Iterator[Lead]:
    if not _ABOUT_TEXT.search(scene.crash.message) or called(scene.node) == "to_datetime":
        return
    holders = (_holder(scene, each) for each in data_in(scene))
    event, focus = next(((each, names) for each, names in holders if names), (None, set()))
    if event is None:
        return
    # Grouping moves a column into the index for a while.
    chain = column_trail(
        scene.trace, event, lambda value: text_columns(value) | focus & {*value.index}, focus
    )
    origin, names = chain[-1]
    place, shown = place_of(scene.trace, origin), listed(tuple(sorted(names)))
    facts = {"value": scene.code(event.node), "said": said(scene)}
    steps = [step(scene, place, "text" if names == {""} else "text-in", name=shown)]
    if any(each.value.shape for each in sources(scene.trace, origin)):
        yield lead(scene.blame("text-in-data", unless_here(scene, place), **facts), steps, undoing(place))
        return
    repairs = []
    if is_table(event.value) and isinstance(event.node, ast.expr):
        numbers = method_call(event.node, "select_dtypes", ast.Constant("number"))
        repairs.append(replacing(event.node, numbers, is_faithful=False))
    choice = _choice_of_columns(scene, chain)
    steps += [step(scene, choice, "text-chosen", name=shown)] if choice else []
    mistake = scene.blame("text-in-data", unless_here(scene, choice), "given", **facts)
    yield lead(mistake, steps, repairs, is_guess=not isinstance(choice, ast.List))


def _holder(scene: Scene, event: Event) -> tuple[Event, set[str]]:
    """A text that was taken out of a table's row stands for its column."""
    taken = scene.trace.lineage(event)[-1]
    if event.value.kind == "str" and isinstance(taken.node, ast.Subscript):
        key = getattr(taken.node.slice, "value", None)
        tables = (each for each in scene.trace.upstream(taken) if is_table(each.value))
        if isinstance(key, str) and (table := next(tables, None)):
            return table, text_columns(table.value) & {key}
    is_labels = event.value.kind == "Index" and called(scene.node) != ""
    return event, set() if is_labels else text_columns(event.value)


def _choice_of_columns(scene: Scene, chain: _Chain) -> ast.AST | None:
    """Where the student last picked several columns, and let the text in among them."""
    for (event, _), (source, _) in pairwise(chain):
        if is_table(event.value) and set(event.value.columns) <= set(source.value.columns):
            operands = (
                scene.trace.operands(event.node, event) if isinstance(event.node, ast.Subscript) else []
            )
            if names := next((each for each in operands if each.value.kind == "list"), None):
                return scene.trace.lineage(names)[-1].place
            if len(event.value.columns) < len(source.value.columns) and event.role is Role.READ:
                return event.place
    return None
