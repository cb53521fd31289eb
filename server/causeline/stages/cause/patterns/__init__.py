"""Explains a crash from Python's own message and the code that failed, with or without a trace.

The files in `tables/` list the messages. `calls.py` explains a call that doesn't fit the student's function.
"""

import ast
from collections.abc import Iterator
from dataclasses import replace

from causeline.core import Mistake, Note
from causeline.core.mistake import CRASH, UNUSABLE_RESULT
from causeline.explain.catalogue import facts_named_by
from causeline.sandbox import Author
from causeline.source.queries import is_call_of
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.patterns import class_clues, module_clues, value_clues
from causeline.stages.cause.patterns.classes import misnamed_method
from causeline.stages.cause.patterns.clues import Clues
from causeline.stages.cause.patterns.places import operations_in
from causeline.stages.cause.patterns.table import Entry, Rank, entries_for
from causeline.stages.cause.patterns.values import values_in
from causeline.stages.cause.story import with_steps
from causeline.stages.cause.trail import follow

# Facts that every finding has, or that the steps add.
_ALWAYS_KNOWN = frozenset({"cause_line", "effect_line", "tried"})
_MOST_VALUES = 4
_VOCABULARIES = (value_clues.VOCABULARY, class_clues.VOCABULARY, module_clues.VOCABULARY)


def blame_by_table(context: CrashContext, rank: Rank) -> Mistake | None:
    """Return the mistake for the first entry of that rank which fits the crash."""
    if not is_open_to_explanation(context):
        return None
    for entry, groups in entries_for(context.crash, rank):
        for node in _failed_operations(context, entry):
            clues = Clues(replace(context, node=node), {**entry.facts, **groups}, entry.value, _VOCABULARIES)
            if entry.fits(clues) and (mistake := _misnamed(entry, clues) or _mistake(entry, clues)):
                return mistake
    return None


def is_open_to_explanation(context: CrashContext) -> bool:
    """Whether the run stage knew no more than the exception, as it does of an input that has run out."""
    return context.plain.rule in (CRASH, UNUSABLE_RESULT) and context.plain.variant in ("", "silent")


def fallback(context: CrashContext) -> Mistake | None:
    """Return the unexplained crash with the values that the failing code used, if any are known."""
    if context.plain.rule != CRASH or not is_open_to_explanation(context):
        return None
    notes = value_notes(context, context.node)
    return replace(context.plain, notes=(*notes, *context.plain.notes)) if notes else None


def with_pythons_words(context: CrashContext, mistake: Mistake) -> Mistake:
    """Return an explanation with Python's own message added, so that it tells no less than the traceback."""
    if not (said := Clues(context, {}, "", _VOCABULARIES).fact("said")):
        return mistake
    return replace(mistake, notes=(Note("step.python-says", {"said": said}), *mistake.notes))


def _failed_operations(context: CrashContext, entry: Entry) -> Iterator[ast.AST]:
    """Yield the nodes that the entry may be about. Before 3.11, Python tells only the statement."""
    if context.crash.raised_in is not Author.PROGRAM and not (entry.library or entry.rank.startswith("data")):
        return
    # The student's own `raise` may say anything.
    if isinstance(context.node, ast.Raise) and "Raise" not in entry.node:
        return
    if entry.is_about(context, context.node):
        yield context.node
    elif isinstance(context.node, ast.stmt):
        parts = [part for part in operations_in(context.node) if entry.is_about(context, part)]
        parts = [part for part in parts if not is_call_of(part, "print")] or parts
        if len(parts) == 1:
            yield parts[0]


def _misnamed(entry: Entry, clues: Clues) -> Mistake | None:
    if not entry.lacks:
        return None
    owner, wanted = clues.place("class"), clues.fact(entry.lacks)
    if not wanted or not isinstance(owner, ast.ClassDef):
        return None
    method = misnamed_method(clues.scopes, owner, str(wanted))
    facts = {"owner": owner.name, "wanted": wanted}
    return clues.context.blame("misnamed-method", method, method=method.name, **facts) if method else None


def _mistake(entry: Entry, clues: Clues) -> Mistake | None:
    """Return the entry's mistake, or None if a fact that its message needs can't be had."""
    context, (rule, _, variant) = clues.context, entry.message.partition(".")
    gaps = facts_named_by(rule, variant)
    found = {name: clues.fact(name) for name in gaps - _ALWAYS_KNOWN}
    facts = {name: fact for name, fact in found.items() if fact is not None}
    cause = clues.place(entry.cause.rstrip("?")) if entry.cause else None
    if len(facts) < len(found) or (entry.cause and not cause and not entry.cause.endswith("?")):
        return None
    mistake = replace(context.blame(rule, cause, variant, **facts), is_general=entry.rank == "last")
    subject = clues.place("value")
    event = subject and clues.event(subject)
    if event and entry.shows_values:
        mistake = with_steps(context, mistake, follow(context.trace, event))
    is_told = any(name.endswith("_value") for name in gaps) or "tried" in gaps or not entry.shows_values
    told = {str(step.facts.get("value")) for _, step in mistake.steps}
    notes = [] if is_told else value_notes(context, context.node)
    untold = (note for note in notes if note.facts["value"] not in told)
    return replace(mistake, notes=(*untold, *mistake.notes))


def value_notes(context: CrashContext, node: ast.AST) -> list[Note]:
    """Return a sentence for each of the first values that the node used."""
    values = list(values_in(context, node).items())[:_MOST_VALUES]
    return [Note("step.here", {"code": code, "value": value}) for code, value in values]
