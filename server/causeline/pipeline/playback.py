"""Running a program once more, to show what its terminal would show, or each of its steps."""

from collections import deque
from dataclasses import dataclass, replace

from causeline.core import Cancel, Document, RunLevel, Stage, Verdict
from causeline.pipeline.analysis import Analysis
from causeline.pipeline.context import Context
from causeline.sandbox import Ending, Job, Outcome, Recording
from causeline.stages.run.skip_reasons import skip_reason_in

MOST_PICTURES = 1000
_AT_START, _AROUND_CAUSE = 300, 300
# Counting steps is slow, and must not be taken for a program that never ends.
_SLOWER = 3


@dataclass(frozen=True)
class Playback:
    """`document` is the project that `outcome` counts lines in. It opens at the step numbered `start`."""

    document: Document
    outcome: Outcome
    start: int
    is_at_cause: bool
    call: str | None
    is_guessed: bool
    """Causeline made up the input."""


def step_through(
    context: Context,
    cancel: Cancel,
    *,
    cause_line: int | None = None,
    effect_line: int | None = None,
    test: int | None = None,
    is_own_run: bool = False,
) -> Playback | None:
    """Return the steps of that test or of the own run, or else of the run most worth seeing, if any ran."""
    stages = context.settings.stages - {Stage.MODEL, Stage.CAUSE}
    settings = context.settings.model_copy(update={"stages": stages, "trial_seconds": 0})
    analysis = Analysis(replace(context, settings=settings), cancel)
    deque(analysis.conclusions(), maxlen=0)
    if settings.run is RunLevel.NEVER or analysis.parsed.mistakes:
        return None
    if not (job := _job(analysis, test, effect_line, is_own_run)):
        return None
    limits = replace(job.limits, seconds=job.limits.seconds * _SLOWER)
    job = replace(job, limits=limits, echo_prompts=True)  # A terminal shows them, even if a test doesn't.

    def recorded(*windows: tuple[int, int]) -> Outcome:
        return analysis.session.run(job, recording=Recording(windows)).outcome

    outcome = recorded((1, MOST_PICTURES))
    total = outcome.steps.total
    if not outcome.steps.steps or (skip_reason_in(outcome, has_libraries=True) and total == 1):
        return None
    first, last = outcome.steps.visits.get(cause_line or 0, (0, 0))
    # Of a crash, the last pass made the bad value. A wrong answer is easiest to follow from its first.
    cause = last if outcome.crash and outcome.crash.exception != "RecursionError" else first
    if total > MOST_PICTURES:
        outcome = recorded(*_windows(total, cause))
    is_guessed = any(line for line, _ in outcome.seen.typed)
    return Playback(analysis.written, outcome, cause or 1, bool(cause), job.call, is_guessed)


def _job(analysis: Analysis, test: int | None, effect_line: int | None, is_own_run: bool) -> Job | None:
    if not (observed := analysis.observed):
        return None
    if test is not None:
        attempts = observed.results[test : test + 1]
        return next((each.run.job for each in attempts if each.verdict is not Verdict.NOT_RUN), None)
    winners = sorted(analysis.decision().winners, key=lambda each: each.mistake.effect.line != effect_line)
    failures = (observed.failure_of(each) for each in winners if each.run)
    failed = (each.run.job for each in failures if each.is_repeatable and not each.crashes_skipped)
    own = analysis.context.own_run
    given = [replace(analysis.session.job, stdin=own.stdin, arguments=own.arguments)] if own else []
    # The rehearsal that got furthest shows the most.
    widest = sorted(
        observed.runs,
        key=lambda run: (run.outcome.ending is not Ending.FINISHED, -len(run.outcome.seen.lines)),
    )
    return next(iter([*(() if is_own_run else failed), *given, *(run.job for run in widest)]), None)


def _windows(total: int, cause: int) -> list[tuple[int, int]]:
    """Return the stretches of a long run to picture: its start, its end, and that around the cause."""
    at_end = MOST_PICTURES - _AT_START - _AROUND_CAUSE
    middle = min(max(cause - _AROUND_CAUSE // 2, _AT_START + 1), total - at_end - _AROUND_CAUSE + 1)
    return [(1, _AT_START), (middle, middle + _AROUND_CAUSE - 1), (total - at_end + 1, total)]
