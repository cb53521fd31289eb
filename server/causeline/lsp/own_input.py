"""Running a program on an input that the student typed, as if it were an assignment's only test."""

from dataclasses import dataclass, replace

from causeline import Cancel, Diagnosis, RunLevel, RunStatus
from causeline.config.course import Assignment
from causeline.explain import render
from causeline.pipeline import conclusions
from causeline.pipeline.analysis import Analysis
from causeline.pipeline.context import Context
from causeline.sandbox import Ending
from causeline.stages.run.failure import OwnInput

_MOST_OUTPUT = 10_000


@dataclass(frozen=True)
class Tried:
    """The result of a run on the student's input. `output` is None if the program wasn't run."""

    diagnosis: Diagnosis
    output: str | None = None
    is_output_cut: bool = False
    has_finished: bool = False


def try_input(typed: str, context: Context, cancel: Cancel) -> Tried:
    """Return the diagnosis and the output of a run on the `typed` input. Raises CancelledError."""
    if context.problem or context.settings.run is RunLevel.NEVER:
        return Tried(_diagnose(context, cancel))

    # The last line counts without an Enter too, and an empty box is one empty line.
    stdin = typed if typed.endswith("\n") else f"{typed}\n"
    test = OwnInput(stdin=stdin, code="")
    assignment = Assignment(name="", files=("*",), prelude=context.prelude, test=(test,))
    context = replace(context, assignment=assignment)
    diagnosis = _diagnose(context, cancel)
    statuses = (RunStatus.RAN, RunStatus.NOT_WRITTEN, RunStatus.STOPPED_BY_GUARD)
    if diagnosis.label.is_compile_error or not diagnosis.run or diagnosis.run.status not in statuses:
        return Tried(diagnosis)

    # A diagnosis holds no output, so the program runs once more, within the same limits.
    analysis = Analysis(context, cancel)
    analysis.parse()
    outcome = analysis.session.run(stdin=stdin).outcome
    output = outcome.stdout[:_MOST_OUTPUT]
    return Tried(diagnosis, output, output != outcome.stdout, outcome.ending is Ending.FINISHED)


def _diagnose(context: Context, cancel: Cancel) -> Diagnosis:
    *_, last = conclusions(context, cancel)
    return render(last, context.voice)
