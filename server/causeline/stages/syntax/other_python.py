"""Letting the student's own Python overrule ours about what is valid."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

from causeline.core.document import Document
from causeline.core.mistake import Certainty, Mistake
from causeline.core.taxonomy import Label
from causeline.source.compiler import Rejection
from causeline.stages.syntax.parsed import Parsed
from causeline.stages.syntax.placement import from_verdict

_QUOTE_BETWEEN_BRACES = re.compile(r"""\b(?:r?f|fr)(["'])(?:(?!\1).)*\{(?:(?!\1)[^{}])*\1""", re.IGNORECASE)


@dataclass(frozen=True)
class Compiler:
    judge: Callable[[str], Rejection | None]
    version: tuple[int, int]


def overrule(parsed: Parsed, document: Document, compiler: Compiler) -> Parsed:
    """Our repairs stay, since we can't read what we can't parse, but only their errors are reported."""
    verdict = compiler.judge(document.source)
    if verdict is None:
        return replace(parsed, mistakes=())
    if compiler.version > sys.version_info[:2]:
        mistakes = [
            each for each in parsed.mistakes if compiler.judge(_unrepaired_at(each, parsed, document))
        ]
    else:
        left = compiler.judge(parsed.program.source)
        mistakes = [*parsed.mistakes, *([_too_new(left, document, compiler)] if left else [])]
    first = min(mistakes, key=lambda each: abs(each.effect.line - verdict.line), default=None)
    label = Label.of_exception(verdict.kind)
    leading = replace(
        first or from_verdict(verdict, document),
        label=label if label.is_compile_error else Label.SYNTAX_ERROR,
        exception=str(verdict),
    )
    return replace(
        parsed, mistakes=(leading, *(replace(each, exception=None) for each in mistakes if each is not first))
    )


def _unrepaired_at(mistake: Mistake, parsed: Parsed, document: Document) -> str:
    """The repaired program, with the student's own text back in the lines around one mistake."""
    lines = list(parsed.program.document.lines)
    for step in (-1, 1):
        index = mistake.cause.line - 1
        while 0 <= index < len(lines):
            lines[index] = document.lines[index]
            index += step
            if index + 1 not in parsed.repaired_lines:
                break
    return "\n".join(lines)


def _too_new(verdict: Rejection, document: Document, compiler: Compiler) -> Mistake:
    place = document.line_span(verdict.line)
    mistake = Mistake(
        rule="needs-newer-python",
        label=Label.SYNTAX_ERROR,
        certainty=Certainty.PROVEN,
        cause=place,
        effect=place,
        facts={"version": "{}.{}".format(*compiler.version), "said": verdict.message},
    )
    reused = _QUOTE_BETWEEN_BRACES.search(document.text_at(place).replace("{{", ""))
    if reused and compiler.version < (3, 12):
        return replace(mistake, rule="broken-f-string", variant="quotes", facts={"quote": reused[1]})
    return mistake
