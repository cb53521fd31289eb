"""The syntax stage: CPython's verdict, every independent syntax error, and a repaired program.

Three passes repair the program, each line keeping its number: `grammar` mends each statement on its own,
`layout` fits the blocks together, and `placement` drops what still can't compile.
"""

from collections.abc import Sequence
from dataclasses import replace

from causeline.core.document import Document
from causeline.core.mistake import Mistake
from causeline.core.taxonomy import Label
from causeline.source.compiler import Rejection, rejection_of
from causeline.source.program import Program
from causeline.stages.syntax.grammar import mend_statements
from causeline.stages.syntax.layout import mend_layout
from causeline.stages.syntax.other_python import Compiler, overrule
from causeline.stages.syntax.parsed import Collector, Parsed
from causeline.stages.syntax.placement import from_verdict, mend_placement
from causeline.stages.syntax.statements import Statement, split
from causeline.stages.syntax.tabs import mend_tabs
from causeline.stages.syntax.whole_text import readable_source

__all__ = ["MOST_MISTAKES", "Compiler", "Rejection", "parse"]

MOST_MISTAKES = 20
_MOST_BROKEN_STATEMENTS = 100


def parse(document: Document, compiler: Compiler | None = None) -> Parsed:
    """With a `compiler`, that has the last word on what is valid."""
    parsed = _parse_as_ours(document)
    return overrule(parsed, document, compiler) if compiler else parsed


def _parse_as_ours(document: Document) -> Parsed:
    verdict = rejection_of(document.source)
    if verdict is None and (program := Program.of(document)):
        return Parsed((), program)
    report = Collector()
    lines, statements = _repair(document, report)
    program = Program.of(replace(document, text="\n".join(lines)))
    if program is None:
        report.lose(document.source)
        program = Program.blank(document)
    pairs = enumerate(zip(document.lines, program.document.lines, strict=True), 1)
    return Parsed(
        mistakes=_in_order(report.mistakes, verdict, statements, document) if verdict else (),
        program=replace(program, lost_names=frozenset(report.lost_names)),
        repaired_lines=frozenset(
            n for n, (old, new) in pairs if new != old and not _is_colon_added(old, new)
        ),
    )


def _repair(document: Document, report: Collector) -> tuple[list[str], list[Statement]]:
    """The repaired lines, and the statements as the student wrote them."""
    source = readable_source(document, report)
    lines = source.split("\n")
    is_cut_short = len(source) < len(document.source)
    statements: list[Statement] = []
    broken = 0
    for statement in split(source):
        broken += statement.is_broken
        if broken > _MOST_BROKEN_STATEMENTS:
            report.lose("\n".join(lines[statement.line - 1 :]))
            del lines[statement.line - 1 :]
            is_cut_short = True
            break
        statements.append(statement)
    lines += [""] * (len(document.lines) - len(lines))
    # Whatever is wrong with the last statement before a cut may be the cut's doing.
    whole = statements[:-1] if is_cut_short else statements
    mended = mend_statements(whole, report, cut_short=statements[len(whole) :])
    for statement in mended:
        if not statement.fragment.tokens:
            lines[statement.line - 1 : statement.end_line] = statement.text.split("\n")
    code = mend_tabs([statement for statement in mended if statement.fragment.tokens], document, report)
    return mend_placement(mend_layout(code, document, report), lines, document, report), statements


def _is_colon_added(old: str, new: str) -> bool:
    return new.rstrip() == old.rstrip() + ":"


def _in_order(
    mistakes: Sequence[Mistake], verdict: Rejection, statements: Sequence[Statement], document: Document
) -> tuple[Mistake, ...]:
    """The mistake behind Python's verdict first, bearing that verdict, and then the others from the top."""
    label = Label.of_exception(verdict.kind)
    label = label if label.is_compile_error else Label.SYNTAX_ERROR
    ordered = sorted(mistakes, key=lambda mistake: mistake.cause)
    first = _behind(verdict, label, ordered, statements) or from_verdict(verdict, document)
    others = [mistake for mistake in ordered if mistake is not first]
    return replace(first, label=label, exception=str(verdict)), *others[: MOST_MISTAKES - 1]


def _behind(
    verdict: Rejection, label: Label, mistakes: Sequence[Mistake], statements: Sequence[Statement]
) -> Mistake | None:
    """Python stops at a mistake or after it, and not always at the first in the file."""
    if not verdict.line:
        placeless = ("unreadable-character", "nested-too-deeply")
        return next((mistake for mistake in mistakes if mistake.rule in placeless), None)
    around = next((s for s in statements if s.line <= verdict.line <= s.end_line), None)
    start, end = (around.line, around.end_line) if around else (verdict.line, verdict.line)

    def nearness(mistake: Mistake) -> tuple[bool, int]:
        is_same_kind = (mistake.label is Label.SYNTAX_ERROR) == (label is Label.SYNTAX_ERROR)
        return is_same_kind, min(mistake.effect.line, start)

    earlier = [mistake for mistake in mistakes if mistake.cause.line <= end]
    if verdict.is_too_deep:
        earlier = [mistake for mistake in earlier if mistake.rule == "nested-too-deeply"]
    elif len(mistakes) > MOST_MISTAKES and verdict.line > statements[-1].end_line:
        return None
    return max(earlier, key=nearness, default=None)
