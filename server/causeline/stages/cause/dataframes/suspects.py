"""Crashes that no single mechanism explains: each earlier step that reshapes the data is a suspect."""

import ast
from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from causeline.core import Mistake
from causeline.sandbox import Role
from causeline.sandbox.trace import name_of
from causeline.source.queries import called
from causeline.stages.cause.builtins import blame_builtins
from causeline.stages.cause.builtins.files import blame_encoding
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.edits import Repair, method_call, replacing, with_options
from causeline.stages.cause.dataframes.hypothesis import (
    Hypothesis,
    Step,
    holds,
    hypothesis,
    said,
    step,
    unless_here,
)
from causeline.stages.cause.dataframes.provenance import operands_of
from causeline.stages.cause.dataframes.values import is_loading, option, shape_facts
from causeline.stages.cause.patterns import blame_by_table

_CONVERSIONS = (
    "flatten",
    "ravel",
    "reshape",
    "squeeze",
    "transpose",
    "astype",
    "tolist",
    "to_frame",
    "to_numpy",
    "reset_index",
    "head",
    "tail",
)
_REWRITING = ("fit_transform", "to_datetime")
_MOST_SHOWN = 3
_LAYOUT_OPTIONS = ("as_index", "drop", "drop_first", "keepdims", "sparse_output", "expand", "prefix")
# Without one of these a call does something else altogether, or only gives other numbers.
_NEVER_SUSPECTED = (
    *("random_state", "test_size", "train_size", "n_estimators", "max_iter", "inplace", "ascending", "axis"),
    *("data", "columns", "index", "by", "on", "subset", "usecols", "x", "y", "size", "figsize", "encoding"),
)
_RESHAPING = (
    *("index_col", "header", "names", "sep", "delimiter", "skiprows", "nrows", "skip_header", "comment"),
    *("dtype", "converters", "na_values", "na_filter", "keep_default_na", "thousands", "decimal"),
    "parse_dates",
)


def undoing(node: ast.AST) -> Iterator[Repair]:
    """Yield the repairs that take back what an expression did to the shape or type of its data."""
    match node:
        case ast.Call(ast.Attribute(owner, name)) if name in _CONVERSIONS:
            yield replacing(node, owner)
        case ast.Call(ast.Attribute(owner, "predict_proba")):
            yield replacing(node.func, ast.Attribute(owner, "predict", ast.Load()))
        case ast.Subscript(ast.Call(ast.Attribute(owner, "predict_proba"), [given])):
            yield replacing(node, method_call(owner, "predict", given))
        case ast.Call(_, [given], []) if called(node) in _REWRITING:
            yield replacing(node, given, is_faithful=False)
        case ast.Call(ast.Attribute(_, "quantile"), [ast.List([only]) as listed]):
            yield replacing(listed, only)
        case ast.Attribute(owner, "T" | "values"):
            yield replacing(node, owner)
        case ast.Subscript(_, ast.List([only])):
            yield replacing(node.slice, only)
        case ast.Call():
            axis = option(node, "axis")
            if axis and isinstance(axis.value, ast.Constant) and axis.value.value in (0, 1):
                yield replacing(axis.value, ast.Constant(int(not axis.value.value)))
            elif called(node) == "concat" and not axis:
                yield replacing(node, with_options(node, axis=ast.Constant(1)))
            for name in _LAYOUT_OPTIONS:
                if option(node, name):
                    yield replacing(node, with_options(node, [name]))


def with_earlier_steps(context: CrashContext, plain: Hypothesis) -> Iterator[Hypothesis]:
    """Yield `plain` after the hypotheses that would move its cause to an earlier step, if proven."""
    yield _own_line_hypothesis(context, plain)
    if not _is_given_twice(context.node):
        yield from earlier_hypotheses(context, plain.mistake)
    yield plain


def _own_line_hypothesis(context: CrashContext, plain: Hypothesis) -> Hypothesis:
    """Return `plain` with repairs of the failing call. If one works, the earlier lines are not to blame."""
    repairs = [repair for node in ast.walk(context.node) for repair in undoing(node)]
    if isinstance(call := context.node, ast.Call):
        settings = [each.arg for each in call.keywords if isinstance(each.value, ast.Constant)]
        repairs += [replacing(call, with_options(call, settings))] * bool(settings)
    guesses = [Repair(each.changes, is_faithful=False) for each in repairs[:2]]
    return Hypothesis(plain.mistake, tuple(guesses), needs_proof=True)


