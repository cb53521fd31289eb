"""Explaining a crash that the student has really met."""

from dataclasses import replace

from causeline.core import Cancel, Conclusion, Diagnosis, RunLevel, Stage
from causeline.explain import render
from causeline.pipeline import conclusions
from causeline.pipeline.analysis import Analysis
from causeline.pipeline.context import Context
from causeline.sandbox.real_run import OwnRun
from causeline.stages.run.own_runs import with_typed_text


def explain_crash(context: Context, run: OwnRun, cancel: Cancel | None = None) -> Diagnosis:
    """Return a diagnosis of that crash alone. At the level `never`, nothing is run again."""
    settings = context.settings.model_copy(update={"stages": context.settings.stages - {Stage.MODEL}})
    *_, last = conclusions(replace(context, settings=settings, own_run=run, is_sole=True), cancel)
    return render(_only_the_crash(last), context.voice)


def _only_the_crash(conclusion: Conclusion) -> Conclusion:
    unreadable = [each for each in conclusion.mistakes if each.label.is_compile_error]
    return conclusion.with_mistakes(
        unreadable or [each for each in conclusion.mistakes if each.exception][:1]
    )


def with_input(run: OwnRun, context: Context, cancel: Cancel) -> OwnRun:
    """Return a terminal's run with what was typed, as far as a replay can tell. Raises CancelledError."""
    analysis = Analysis(context, cancel)
    analysis.parse()
    if context.problem or context.settings.run is RunLevel.NEVER or analysis.parsed.mistakes:
        return replace(run, screen=None)
    return with_typed_text(analysis.session, run)
