"""The syntax stage: CPython's own error, every other independent syntax error, and a repaired program.

Three passes repair the program, each line keeping its number: `grammar` repairs each statement on its own,
`layout` fits the blocks together, and `placement` drops what still can't compile.
"""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from causeline.core import Document, Label, Mistake
from causeline.source.compiler import Rejection, rejection_of
from causeline.source.program import Program
from causeline.source.python import OUR_PYTHON, Python
from causeline.stages.syntax.grammar import repair_statements
from causeline.stages.syntax.layout import repair_layout
from causeline.stages.syntax.other_python import Compiler, overrule
from causeline.stages.syntax.parsed import Collector, Parsed
from causeline.stages.syntax.placement import as_leading, label_of, repair_placement
from causeline.stages.syntax.statements import Statement, split
from causeline.stages.syntax.tabs import repair_tabs
from causeline.stages.syntax.whole_text import readable_source

__all__ = ["MOST_MISTAKES", "Compiler", "Rejection", "parse"]

MOST_MISTAKES = 20
_MOST_BROKEN_STATEMENTS = 100
_JUMP = re.compile(r"\s*(return|break|continue|except)\b")


def parse(document: Document, compiler: Compiler | None = None) -> Parsed:
    """Return the syntax errors and the repaired program. A `compiler` has the last word on what is valid."""
    if not compiler:
        return _parse(document, rejection_of(document.source), OUR_PYTHON)
    rejection = compiler.judge(document.source)
    if rejection and compiler.version < OUR_PYTHON.version:
        # An older Python tells less of a mistake than ours, so it only adds what is too new for it.
        return overrule(parse(document), document, compiler, rejection)
    return _parse(document, rejection, compiler.python)


def _parse(document: Document, rejection: Rejection | None, python: Python) -> Parsed:
    if rejection is None and (program := Program.of(document, python)):
        return Parsed((), program)
    collector = Collector()
    lines, statements = _repair(document, collector, python)
    program = Program.of(replace(document, text="\n".join(lines)), python)
    if program is None:
        collector.lose(document.source)
        program = Program.blank(document)
    pairs = enumerate(zip(document.lines, program.document.lines, strict=True), 1)
    repaired = [n for n, (old, new) in pairs if new != old and not _is_colon_added(old, new)]
    return Parsed(
        mistakes=_in_order(collector.mistakes, rejection, statements, document) if rejection else (),
        program=replace(program, lost_names=frozenset(collector.lost_names)),
        repaired_lines=frozenset(repaired),
        rerouted_lines=frozenset(line for each in repaired for line in _rerouted(program, document, each)),
    )


def _rerouted(program: Program, written: Document, line: int) -> range:
    """Return the lines of the function that a repair took a jump or a handler out of, if it did."""
    old, new = (_JUMP.match(text.lines[line - 1]) for text in (written, program.document))
    is_kept = old and new and old[1] == new[1] != "except"
    functions = [each for each in program.nodes(ast.FunctionDef) if each.lineno < line]
    if not old or is_kept or not functions:
        return range(0)
    # A `return` that is not indented far enough stands just after its function.
    last = max(functions, key=lambda each: each.lineno)
    is_near = not "".join(written.lines[last.end_lineno : line - 1]).strip()
    return range(last.lineno, (last.end_lineno or line) + 1) if is_near else range(0)


def _repair(document: Document, collector: Collector, python: Python) -> tuple[list[str], list[Statement]]:
    """Return the repaired lines, and the statements as the student wrote them."""
    source = readable_source(document, collector)
    lines = source.split("\n")
    is_cut_short = any(each.variant == "triple" for each in collector.mistakes)
    statements: list[Statement] = []
    broken = 0
    for statement in split(source, python):
        broken += statement.is_broken
        if broken > _MOST_BROKEN_STATEMENTS:
            collector.lose("\n".join(lines[statement.line - 1 :]))
            del lines[statement.line - 1 :]
            is_cut_short = True
            break
        statements.append(statement)
    lines += [""] * (len(document.lines) - len(lines))
    # Whatever is wrong with the last statement before a cut may be the cut's doing.
    whole = statements[:-1] if is_cut_short else statements
    repaired = repair_statements(whole, collector, cut_short=statements[len(whole) :])
    for statement in repaired:
        if not statement.fragment.tokens:
            lines[statement.line - 1 : statement.end_line] = statement.text.split("\n")
    code = repair_tabs([each for each in repaired if each.fragment.tokens], document, collector)
    laid_out = repair_layout(code, document, collector)
    return repair_placement(laid_out, lines, document, collector, python), statements


def _is_colon_added(old: str, new: str) -> bool:
    return new.rstrip() == old.rstrip() + ":"


def _in_order(
    mistakes: Sequence[Mistake], rejection: Rejection, statements: Sequence[Statement], document: Document
) -> tuple[Mistake, ...]:
    """Return the mistake behind Python's rejection, with its label and words, then the others by line."""
    ordered = sorted(mistakes, key=lambda mistake: mistake.cause)
    first = _behind(rejection, ordered, statements)
    others = [mistake for mistake in ordered if mistake is not first]
    return as_leading(first, rejection, document), *others[: MOST_MISTAKES - 1]


def _behind(
    rejection: Rejection, mistakes: Sequence[Mistake], statements: Sequence[Statement]
) -> Mistake | None:
    """Return the mistake that Python stopped at or after, which is not always the first in the file."""
    if not rejection.line:
        placeless = ("unreadable-character", "nested-too-deeply")
        return next((mistake for mistake in mistakes if mistake.rule in placeless), None)
    around = next((s for s in statements if s.line <= rejection.line <= s.end_line), None)
    start, end = (around.line, around.end_line) if around else (rejection.line, rejection.line)

    def nearness(mistake: Mistake) -> tuple[bool, int]:
        is_same_kind = (mistake.label is Label.SYNTAX_ERROR) == (label_of(rejection) is Label.SYNTAX_ERROR)
        return is_same_kind, min(mistake.effect.line, start)

    earlier = [mistake for mistake in mistakes if mistake.cause.line <= end]
    if rejection.is_too_deep:
        earlier = [mistake for mistake in earlier if mistake.rule == "nested-too-deeply"]
    elif len(mistakes) > MOST_MISTAKES and rejection.line > statements[-1].end_line:
        return None
    return max(earlier, key=nearness, default=None)