def swapped_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    """Yield hypotheses for targets that are given before the features, here or when splitting or fitting."""
    upstream = context.trace.upstream(*operands_of(context))
    earlier = [(each.node, each) for each in upstream if called(each.node) in ("train_test_split", "fit")]
    for call, at in [*earlier, (context.node, None)]:
        if not isinstance(call, ast.Call) or len(call.args) != 2:
            continue
        first, second = (context.trace.value_of(each, at) for each in call.args)
        if first and second and [len(each.value.shape or ()) for each in (first, second)] == [1, 2]:
            swapped = copy(call)
            swapped.args = call.args[::-1]
            facts = {"first": context.code(first.node), "second": context.code(second.node)}
            cause = unless_here(context, call)
            mistake = context.blame("wrong-dimensions", cause, "swapped", function=called(call), **facts)
            yield hypothesis(mistake, repairs=[replacing(call, swapped)], needs_proof=True)


def loading_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    for event in context.trace.upstream(*operands_of(context)):
        if is_loading(event) and isinstance(call := event.node, ast.Call):
            for setting, repair in option_repairs(call):
                told = step(context, call, "read-with", argument=context.code(setting))
                mistake = context.blame("library-error", call, "earlier", **_facts(context))
                yield hypothesis(mistake, [told], [repair], needs_proof=True)


def earlier_hypotheses(context: CrashContext, plain: Mistake) -> Iterator[Hypothesis]:
    """Yield `plain` with each earlier step as its cause: first the conversions, then any other option."""

    def suspect(cause: ast.AST, told: list[Step], repairs: list[Repair]) -> Hypothesis:
        mistake = context.blame("library-error", cause, "earlier", **_facts(context))
        if plain.rule not in ("library-error", "rejected-argument"):
            mistake = replace(plain, cause=mistake.cause, is_general=False)
        return hypothesis(mistake, told, repairs, needs_proof=True, is_guess=True)

    upstream = context.trace.upstream(*operands_of(context))
    earlier = {
        each.node: each
        for each in upstream
        if each.role is Role.READ and each.value.library != "builtins" and unless_here(context, each.node)
    }
    for node, event in earlier.items():
        if repairs := list(undoing(node)):
            shapes = [event.value] if event.value.shape else []
            yield suspect(
                node, [step(context, node, "gives", **shape_facts(each)) for each in shapes], repairs
            )
    for call in (each for each in earlier if isinstance(each, ast.Call)):
        for setting in call.keywords:
            if setting.arg not in (None, *_NEVER_SUSPECTED, *_LAYOUT_OPTIONS, *_RESHAPING):
                told = step(context, setting, "given", argument=context.code(setting), function=called(call))
                yield suspect(
                    call, [told], [replacing(call, with_options(call, [setting.arg]), is_faithful=False)]
                )


def _is_given_twice(node: ast.AST) -> bool:
    match node:
        case ast.Call(args=[ast.Name(first), ast.Name(second)]):
            return first == second
    return False


def library_error(context: CrashContext) -> Hypothesis:
    """Return the fallback for any crash in a library: its own message, and the data that it was given."""
    data = {context.code(each.node): each for each in operands_of(context) if each.value.shape is not None}
    notes = [holds(context, each) for each in data.values()][:_MOST_SHOWN]
    variant = "" if said(context) else "silent"
    mistake = (
        blame_encoding(context)
        or (
            blame_builtins(context)
            if "values to unpack" in said(context)
            else blame_by_table(context, "usual")
        )
        or replace(context.blame("library-error", None, variant, **_facts(context)), is_general=True)
    )
    return Hypothesis(replace(mistake, notes=(*notes, *mistake.notes)), tuple(_without_repeats(context)))


def _without_repeats(context: CrashContext) -> Iterator[Repair]:
    """Yield a repair for a variable passed twice: the second was likely meant as its partner from a split."""
    match context.node:
        case ast.Call(args=[ast.Name(first), repeated]) if _is_given_twice(context.node):
            rows = [each.value.length for each in context.trace.history(repeated)][-1:]
            for event in reversed(context.trace.events):
                if event.role is Role.BOUND and name_of(event) != first and [event.value.length] == rows:
                    yield replacing(repeated, ast.Name(name_of(event)), is_faithful=False)
                    return


def _facts(context: CrashContext) -> dict[str, str]:
    return {"said": said(context), "exception": context.crash.exception}


def option_repairs(call: ast.Call) -> Iterator[tuple[ast.keyword, Repair]]:
    """Yield each option that changes what is read, with the repair that takes it back."""
    for setting in call.keywords:
        if setting.arg in _RESHAPING:
            yield setting, replacing(call, with_options(call, [setting.arg]))
        elif setting.arg == "skipinitialspace" and getattr(setting.value, "value", None) is False:
            yield setting, replacing(setting.value, ast.Constant(True))
