"""Data that holds the wrong thing: nothing at all, gaps, or text."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from causeline.core import Fact, Mistake, Note
from causeline.sandbox import Role
from causeline.sandbox.trace import Event
from causeline.source.queries import called
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.edits import Repair, inverting, method_call, replacing, with_options
from causeline.stages.cause.dataframes.hypothesis import Hypothesis, hypothesis, said, step, unless_here
from causeline.stages.cause.dataframes.preparation import preparing_step
from causeline.stages.cause.dataframes.provenance import (
    data_in,
    names_at_origin,
    operands_of,
    place_of,
    sources,
    trace_back_columns,
)
from causeline.stages.cause.dataframes.suspects import undoing
from causeline.stages.cause.dataframes.values import (
    blank_columns,
    columns_holding,
    contents_of,
    gapped_columns,
    gaps_in,
    is_empty,
    is_loading,
    is_table,
    listed,
    option,
    text_columns,
)

_ABOUT_GAPS = re.compile(
    r"\bNaNs?\b|\bNA\b|\bnans?\b|non-finite|missing values|SVD did not converge|'numerator'"
)
_ABOUT_TEXT = re.compile(
    r"could not convert|invalid literal|unable to parse string|\bstr\b|\bstrings?\b|dtype.{1,3}(object|<U|O')"
    r"|non-numeric|no numeric data|must be numeric|not supported for the input types|multiply sequence"
    r"|data type not understood|dtype of object|element with a sequence\.$",
    re.IGNORECASE,
)
_ABOUT_INFINITY = re.compile(r"\binf(?:s|inity|inite)?\b|not finite|non-finite", re.IGNORECASE)
_UNBOUNDED = ("log", "log2", "log10", "log1p", "exp", "div", "divide", "pct_change")
_CLEANING = ("dropna", "fillna", "interpolate", "ffill", "bfill")
_Chain = list[tuple[Event, set[str]]]


def none_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    for event in operands_of(context):
        call = context.trace.lineage(event)[-1].node
        if event.value.kind == "NoneType" and isinstance(call, ast.Call) and option(call, "inplace"):
            facts = {"value": context.code(event.node), "function": called(call)}
            mistake = context.blame("in-place-result", unless_here(context, call), **facts)
            yield hypothesis(mistake, repairs=[replacing(call, with_options(call, ["inplace"]))])


def empty_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    for event in data_in(context):
        if not is_empty(event.value):
            continue
        chain = trace_back_columns(context.trace, event, blank_columns, blank_columns(event.value))
        origin, names = chain[-1]
        if origin.value.shape is None or not any(
            each.value.length for each in sources(context.trace, origin)
        ):
            continue  # It was empty from the start, on purpose.
        place, repairs = _blamed_selection(context, origin)
        if is_empty(origin.value):
            told = step(context, place, "no-rows" if origin.value.length == 0 else "no-columns")
        else:
            told = step(context, place, "all-missing", name=listed(tuple(sorted(names))))
        value = context.code(event.node)
        yield hypothesis(
            context.blame("empty-data", unless_here(context, place), value=value, said=said(context)),
            [told],
            repairs,
        )
        return


def _blamed_selection(context: CrashContext, origin: Event) -> tuple[ast.AST, list[Repair]]:
    """Return the condition that chose the rows, or else the operation itself, with its repairs."""
    place = place_of(context.trace, origin)
    if mask := _mask_of(context, origin):
        condition = context.trace.lineage(mask)[-1].node
        # A function that only tells which rows are which is not the one that chooses among them.
        if context.scopes.frame_of(condition) is not context.scopes.frame_of(mask.node):
            condition = mask.node
        if isinstance(condition, ast.expr):
            is_about_gaps = called(condition) in ("isna", "isnull", "notna", "notnull")
            return condition, [Repair(inverting(condition).changes, is_about_gaps)]
    return place, list(undoing(place))


def _mask_of(context: CrashContext, event: Event) -> Event | None:
    if not isinstance(event.node, ast.Subscript):
        return None
    rows, *_ = event.node.slice.elts if isinstance(event.node.slice, ast.Tuple) else [event.node.slice]
    mask = context.trace.value_of(rows, event)
    return mask if mask and mask.value.selected is not None else None


def gap_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    if not _ABOUT_GAPS.search(context.crash.message):
        return
    event = next((each for each in data_in(context) if each.value.missing and each.value.shape), None)
    if event is None:
        return
    chain = trace_back_columns(context.trace, event, gapped_columns, gapped_columns(event.value))
    origin, names = chain[-1]
    place = place_of(context.trace, origin)
    facts: dict[str, Fact] = {"value": context.code(event.node), "count": event.value.missing}
    count = sum(gaps_in(origin.value)[name] for name in names)
    told = names_at_origin(context.trace, chain)
    key = ("gaps" if told == {""} else "gaps-in") + "-uncounted" * (count == event.value.missing)
    steps = [step(context, place, key, name=listed(tuple(sorted(told))), count=count)]
    is_wiped = not is_loading(origin) and bool(names & blank_columns(origin.value))
    if chosen := _choice_of_gaps(context, chain):
        condition, repairs = _blamed_selection(context, chosen)
        steps.append(step(context, condition, "gaps-chosen"))
        yield hypothesis(
            context.blame("missing-values", unless_here(context, condition), **facts), steps, repairs
        )
    elif not is_wiped and (cleaning := _failed_cleaning(context, chain)):
        is_statement = isinstance(context.scopes.parent[cleaning], ast.Expr)
        is_discarded = is_statement and not option(cleaning, "inplace")
        steps.append(step(context, cleaning, "cleaning-discarded" if is_discarded else "gaps-left"))
        whole = with_options(cleaning, ["subset", "how", "thresh", "axis"])
        repair = replacing(
            cleaning, with_options(cleaning, inplace=ast.Constant(True)) if is_discarded else whole
        )
        yield hypothesis(
            context.blame("missing-values", unless_here(context, cleaning), **facts), steps, [repair]
        )
    else:
        is_given = is_loading(origin) or called(origin.node) in ("DataFrame", "Series", "array")
        repairs = [] if is_given else list(undoing(place))
        if event.value.library == "pandas" and isinstance(event.node, ast.expr):
            filled = method_call(event.node, "fillna", ast.Constant(0))
            repairs.append(replacing(event.node, filled, is_faithful=False))
        cause = None if is_given else unless_here(context, place)
        yield hypothesis(context.blame("missing-values", cause, **facts), steps, repairs)


def infinity_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    """Yield a hypothesis for each earlier division or logarithm, which only a trial can tell apart."""
    if not _ABOUT_INFINITY.search(context.crash.message):
        return
    for event in context.trace.upstream(*operands_of(context)):
        node = event.node
        is_risky = isinstance(getattr(node, "op", None), ast.Div) or called(node) in _UNBOUNDED
        if is_risky and event.value.shape and isinstance(node, ast.expr):
            finite = method_call(node, "clip", ast.Constant(-1e9), ast.Constant(1e9))
            mistake = context.blame(
                "missing-values", unless_here(context, node), "infinite", said=said(context)
            )
            repair = replacing(node, finite, is_faithful=False)
            yield hypothesis(mistake, [step(context, node, "infinite")], [repair], needs_proof=True)


def _choice_of_gaps(context: CrashContext, chain: _Chain) -> Event | None:
    """Return the selection that keeps only the rows in which the value is missing, if there is one."""
    blank = (each for each, names in reversed(chain) if names & blank_columns(each.value))
    first = next(blank, None)
    return first if first and _mask_of(context, first) else None


def _failed_cleaning(context: CrashContext, chain: _Chain) -> ast.Call | None:
    """Return the last call that tried to get rid of these very gaps, if any."""
    for event, names in chain:
        is_change = event.role is Role.CHANGED
        call = getattr(context.scopes.statement_of(event.node), "value", None) if is_change else event.node
        if isinstance(call, ast.Call) and called(call) in _CLEANING and isinstance(call.func, ast.Attribute):
            owner = context.trace.value_of(call.func.value, event)
            is_copy = is_change and not _is_kept_in_place(context.scopes.parent[call], call.func.value)
            if owner and not is_copy and names & gapped_columns(owner.value):
                return call
    return None


def _is_kept_in_place(statement: ast.AST, cleaned: ast.expr) -> bool:
    """Whether a cleaning stands alone, or its result is stored back where the data came from."""
    targets = getattr(statement, "targets", ())
    return isinstance(statement, ast.Expr) or ast.unparse(cleaned) in map(ast.unparse, targets)


def text_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    if not _ABOUT_TEXT.search(context.crash.message) or called(context.node) == "to_datetime":
        return
    holders = (_holder(context, each) for each in data_in(context))
    found = [(each, name, held) for each, names in holders for name, held in _contents(each, names)]
    if not found:
        return
    # The message may name the type that it met. Numbers that are merely stored as objects come last.
    event, _, (kind, _) = min(
        found,
        key=lambda each: (f"{each[2][0]}'" not in context.crash.message or not each[2][0], not each[2][0]),
    )
    samples = {name: sample for each, name, (held, sample) in found if each is event and held == kind}
    focus, kinds = set(samples), (kind, "list", "tuple") if kind == "str" else (kind,)
    # Grouping moves a column into the index for a while.
    chain = trace_back_columns(
        context.trace, event, lambda value: columns_holding(value, *kinds) | focus & {*value.index}, focus
    )
    origin, names = chain[-1][0], names_at_origin(context.trace, chain)
    place, shown = place_of(context.trace, origin), listed(tuple(sorted(names)))
    facts = {"value": context.code(event.node), "said": said(context)}
    sample = next(filter(None, samples.values()), "")
    if kind != "str":
        cause = None if is_loading(origin) else unless_here(context, place)
        mistake = context.blame("text-in-data", cause, "objects" if kind else "untyped", type=kind, **facts)
        told = step(context, place, "column-set", name=shown)
        yield hypothesis(_with_sample(mistake, sample), [told] * (names != {""}), undoing(place))
        return
    steps = [step(context, place, "text" if names == {""} else "text-in", name=shown)]

    def blame(cause: ast.AST | None, variant: str = "") -> Mistake:
        return _with_sample(context.blame("text-in-data", cause, variant, **facts), sample)

    if any(each.value.shape for each in sources(context.trace, origin)):
        yield hypothesis(blame(unless_here(context, place)), steps, undoing(place))
        return
    repairs = []
    if is_table(event.value) and isinstance(event.node, ast.expr):
        numbers = method_call(event.node, "select_dtypes", ast.Constant("number"))
        repairs.append(replacing(event.node, numbers, is_faithful=False))
    if prepared := preparing_step(context, [each for each, _ in chain], names):
        mistake = blame(prepared[0], "given")
        yield hypothesis(mistake, [*steps, prepared[1]], repairs, is_guess=True)
        return
    choice = _choice_of_columns(context, chain)
    steps += [step(context, choice, "text-chosen", name=shown)] if choice else []
    mistake = blame(unless_here(context, choice), "given")
    yield hypothesis(mistake, steps, repairs, is_guess=not isinstance(choice, ast.List))


def _contents(event: Event, names: set[str]) -> list[tuple[str, tuple[str, str]]]:
    return [each for each in contents_of(event.value).items() if each[0] in names]


def _with_sample(mistake: Mistake, sample: str) -> Mistake:
    """Add a value that is no number, unless the library's message shows it."""
    if not sample or sample in str(mistake.facts["said"]):
        return mistake
    return replace(mistake, notes=(Note("data.sample", {"value": sample}), *mistake.notes))


