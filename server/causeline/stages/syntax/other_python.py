"""Letting the student's own Python overrule ours about what is valid."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

from causeline.core import Document, Mistake
from causeline.source.compiler import Rejection
from causeline.stages.syntax.fragment import Fragment
from causeline.stages.syntax.parsed import Parsed, mistake
from causeline.stages.syntax.placement import as_leading
from causeline.stages.syntax.slips.newer import NEEDS_NEWER_PYTHON, is_available, newer_syntax, spelt

_QUOTE_BETWEEN_BRACES = re.compile(r"""\b(?:r?f|fr)(["'])(?:(?!\1).)*\{(?:(?!\1)[^{}])*\1""", re.IGNORECASE)


@dataclass(frozen=True)
class Compiler:
    judge: Callable[[str], Rejection | None]
    version: tuple[int, int]


def overrule(parsed: Parsed, document: Document, compiler: Compiler) -> Parsed:
    """Return `parsed` with the errors that `compiler` sees. Our repairs stay, as we need a tree to read."""
    rejection = compiler.judge(document.source)
    if rejection is None:
        return replace(parsed, mistakes=())
    if compiler.version > sys.version_info[:2]:
        mistakes = [
            each
            for each in parsed.mistakes
            if not is_available(each, compiler.version)
            and compiler.judge(_unrepaired_at(each, parsed, document))
        ]
    else:
        left = compiler.judge(parsed.program.source)
        mistakes = [*parsed.mistakes, *([_too_new(left, document, compiler)] if left else [])]
    first = min(mistakes, key=lambda each: abs(each.effect.line - rejection.line), default=None)
    others = [replace(each, exception=None) for each in mistakes if each is not first]
    ordered = (as_leading(first, rejection, document), *others)
    return replace(parsed, mistakes=tuple(_checked_with(compiler, each) for each in ordered))


def _checked_with(compiler: Compiler, found: Mistake) -> Mistake:
    if found.rule != NEEDS_NEWER_PYTHON:
        return found
    return replace(found, facts={**found.facts, "version": spelt(compiler.version)})


def _unrepaired_at(found: Mistake, parsed: Parsed, document: Document) -> str:
    """Return the repaired source, with the student's own text back in the lines around one mistake."""
    lines = list(parsed.program.document.lines)
    for step in (-1, 1):
        index = found.cause.line - 1
        while 0 <= index < len(lines):
            lines[index] = document.lines[index]
            index += step
            if index + 1 not in parsed.repaired_lines:
                break
    return "\n".join(lines)


def _too_new(rejection: Rejection, document: Document, compiler: Compiler) -> Mistake:
    place = document.line_span(rejection.line)
    reused = _QUOTE_BETWEEN_BRACES.search(document.text_at(place).replace("{{", ""))
    if reused and compiler.version < (3, 12):
        return mistake("broken-f-string", place, "quotes", quote=reused[1])
    if slip := next(newer_syntax(Fragment(document.text_at(place)), compiler.version), None):
        return replace(mistake(slip.rule, place, slip.variant), facts=slip.facts)
    return mistake(NEEDS_NEWER_PYTHON, place, said=rejection.message)
