"""Running a program on an input that the student typed, as if it were an assignment's only test."""

from dataclasses import dataclass, replace

from causeline import Cancel, Diagnosis, Document, RunLevel, RunStatus, Settings, diagnose
from causeline.config.course import Assignment
from causeline.pipeline.context import load_context
from causeline.sandbox import Ending
from causeline.stages.run.failure import OwnInput
from causeline.stages.syntax import parse

_MOST_OUTPUT = 10_000


@dataclass(frozen=True)
class Tried:
    """`output` is None if the program wasn't run."""

    diagnosis: Diagnosis
    output: str | None = None
    is_output_cut: bool = False
    has_finished: bool = False


def try_input(typed: str, document: Document, settings: Settings, cancel: Cancel) -> Tried:
    """Raises CancelledError."""
    usual = load_context(document, settings)
    if usual.problem or usual.settings.run is RunLevel.NEVER:
        return Tried(diagnose(document, settings, cancel))

    # The last line counts without an Enter too, and an empty box is one empty line.
    stdin = typed if typed.endswith("\n") else f"{typed}\n"
    test = OwnInput(stdin=stdin, code="")
    assignment = Assignment(name="", files=("*",), prelude=usual.prelude, test=(test,))
    own = settings.model_copy(update={"assignment": assignment, "course_file": usual.course_file})
    diagnosis = diagnose(document, own, cancel)
    statuses = (RunStatus.RAN, RunStatus.NOT_WRITTEN, RunStatus.STOPPED_BY_GUARD)
    if diagnosis.label.is_compile_error or not diagnosis.run or diagnosis.run.status not in statuses:
        return Tried(diagnosis)

    # A diagnosis holds no output, so the program runs once more, within the same limits.
    session = replace(usual, assignment=assignment).session(document.source, _libraries(document), cancel)
    outcome = session.run(stdin=stdin).outcome
    output = outcome.stdout[:_MOST_OUTPUT]
    return Tried(diagnosis, output, output != outcome.stdout, outcome.ending is Ending.FINISHED)


def _libraries(document: Document) -> frozenset[str]:
    return parse(document).program.external.libraries
