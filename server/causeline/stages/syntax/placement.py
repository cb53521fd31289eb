"""Last pass: compiles the whole program, and drops the statements that can't stand where they do."""

from collections.abc import Sequence
from dataclasses import replace

from causeline.core import Document, Label, Mistake, Span
from causeline.source.compiler import Rejection
from causeline.source.python import OUR_PYTHON, Python
from causeline.stages.syntax.objections import INVALID_SYNTAX, named_by
from causeline.stages.syntax.parsed import Collector, mistake
from causeline.stages.syntax.statements import Statement, placeholder, rewritten
from causeline.stages.syntax.tokens import Kind, scan

_MOST_DROPS = 20
_MOST_CUTS = 4


def repair_placement(
    statements: Sequence[Statement],
    lines: Sequence[str],
    document: Document,
    collector: Collector,
    python: Python = OUR_PYTHON,
) -> list[str]:
    """Return the lines of a program that compiles. `lines` supplies those that belong to no statement."""
    placed = list(statements)
    dropped: set[int] = set()
    for _ in range(_MOST_DROPS):
        rejection = python.rejection_of("\n".join(_written(placed, lines)))
        if rejection is None:
            return _written(placed, lines)
        if rejection.is_too_deep and not rejection.line and _drop_longest(placed, lines, collector, python):
            continue
        index = max(
            (i for i, statement in enumerate(placed) if statement.line <= rejection.line), default=None
        )
        if index is None or rejection.is_too_deep:
            break
        statement = placed[index]
        if index not in dropped and not statement.is_guess and not statement.is_broken:
            collector.mistakes.append(_out_of_place(placed, index, rejection, document))
        collector.lose(statement.text)
        is_decorated = index > 0 and placed[index - 1].fragment.word == "@"
        if is_decorated and statement.fragment.word not in ("def", "class"):
            placed[index - 1] = rewritten(placed[index - 1], "pass")
        elif index in dropped or statement.fragment.word == "return":
            placed[index] = rewritten(statement, "if _:" if statement.opens_block else "pass")
        else:
            placed[index] = placeholder(statement, has_block=statement.opens_block)
        dropped.add(index)
    return _cut_short(placed, _written(placed, lines), collector, python)


def _drop_longest(
    placed: list[Statement], lines: Sequence[str], collector: Collector, python: Python
) -> bool:
    """Drop the longest statement if it is what was too deep. Python 3.14 parses more than it can compile."""
    if not placed:
        return False
    index, longest = max(enumerate(placed), key=lambda each: len(each[1].fragment.tokens))
    rest = [*placed[:index], placeholder(longest, has_block=longest.opens_block), *placed[index + 1 :]]
    if (left := python.rejection_of("\n".join(_written(rest, lines)))) and left.is_too_deep:
        return False
    collector.mistakes.append(mistake("nested-too-deeply", longest.span(0, len(longest.text))))
    collector.lose(longest.text)
    placed[:] = rest
    return True


def as_leading(found: Mistake | None, rejection: Rejection, document: Document) -> Mistake:
    """Return the mistake with Python's own label and words, or make one from them if none was found."""
    found = found or from_rejection(rejection, document)
    if found.rule == INVALID_SYNTAX:
        found = replace(found, facts={**found.facts, "said": str(rejection)})
    return replace(found, label=label_of(rejection), exception=str(rejection))


def from_rejection(rejection: Rejection, document: Document) -> Mistake:
    """Return the mistake for Python's own error, going by its message and the word that it points at."""
    line = document.line_span(rejection.line)
    if rejection.is_too_deep:
        return mistake("nested-too-deeply", line)
    rule, variant, facts = named_by(rejection) or (INVALID_SYNTAX, "", {"said": str(rejection)})
    token = next(scan(document.lines[line.line - 1], rejection.column), None)
    if token and token.text in facts.values():
        line = Span(line.line, token.start, line.line, token.end)
    elif token and token.kind is not Kind.NEWLINE:
        line = replace(line, column=token.start)
    return replace(mistake(rule, line, variant, label=label_of(rejection)), facts=facts)


def _out_of_place(
    placed: Sequence[Statement], index: int, rejection: Rejection, document: Document
) -> Mistake:
    """Return the mistake for a statement that is right on its own. Python has no words for some of them."""
    found, statement = from_rejection(rejection, document), placed[index]
    parent = next((each for each in reversed(placed[:index]) if each.width < statement.width), None)
    is_in_match = bool(parent and parent.fragment.word == "match")
    place = document.line_span(statement.line)
    if found.rule != INVALID_SYNTAX:
        return found
    if index and placed[index - 1].fragment.word == "@":
        return mistake("misplaced-statement", document.line_span(placed[index - 1].line), "decorator")
    if is_in_match != (statement.fragment.word == "case"):
        return mistake("case-form", place, "needed" if is_in_match else "no-match")
    return found


def label_of(rejection: Rejection) -> Label:
    label = Label.of_exception(rejection.kind)
    return label if label.is_compile_error else Label.SYNTAX_ERROR


def _written(statements: Sequence[Statement], lines: Sequence[str]) -> list[str]:
    written = list(lines)
    for statement in statements:
        written[statement.line - 1 : statement.end_line] = (statement.indent + statement.text).split("\n")
    return written


def _cut_short(
    statements: Sequence[Statement], lines: list[str], collector: Collector, python: Python
) -> list[str]:
    """Return the lines with all blanked but the whole top-level statements before the error."""
    starts = [statement.line for statement in statements if not statement.indent]
    kept = len(lines)
    for _ in range(_MOST_CUTS):
        if (rejection := python.rejection_of("\n".join(lines[:kept]))) is None:
            break
        kept = max((line for line in starts if line <= min(rejection.line, kept)), default=1) - 1
    else:
        kept = 0
    collector.lose("\n".join(lines[kept:]))
    return lines[:kept] + [""] * (len(lines) - kept)
