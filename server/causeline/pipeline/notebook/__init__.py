"""The analysis of a notebook, as the one plain program that its cells make.

`joining` makes that program, in which every line keeps its number. The places of its mistakes are then moved
back into what the student wrote.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from os.path import commonprefix

from causeline.core import Cancel, Conclusion, Document, Edit, Label, Mistake, Note, RunStatus, Span, Stage
from causeline.pipeline.analysis import Analysis
from causeline.pipeline.context import Context
from causeline.pipeline.notebook.joining import JoinedCells, join_cells, with_values_shown
from causeline.pipeline.notebook.kernel_slips import is_about_file, told_for_jupyter, uses_of_file
from causeline.pipeline.notebook.magics import STOP_PREFIX
from causeline.stages.rules.constructs import FORBIDDEN, REQUIRED
from causeline.stages.syntax import MOST_MISTAKES


def notebook_conclusions(context: Context, cancel: Cancel | None) -> Iterator[Conclusion]:
    """Yield ever better conclusions about a notebook. Raises CancelledError."""
    notebook, settings = context.document, context.settings
    joined = join_cells(notebook, context.compiler())
    errors = list(syntax_errors(joined, notebook))[:MOST_MISTAKES] if Stage.SYNTAX in settings.stages else []
    if errors:
        # The model would judge a program with cells missing.
        settings = settings.model_copy(update={"stages": settings.stages - {Stage.MODEL}})

    def conclusions_on(program: Document) -> Iterator[Conclusion]:
        return Analysis(replace(context, document=program, settings=settings), cancel).conclusions()

    conclusions = conclusions_on(joined.document)
    first = next(conclusions)
    read = with_values_shown(joined, first.mistakes)
    has_name_rule = Stage.RULES in settings.stages and "undefined-name" not in settings.rules_off
    file_uses = list(uses_of_file(read)) if has_name_rule and not settings.exam else []
    for conclusion in chain([first], conclusions) if read == joined.document else conclusions_on(read):
        kept = [each for each in conclusion.mistakes if _stands(each, read, notebook, bool(errors))]
        diagnosis = conclusion.diagnosis
        if file_uses and not any(map(is_about_file, kept)):
            if diagnosis.label.is_error:
                kept += file_uses
            else:
                kept, diagnosis = (
                    [*file_uses, *kept],
                    diagnosis.with_label(Label.NAME_ERROR, is_proven=False),
                )
            diagnosis = replace(diagnosis, kinds=tuple(dict.fromkeys((*diagnosis.kinds, Label.NAME_ERROR))))
        written = (*errors, *(as_written(each, read, notebook) for each in kept))
        mistakes = tuple(told_for_jupyter(each, notebook) for each in written)
        if errors:
            kinds = tuple(dict.fromkeys((*(error.label for error in errors), *diagnosis.kinds)))
            diagnosis = replace(diagnosis.with_label(errors[0].label, is_proven=True), kinds=kinds)
        project = conclusion.project and _as_project(notebook, conclusion.project)
        conclusion = replace(
            conclusion, document=notebook, diagnosis=diagnosis, mistakes=mistakes, project=project
        )
        yield _with_stop_explained(conclusion, joined)


def _as_project(notebook: Document, project: Document) -> Document:
    others = project.lines[project.parts[0].last_line :]
    return replace(notebook, text="\n".join((*notebook.lines, *others)), parts=project.parts)


def _stands(mistake: Mistake, read: Document, notebook: Document, has_unread_cells: bool) -> bool:
    """Whether a mistake holds: a required construct may be in an unread cell, a forbidden one in our code."""
    if mistake.rule == FORBIDDEN:
        return read.text_at(mistake.effect).rstrip(",") in notebook.lines[mistake.effect.line - 1]
    return not (mistake.rule == REQUIRED and has_unread_cells)


def syntax_errors(joined: JoinedCells, notebook: Document) -> Iterator[Mistake]:
    """Yield the cells' syntax errors, moved from each cell's own lines to the notebook's."""
    for cell, parsed in joined.cells.items():
        alone = Document("\n".join(joined.translated.lines[cell.rows]))
        for mistake in parsed.mistakes:
            moved = mistake.moved(alone.clamp).shifted(cell.first_line - 1)
            yield as_written(moved, joined.translated, notebook)


def _with_stop_explained(conclusion: Conclusion, joined: JoinedCells) -> Conclusion:
    """If the run ended at one of our stops, say which magic or cell the stop stands for."""
    notebook, run = conclusion.document, conclusion.diagnosis.run
    number = run.subject.removeprefix(STOP_PREFIX) if run and run.subject.startswith(STOP_PREFIX) else ""
    if not run or not number.isdecimal() or not (cell := notebook.cell_at(int(number))):
        return conclusion
    if int(number) >= cell.first_line:
        key, subject = "jupyter-only", notebook.text_at(notebook.line_span(int(number)))
    elif joined.cells[cell].mistakes:
        key, subject = "unreadable-cell", ""
    else:
        key, subject = "jupyter-only", joined.needs.get(cell, "")
    run = replace(run, status=RunStatus.STOPPED_BY_GUARD, subject=subject)
    note = Note(f"notebook.{key}", {"cell": cell.number, "subject": subject})
    return replace(conclusion, diagnosis=replace(conclusion.diagnosis, run=run), run_note=note)


def as_written(mistake: Mistake, read: Document, notebook: Document) -> Mistake:
    """Move a mistake from the text that was `read` into the notebook. Its edits stay only if they fit."""

    def written(span: Span) -> Span:
        return span if span.line > len(read.lines) else _written_span(read.clamp(span), read, notebook)

    edits = tuple(Edit(written(edit.span), edit.text) for edit in mistake.edits)
    fit = all(read.text_at(read.clamp(e.span)) == notebook.text_at(written(e.span)) for e in mistake.edits)
    return replace(mistake.moved(written), edits=edits if fit else ())


def _written_span(span: Span, read: Document, notebook: Document) -> Span:
    cell = notebook.cell_at(span.line)
    if cell and span.line < cell.first_line:
        return notebook.line_span(cell.first_line)
    start, _ = _written_columns(span.line, span.column, read, notebook)
    _, end = _written_columns(span.end_line, span.end_column, read, notebook)
    return notebook.clamp(Span(span.line, start, span.end_line, end))


def _written_columns(line: int, column: int, read: Document, notebook: Document) -> tuple[int, int]:
    """Return a column's place in the student's line, as the start of a span and as the end of one.

    The lines differ in their middle at most, and a span that reaches into that takes in all of it.
    """
    ours, theirs = read.lines[line - 1], notebook.lines[line - 1]
    tail = len(commonprefix([ours[::-1], theirs[::-1]]))  # noqa: RUF071 - these are no paths.
    head = len(commonprefix([ours[: len(ours) - tail], theirs[: len(theirs) - tail]]))  # noqa: RUF071
    shifted = column + len(theirs) - len(ours)
    start = shifted if column >= len(ours) - tail else min(column, head)
    return start, column if column <= head else max(shifted, len(theirs) - tail)
