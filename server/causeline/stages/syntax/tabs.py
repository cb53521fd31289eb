"""Tabs mixed with spaces: one mistake for the whole file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from causeline.core import Document, Edit, Label, Span
from causeline.stages.syntax.parsed import Collector, mistake
from causeline.stages.syntax.statements import Statement

_TAB_WIDTHS = (4, 8, 2)


@dataclass(frozen=True)
class _Reading:
    """How deep each statement lies for one width of tab, and the indexes of those that fit nowhere."""

    depths: tuple[int, ...]
    misfits: tuple[int, ...]


def repair_tabs(
    statements: Sequence[Statement], document: Document, collector: Collector
) -> Sequence[Statement]:
    tabbed = [statement for statement in statements if "\t" in statement.indent]
    spaced = [statement for statement in statements if " " in statement.indent]
    if not tabbed or not spaced:
        return statements
    readings = {width: _read(statements, width) for width in (1, *_TAB_WIDTHS)}
    best = min(_TAB_WIDTHS, key=lambda width: len(readings[width].misfits))
    # Python accepts a mix only if it means the same with tabs of 1 and of 8.
    pairs = enumerate(zip(readings[1].depths, readings[8].depths, strict=True))
    faults = {index for index, (narrow, wide) in pairs if narrow != wide}
    faults |= {*readings[1].misfits, *readings[8].misfits} - set(readings[best].misfits)
    if not faults:
        return statements
    shown = statements[min(faults)]
    odd_ones = tabbed if len(tabbed) <= len(spaced) else spaced
    odd = next((statement for statement in reversed(odd_ones) if statement.line <= shown.line), shown)
    variant = "" if "\t" in odd.indent else "spaces"
    found = mistake(
        "mixed-tabs", _indent(odd, document), variant, effect=_indent(shown, document), label=Label.TAB_ERROR
    )
    meanings = {readings[width].depths for width in _TAB_WIDTHS if not readings[width].misfits}
    edits = [Edit(_indent(statement, document), statement.indent.expandtabs(best)) for statement in tabbed]
    is_certain = len(meanings) == 1 and all(document.lines[s.line - 1].startswith(s.indent) for s in tabbed)
    collector.mistakes.append(replace(found, edits=tuple(edits) if is_certain else ()))
    return [
        replace(statement, indent=statement.indent.expandtabs(best), is_guess=not is_certain)
        if "\t" in statement.indent or statement is shown
        else statement
        for statement in statements
    ]


def _indent(statement: Statement, document: Document) -> Span:
    line = document.lines[statement.line - 1]
    return Span(statement.line, 0, statement.line, len(line) - len(line.lstrip()) or len(line))


def _read(statements: Sequence[Statement], tab_width: int) -> _Reading:
    widths, depths, misfits = [0], [], []
    expects_block = False
    for index, statement in enumerate(statements):
        width = len(statement.indent.expandtabs(tab_width))
        fits = width > widths[-1] if expects_block else width in widths
        while widths[-1] > width:
            widths.pop()
        if width > widths[-1]:
            widths.append(width)
        depths.append(len(widths))
        if not fits:
            misfits.append(index)
        expects_block = statement.opens_block
    return _Reading(tuple(depths), tuple(misfits))
