"""Last pass: compiles the whole program, and drops the statements that can't stand where they do."""

import re
from collections.abc import Sequence
from dataclasses import replace

from causeline.core import Document, Label, Mistake, Span
from causeline.source.compiler import Rejection, rejection_of
from causeline.stages.syntax.parsed import Collector, mistake
from causeline.stages.syntax.statements import Statement, placeholder, rewritten
from causeline.stages.syntax.tokens import Kind, scan

_MOST_DROPS = 20
_MOST_CUTS = 4
_KEYWORD_RULES = {
    "return": "return-outside-function",
    "yield": "return-outside-function",
    "break": "break-outside-loop",
    "continue": "break-outside-loop",
}


def repair_placement(
    statements: Sequence[Statement], lines: Sequence[str], document: Document, collector: Collector
) -> list[str]:
    """Return the lines of a program that compiles. `lines` supplies those that belong to no statement."""
    placed = list(statements)
    dropped: set[int] = set()
    for _ in range(_MOST_DROPS):
        rejection = rejection_of("\n".join(_written(placed, lines)))
        if rejection is None:
            return _written(placed, lines)
        index = max(
            (i for i, statement in enumerate(placed) if statement.line <= rejection.line), default=None
        )
        if index is None or rejection.is_too_deep:
            break
        statement = placed[index]
        if index not in dropped and not statement.is_guess and not statement.is_broken:
            collector.mistakes.append(from_rejection(rejection, document))
        collector.lose(statement.text)
        is_decorated = index > 0 and placed[index - 1].fragment.word == "@"
        if is_decorated and statement.fragment.word not in ("def", "class"):
            placed[index - 1] = rewritten(placed[index - 1], "pass")
        elif index in dropped or statement.fragment.word == "return":
            placed[index] = rewritten(statement, "if _:" if statement.opens_block else "pass")
        else:
            placed[index] = placeholder(statement, has_block=statement.opens_block)
        dropped.add(index)
    return _cut_short(placed, _written(placed, lines), collector)


def as_leading(found: Mistake | None, rejection: Rejection, document: Document) -> Mistake:
    """Return the mistake with Python's own label and words, or make one from them if none was found."""
    found = found or from_rejection(rejection, document)
    return replace(found, label=label_of(rejection), exception=str(rejection))


def from_rejection(rejection: Rejection, document: Document) -> Mistake:
    """Return the mistake for Python's own error, going by its message and the word that it points at."""
    line = document.line_span(rejection.line)
    if rejection.is_too_deep:
        return mistake("nested-too-deeply", line)
    token = next(scan(document.lines[line.line - 1], rejection.column), None)
    if token is None or token.kind is Kind.NEWLINE:
        return mistake("invalid-syntax", line, message=rejection.message)
    span = Span(line.line, token.start, line.line, token.end)
    if token.text in _KEYWORD_RULES and re.search("outside (function|loop)|in loop", rejection.message):
        return mistake(_KEYWORD_RULES[token.text], span, keyword=token.text)
    if rejection.message.startswith(("duplicate argument", "keyword argument repeated")):
        return mistake("repeated-argument", span, name=token.text)
    if token.text == "global" and (
        name := re.match(r"name '(\w+)' is \w+ (prior|to before)", rejection.message)
    ):
        return mistake("late-global", replace(line, column=token.start), name=name[1])
    rest = replace(line, column=token.start)
    return mistake("invalid-syntax", rest, label=label_of(rejection), message=rejection.message)


def label_of(rejection: Rejection) -> Label:
    label = Label.of_exception(rejection.kind)
    return label if label.is_compile_error else Label.SYNTAX_ERROR


def _written(statements: Sequence[Statement], lines: Sequence[str]) -> list[str]:
    written = list(lines)
    for statement in statements:
        written[statement.line - 1 : statement.end_line] = (statement.indent + statement.text).split("\n")
    return written


def _cut_short(statements: Sequence[Statement], lines: list[str], collector: Collector) -> list[str]:
    """Return the lines with all blanked but the whole top-level statements before the error."""
    starts = [statement.line for statement in statements if not statement.indent]
    kept = len(lines)
    for _ in range(_MOST_CUTS):
        if (rejection := rejection_of("\n".join(lines[:kept]))) is None:
            break
        kept = max((line for line in starts if line <= min(rejection.line, kept)), default=1) - 1
    else:
        kept = 0
    collector.lose("\n".join(lines[kept:]))
    return lines[:kept] + [""] * (len(lines) - kept)
