"""A library's call is given something that an earlier line made, and that is not the data it needs."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from causeline.sandbox import Author, Snapshot
from causeline.source.queries import called
from causeline.stages.cause.builtins.files import blame_file
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.edits import replacing
from causeline.stages.cause.dataframes.hypothesis import Hypothesis, hypothesis, said, step, unless_here
from causeline.stages.cause.dataframes.provenance import operands_of, trace_back
from causeline.stages.cause.dataframes.values import is_sized

_NEEDS_DATA = re.compile(
    r"must be an array-like|Singleton array|got scalar array|Expected sequence or array-like"
    r"|Input should have at least 1 dimension|inconsistent numbers of samples"
)
_SCALING = ("fit_transform", "transform", "log", "log1p", "sqrt", "zscore")
_MEANT = {"fit": "fit_transform", "score": "predict"}


def file_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    """Yield a hypothesis for a missing file whose name is written on another line."""
    is_missing = context.crash.exception == "FileNotFoundError" and context.crash.raised_in is Author.LIBRARY
    mistake = blame_file(context) if is_missing else None
    for event in operands_of(context) if mistake and mistake.rule == "no-such-file" else ():
        written = context.trace.lineage(event)[-1].node
        is_the_name = isinstance(written, ast.Constant) and mistake and written.value == mistake.facts["name"]
        if mistake and is_the_name and unless_here(context, written):
            placed = replace(mistake, cause=context.document.node_span(written))
            yield hypothesis(placed, [step(context, written, "file-named")])


def no_data_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    """Yield a hypothesis for a single number, a text or a model that stands where rows are needed."""
    if not isinstance(call := context.node, ast.Call) or not _NEEDS_DATA.search(context.crash.message):
        return
    for event in filter(None, map(context.trace.value_of, call.args[:2])):
        value = event.value
        # Some functions take a model first, so a model counts only if the message is about it.
        is_single = value.kind in ("str", "int", "float") or (value.dtype is not None and value.shape is None)
        if is_sized(value) or not (is_single or re.search(rf"\b{value.kind}\b", context.crash.message)):
            continue
        # A model's `fit` gives the model back, so its maker is not the line that named it so.
        named = None if is_single else context.trace.binding_of(event.node)
        made = context.trace.lineage(named or event)[-1].place
        repairs = []
        match made:
            case ast.Call(ast.Attribute(owner, name), [first, *_]) if name in _MEANT:
                meant = ast.Call(ast.Attribute(owner, _MEANT[name], ast.Load()), [first], [])
                repairs.append(replacing(made, meant))
            case ast.Call(ast.Attribute(owner), []) if is_single:
                repairs.append(replacing(made, owner, is_faithful=False))
        facts = {"value": context.code(event.node), "function": called(call), "said": said(context)}
        variant = "single" if is_single else ""
        mistake = context.blame(
            "needs-rows", unless_here(context, made), variant, type=value.kind, shown=value.text, **facts
        )
        yield hypothesis(mistake, [step(context, made, "result", name=facts["value"])], repairs)
        return


def with_decimal_targets_placed(context: CrashContext, plain: Hypothesis) -> Hypothesis:
    """Return `plain` with the line that worked out the decimal targets, or else made the classifier."""
    match context.node:
        case ast.Call(ast.Attribute(ast.Name() as owner, "fit"), [features, ast.Name() as given]):
            model, targets = context.trace.value_of(owner), context.trace.value_of(given)
        case _:
            return plain
    if not model or not targets or context.code(features) == given.id:
        return plain
    chain = trace_back(context.trace, targets, _is_decimal_column)
    made = [each.node for each in chain if isinstance(each.node, ast.BinOp) or called(each.node) in _SCALING]
    cause = made[0] if made else context.trace.lineage(model)[-1].place
    if not unless_here(context, cause):
        return plain
    mistake = replace(plain.mistake, cause=context.document.node_span(cause))
    return hypothesis(
        mistake, [step(context, cause, "targets-made" if made else "classifier")], is_guess=True
    )


def _is_decimal_column(value: Snapshot) -> bool:
    return (value.dtype or "").startswith("float") and (value.shape or ())[1:] in ((), (1,))
