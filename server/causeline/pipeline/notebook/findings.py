"""From findings in the plain program back to findings in what the student wrote."""

from collections.abc import Callable
from dataclasses import replace
from os.path import commonprefix

from causeline.core.diagnosis import Finding, Step
from causeline.core.document import Document, Span
from causeline.core.mistake import Edit
from causeline.core.words import Words
from causeline.explain.cells import lines_named_in, reworded
from causeline.explain.voice import Language


def moved(finding: Finding, move: Callable[[Span], Span]) -> Finding:
    return replace(
        finding,
        cause=move(finding.cause),
        effect=move(finding.effect),
        calls=tuple(map(move, finding.calls)),
        steps=tuple(Step(move(step.place), step.words) for step in finding.steps),
        edits=tuple(Edit(move(edit.span), edit.text) for edit in finding.edits),
    )


def as_written(finding: Finding, read: Document, notebook: Document) -> Finding:
    """`read` is the text that was analysed. An edit is offered only if it fits the student's own."""
    placed = moved(finding, lambda span: _written_span(read.clamp(span), read, notebook))
    edits_fit = all(
        read.text_at(read.clamp(old.span)) == notebook.text_at(new.span)
        for old, new in zip(finding.edits, placed.edits, strict=True)
    )
    return placed if edits_fit else replace(placed, edits=())


def in_cells(finding: Finding, notebook: Document, language: Language) -> Finding:
    """Its sentences count lines within a cell, and name the cells if there is more than one."""
    told = finding.explanation
    places = (finding.cause, finding.effect, *(step.place for step in finding.steps))
    lines = [place.line for place in places]
    lines += [line for words in (told.headline, *told.details) for line in lines_named_in(words)]
    is_spread = len(set(map(notebook.cell_at, lines))) > 1

    def reword(words: Words) -> Words:
        return reworded(words, notebook, language, with_cells=is_spread)

    explanation = replace(
        told,
        headline=reword(told.headline),
        story=tuple(map(reword, told.story)),
        next_step=reword(told.next_step) if told.next_step else None,
    )
    steps = tuple(Step(step.place, reword(step.words)) for step in finding.steps)
    return replace(finding, explanation=explanation, steps=steps)


def _written_span(span: Span, read: Document, notebook: Document) -> Span:
    cell = notebook.cell_at(span.line)
    if cell and span.line < cell.first_line:
        return notebook.line_span(cell.first_line)
    start, _ = _written_columns(span.line, span.column, read, notebook)
    _, end = _written_columns(span.end_line, span.end_column, read, notebook)
    return notebook.clamp(Span(span.line, start, span.end_line, end))


def _written_columns(line: int, column: int, read: Document, notebook: Document) -> tuple[int, int]:
    """Where a span that starts at the column starts, and where one that ends there ends.

    The lines differ in their middle at most, and a span that reaches into that takes in all of it.
    """
    ours, theirs = read.lines[line - 1], notebook.lines[line - 1]
    tail = len(commonprefix([ours[::-1], theirs[::-1]]))  # noqa: RUF071 - these are no paths.
    head = len(commonprefix([ours[: len(ours) - tail], theirs[: len(theirs) - tail]]))  # noqa: RUF071
    shifted = column + len(theirs) - len(ours)
    start = shifted if column >= len(ours) - tail else min(column, head)
    return start, column if column <= head else max(shifted, len(theirs) - tail)
