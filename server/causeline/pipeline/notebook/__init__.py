"""Notebooks, for stages that know only plain Python.

`program` turns the cells into one plain program in which every line keeps its number, and `findings` puts the
pipeline's answer back in terms of what the student wrote.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from causeline.config.settings import Settings
from causeline.core.cancel import Cancel
from causeline.core.diagnosis import Diagnosis, Finding, RunStatus, RunSummary, Stage
from causeline.core.document import Document
from causeline.core.mistake import Note
from causeline.explain import say
from causeline.explain.voice import Language, Voice
from causeline.pipeline.analysis import Analysis
from causeline.pipeline.context import load_context
from causeline.pipeline.evidence import Evidence
from causeline.pipeline.notebook.findings import as_written, in_cells, moved
from causeline.pipeline.notebook.joining import JoinedCells, join_cells, with_values_shown
from causeline.pipeline.notebook.magics import STOP_PREFIX
from causeline.stages.rules.constructs import FORBIDDEN, REQUIRED
from causeline.stages.syntax import MOST_MISTAKES


def notebook_diagnoses(notebook: Document, settings: Settings, cancel: Cancel | None) -> Iterator[Diagnosis]:
    """Raises CancelledError."""
    context = load_context(notebook, settings)
    settings = context.settings
    program = join_cells(notebook, context.compiler())
    errors = _syntax_errors(program, notebook, context.voice) if Stage.SYNTAX in settings.stages else []
    if errors:
        # The model would judge a program with cells missing.
        settings = settings.model_copy(update={"stages": settings.stages - {Stage.MODEL}})

    diagnoses = Analysis(program.document, settings, cancel).diagnoses()
    first = next(diagnoses)
    shown = with_values_shown(program, first.findings)
    if shown.document == program.document:
        diagnoses = chain([first], diagnoses)
    else:
        diagnoses = Analysis(shown.document, settings, cancel).diagnoses()

    for diagnosis in diagnoses:
        kept = (each for each in diagnosis.findings if _stands(each, shown.document, notebook, bool(errors)))
        written = (as_written(finding, shown.document, notebook) for finding in kept)
        findings = (*errors, *(in_cells(finding, notebook, settings.language) for finding in written))
        run = diagnosis.run and _run_summary(diagnosis.run, program, notebook, settings.language)
        answer = replace(diagnosis, findings=findings, run=run)
        kinds = tuple(dict.fromkeys((*(error.label for error in errors), *answer.kinds)))
        yield replace(answer, label=errors[0].label, probability=1.0, kinds=kinds) if errors else answer


def _stands(finding: Finding, read: Document, notebook: Document, has_unread_cells: bool) -> bool:
    """What is required may be in an unread cell, and what is forbidden may be a stand-in of ours."""
    if finding.rule == FORBIDDEN:
        return read.text_at(finding.effect).rstrip(",") in notebook.lines[finding.effect.line - 1]
    return not (finding.rule == REQUIRED and has_unread_cells)


def _syntax_errors(program: JoinedCells, notebook: Document, voice: Voice) -> list[Finding]:
    """Each is worded for its cell alone, so even Python's own words count lines from the cell's top."""
    errors: list[Finding] = []
    for cell, parsed in program.cells.items():
        if parsed.mistakes:
            alone = Document("\n".join(program.translated.lines[cell.rows]))
            for finding in Evidence(alone, voice, syntax_errors=list(parsed.mistakes)).diagnosis().findings:
                errors.append(as_written(moved(finding, cell.in_document), program.translated, notebook))
    return errors[:MOST_MISTAKES]


def _run_summary(run: RunSummary, program: JoinedCells, notebook: Document, language: Language) -> RunSummary:
    """Says what a stand-in stood for, if one ended the run."""
    number = run.subject.removeprefix(STOP_PREFIX)
    if number == run.subject or not number.isdecimal() or not (cell := notebook.cell_at(int(number))):
        return run
    if int(number) >= cell.first_line:
        key, subject = "jupyter-only", notebook.text_at(notebook.line_span(int(number)))
    elif program.cells[cell].mistakes:
        key, subject = "unreadable-cell", ""
    else:
        key, subject = "jupyter-only", program.needs.get(cell, "")
    words = say(Note(f"notebook.{key}", {"cell": cell.number, "subject": subject}), language)
    return replace(run, status=RunStatus.STOPPED_BY_GUARD, subject=subject, words=words)
