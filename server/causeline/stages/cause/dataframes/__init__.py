"""Causes in data-science scripts."""

import ast
from collections.abc import Iterator
from itertools import chain

from causeline.core import Mistake
from causeline.sandbox import Author
from causeline.source.inference.libraries import DATA_LIBRARIES
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes import (
    arguments,
    caught,
    checks,
    columns,
    contents,
    given,
    known_errors,
    lengths,
    mends,
    preparation,
    shapes,
    splits,
    suspects,
    truth,
)
from causeline.stages.cause.dataframes.hypothesis import Hypothesis
from causeline.stages.cause.dataframes.provenance import operands_of
from causeline.stages.cause.patterns.modules import full_name_called

_LIBRARIES = DATA_LIBRARIES | {"statsmodels"}
_NEVER_ABOUT_DATA = ("NameError", "FileNotFoundError", "ImportError", "RecursionError", "EOFError")
_ABOUT_THE_DATA = (
    *("missing-column", "missing-label", "wrong-targets", "needs-one-number", "column-method"),
    *("library-attribute", "wrong-dimensions", "missing-values", "table-misfit"),
)
# These blame the line that made the data, though a later one may have been meant to change it.
_ABOUT_THE_FORM = ("array-index", "wrong-dimensions")
# From the most telling signs to the least.
_MECHANISMS = (
    truth.hypotheses,
    arguments.named_hypotheses,
    columns.hypotheses,
    arguments.attribute_hypotheses,
    splits.hypotheses,
    given.no_data_hypotheses,
    contents.empty_hypotheses,
    suspects.loading_hypotheses,
    contents.gap_hypotheses,
    contents.infinity_hypotheses,
    contents.text_hypotheses,
    suspects.swapped_hypotheses,
    shapes.dimension_hypotheses,
    shapes.feature_hypotheses,
    lengths.hypotheses,
    arguments.mentioned_hypotheses,
)


def blame_dataframes(context: CrashContext) -> Mistake | None:
    """Return the best explanation that needs no further run, or None if the crash isn't about libraries."""
    return next(
        (hypothesis.mistake for hypothesis in hypotheses_in(context) if not hypothesis.needs_proof), None
    )


def is_echo(later: Mistake, first: Mistake) -> bool:
    """Whether a later crash only shows again that the same variable holds an unfit object."""
    owners = {str(each.facts.get("code", "")).partition(".")[0] for each in (later, first)}
    return later.rule == first.rule and first.rule in ("model-not-ready", "plot-parts") and len(owners) == 1


def hypotheses_in(context: CrashContext) -> Iterator[Hypothesis]:
    """Yield the leading hypotheses that a trial edit must confirm, and then the first that needs none.

    A crash of plain Python has no hypotheses.
    """
    found = _until_unproven(_all_hypotheses(context))
    best = found[-1].mistake if found and not found[-1].needs_proof else None
    is_open = not best or best.cause.line == best.effect.line or best.rule in _ABOUT_THE_FORM
    if is_open and not context.program.external.libraries.isdisjoint(_LIBRARIES):
        found = _until_unproven(chain(mends.hypotheses(context, best), found))
    yield from found


def _until_unproven(hypotheses: Iterator[Hypothesis]) -> list[Hypothesis]:
    found = []
    for hypothesis in hypotheses:
        found.append(hypothesis)
        if not hypothesis.needs_proof:
            break
    return found


def _all_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    uses_libraries = not context.program.external.libraries.isdisjoint(_LIBRARIES)
    if uses_libraries:
        yield from caught.hypotheses(context)
        yield from given.file_hypotheses(context)
        yield from _with_suspects(context, known_errors.hypotheses(context, "data-first"))
    if {context.crash.exception, *context.crash.bases} & {*_NEVER_ABOUT_DATA}:
        return
    yield from contents.none_hypotheses(context)
    if isinstance(context.scopes.statement_of(context.node), ast.Raise):
        yield from checks.hypotheses(context) if uses_libraries else ()
        return
    if "NoneType" in context.crash.message:
        return
    if _is_about_a_library(context):
        for mechanism in _MECHANISMS:
            yield from _with_suspects(context, mechanism(context))
        mentions = arguments.mentioned_hypotheses(context, with_lists=True)
        described = chain(
            known_errors.hypotheses(context, "data-last"),
            shapes.mismatch_hypotheses(context),
            lengths.plain_hypotheses(context),
            mentions,
        )
        plain = next(described, None) or suspects.library_error(context)
        if plain.mistake.variant in ("not-dates", "not-text"):
            yield from preparation.wrong_accessor(context, plain)
        yield from suspects.with_earlier_steps(context, plain)
    else:
        yield from truth.hypotheses(context)
        yield from contents.text_hypotheses(context)


def _with_suspects(context: CrashContext, hypotheses: Iterator[Hypothesis]) -> Iterator[Hypothesis]:
    """Put the earlier steps ahead of a hypothesis that finds the data unfit, but not where it became so."""
    for each in hypotheses:
        is_open = (
            not any(repair.is_faithful for repair in each.repairs)
            and each.mistake.cause.line == each.mistake.effect.line
        )
        if is_open and each.mistake.rule in _ABOUT_THE_DATA and each.mistake.variant != "near":
            *suspected, plain = suspects.with_earlier_steps(context, each)
            yield from suspected
            has_decimal_targets = (plain.mistake.rule, plain.mistake.variant) == ("wrong-targets", "")
            yield given.with_decimal_targets_placed(context, plain) if has_decimal_targets else plain
        else:
            yield each


def _is_about_a_library(context: CrashContext) -> bool:
    module = (context.crash.module or "").partition(".")[0]
    if context.crash.raised_in is Author.LIBRARY and module not in context.program.python.standard_modules:
        return True
    if context.crash.raised_in is Author.NEIGHBOUR:
        return False
    for event in operands_of(context):
        is_one_number = event.value.dtype is not None and event.value.shape is None
        if event.value.library in _LIBRARIES and not is_one_number:
            return True
    return full_name_called(context.scopes, context.node).partition(".")[0] in _LIBRARIES