def _holder(context: CrashContext, event: Event) -> tuple[Event, set[str]]:
    """Return the data that holds text, and its text columns. A text from a row stands for its column."""
    taken = context.trace.lineage(event)[-1]
    if event.value.kind == "str" and isinstance(taken.node, ast.Subscript):
        key = getattr(taken.node.slice, "value", None)
        tables = (each for each in context.trace.upstream(taken) if is_table(each.value))
        if isinstance(key, str) and (table := next(tables, None)):
            return table, text_columns(table.value) & {key}
    is_labels = event.value.kind == "Index" and called(context.node) != ""
    return event, set() if is_labels else text_columns(event.value)


def _choice_of_columns(context: CrashContext, chain: _Chain) -> ast.AST | None:
    """Return where the student last picked columns, and let the text in among them."""
    for (event, _), (source, _) in pairwise(chain):
        # One column counts only if it is given a name of its own, as targets are.
        is_named = isinstance(event.node, ast.Subscript) and isinstance(
            context.scopes.parent[event.node], ast.Assign
        )
        if is_named and is_table(source.value) and event.value.kind == "Series":
            return event.node
        if is_table(event.value) and set(event.value.columns) <= set(source.value.columns):
            operands = (
                context.trace.operands(event.node, event) if isinstance(event.node, ast.Subscript) else []
            )
            if names := next((each for each in operands if each.value.kind == "list"), None):
                return context.trace.lineage(names)[-1].place
            if len(event.value.columns) < len(source.value.columns) and event.role is Role.READ:
                return event.place
    return None
