"""Letting the student's own Python overrule ours about what is valid."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from causeline.core import Document, Mistake
from causeline.source.compiler import Rejection
from causeline.source.python import OUR_PYTHON, Python
from causeline.stages.syntax.fragment import Fragment
from causeline.stages.syntax.parsed import Parsed, mistake
from causeline.stages.syntax.placement import as_leading
from causeline.stages.syntax.repair import repair_fragment
from causeline.stages.syntax.slips.newer import NEEDS_NEWER_PYTHON, newer_syntax, spelt
from causeline.stages.syntax.tokens import names_in

_QUOTE_BETWEEN_BRACES = re.compile(r"""\b(?:r?f|fr)(["'])(?:(?!\1).)*\{(?:(?!\1)[^{}])*\1""", re.IGNORECASE)


@dataclass(frozen=True)
class Compiler:
    judge: Callable[[str], Rejection | None]
    version: tuple[int, int]
    python: Python = OUR_PYTHON
    """Judges single statements, and gives the tree of a text that ours can't read."""


def overrule(parsed: Parsed, document: Document, compiler: Compiler, rejection: Rejection) -> Parsed:
    """Return `parsed` with the errors that an older `compiler` sees. Our repairs stay, for the tree."""
    mistakes = list(parsed.mistakes)
    if left := compiler.judge(parsed.program.source):
        mistakes.append(_too_new(left, document, compiler))
        # The student's Python can't read that line, so ours is not to find more in it.
        lost = parsed.program.lost_names | names_in(document.text_at(document.line_span(left.line)))
        program, unsure = replace(parsed.program, lost_names=lost), parsed.repaired_lines | {left.line}
        parsed = replace(parsed, program=program, repaired_lines=unsure)
    first = min(mistakes, key=lambda each: abs(each.effect.line - rejection.line), default=None)
    others = [replace(each, exception=None) for each in mistakes if each is not first]
    ordered = (as_leading(first, rejection, document), *others)
    return replace(parsed, mistakes=tuple(_checked_with(compiler, each) for each in ordered))


def _checked_with(compiler: Compiler, found: Mistake) -> Mistake:
    if found.rule != NEEDS_NEWER_PYTHON:
        return found
    return replace(found, facts={**found.facts, "version": spelt(compiler.version)})


def _too_new(rejection: Rejection, document: Document, compiler: Compiler) -> Mistake:
    place = document.line_span(rejection.line)
    reused = _QUOTE_BETWEEN_BRACES.search(document.text_at(place).replace("{{", ""))
    if reused and compiler.version < (3, 12):
        return mistake("broken-f-string", place, "quotes", quote=reused[1])
    fragment = Fragment(document.text_at(place), has_block=True, python=compiler.python)
    # A beginner's `except A, B:` is a slip, and no use of a newer Python's feature.
    slips = repair_fragment(fragment).slips if fragment.word == "except" and fragment.rejection else ()
    if slip := next(iter(slips or newer_syntax(fragment, compiler.version)), None):
        return replace(mistake(slip.rule, place, slip.variant), facts=slip.facts)
    return mistake(NEEDS_NEWER_PYTHON, place, said=rejection.message)
