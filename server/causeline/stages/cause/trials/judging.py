"""Running a changed program, to see how far the change helps."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from causeline.config.course import Assignment, Comparison, CourseTest
from causeline.config.course.patterns import SlowPatternError
from causeline.sandbox import Ending, Job, Outcome, Watch
from causeline.sandbox.session import Run, Session
from causeline.stages.rules.constructs import adds_forbidden
from causeline.stages.run.course_tests import passes
from causeline.stages.run.failure import ENDLESS, Failure
from causeline.stages.run.observing import Observations

_MOST_JOBS = 350
_MOST_WATCHED = 8
_MOST_REHEARSALS = 3
_STEP_LIMITS = (1_000, 30_000)
_HEADROOM = 4
_LEAST_SECONDS = 0.1
_MEMORY = 128 << 20
_LEAST_OUTPUT = 16 << 10


class Improvement(StrEnum):
    PASSES = "passes"  # every test
    RUNS = "runs"  # to its end, where it crashed or never ended before
    BETTER = "better"  # the failing test passes, and so do all that did
    TRADE = "trade"  # the failing test passes, but another no longer does
    NOTHING = "nothing"


@dataclass(frozen=True)
class TrialResult:
    """`skipped` are the lines that some test ran before the change, and none does after it."""

    verdict: Improvement
    skipped: frozenset[int] = frozenset()


class NoVerdictError(Exception):
    """The jobs or the seconds are used up, or the unchanged program doesn't fail every time."""


@dataclass(frozen=True)
class Check:
    """A test or a guessed input, with limits that suit it, and what the unchanged program did with it."""

    job: Job
    test: CourseTest | None
    before: Outcome

    def accepts(self, outcome: Outcome) -> bool:
        try:
            return passes(self.test, outcome) if self.test else outcome.ending is Ending.FINISHED
        except SlowPatternError:
            raise NoVerdictError from None

    @property
    def has_passed(self) -> bool:
        return self.accepts(self.before)


class Judge:
    """Bounds the jobs as well as the time, so that a program gets the same answer on any fast machine."""

    def __init__(self, session: Session, seconds: float, assignment: Assignment | None = None) -> None:
        self._assignment = assignment
        self._session = session
        self._deadline = time.monotonic() + seconds
        self._jobs_left = _MOST_JOBS

    def checks(self, observed: Observations, failure: Failure) -> list[Check]:
        """The failing one, then those that pass, which are the quickest to refute a change."""
        others: list[tuple[Run, CourseTest | None]]
        if failure.test:
            attempts = sorted(observed.attempts, key=lambda attempt: not attempt.has_passed)
            others = [(each.run, each.test) for each in attempts if each.number != failure.number]
        else:
            finished = [run for run in observed.runs if run.outcome.ending is Ending.FINISHED]
            others = [(run, None) for run in finished[:_MOST_REHEARSALS]]
        cases = [(failure.run, failure.test), *others]
        checks = [self._measured(run.job, test, run.outcome) for run, test in cases[:_MOST_WATCHED]]
        return checks + [Check(run.job, test, run.outcome) for run, test in cases[_MOST_WATCHED:]]

    def result(self, source: str, checks: Sequence[Check], work: frozenset[int] | None) -> TrialResult:
        """`work` are the lines that must run for a crash to count as gone. None if that is not enough."""
        failing, *others = checks
        outcome = self._run(replace(failing.job, source=source))
        is_right = failing.test is not None and failing.accepts(outcome)
        is_running = work is not None and outcome.ending is Ending.FINISHED and work <= outcome.seen.lines
        if not is_right and not is_running:
            return TrialResult(Improvement.NOTHING)
        if self._assignment and adds_forbidden(self._assignment, failing.job.source, source):
            return TrialResult(Improvement.NOTHING)
        lines = outcome.seen.lines
        for check in (each for each in others if is_right or each.has_passed):
            outcome = self._run(replace(check.job, source=source))
            if not check.accepts(outcome):
                if is_running and not check.has_passed:
                    return TrialResult(Improvement.RUNS)
                if not is_right:
                    return TrialResult(Improvement.NOTHING)
                return TrialResult(Improvement.TRADE if check.has_passed else Improvement.BETTER)
            lines |= outcome.seen.lines
        skipped = frozenset().union(*(check.before.seen.lines for check in checks)) - lines
        return TrialResult(
            Improvement.PASSES if is_right else Improvement.RUNS, skipped if lines else frozenset()
        )

    def keep_time(self) -> float:
        """The seconds that are left. Raises NoVerdictError once the budget is spent."""
        seconds_left = self._deadline - time.monotonic()
        if self._jobs_left <= 0 or seconds_left <= 0:
            raise NoVerdictError
        return seconds_left

    def _measured(self, job: Job, test: CourseTest | None, before: Outcome) -> Check:
        """Many changes make a loop endless. They are stopped soon after the unchanged program would end."""
        watch, is_endless = job.watch or Watch(), before.ending in ENDLESS
        for steps in _STEP_LIMITS:
            started = time.monotonic()
            limits = replace(job.limits, seconds=_LEAST_SECONDS) if is_endless else job.limits
            again = self._run(replace(job, watch=replace(watch, steps=steps), limits=limits))
            if is_endless or again.ending not in ENDLESS:
                break
        seconds = _LEAST_SECONDS if is_endless else _HEADROOM * (time.monotonic() - started)
        expected = len((test.stdout or "").encode()) if test else 0
        if test and not is_endless and test.comparison is not Comparison.EXACT:
            expected = max(expected, len(before.stdout.encode()))  # A right answer may be far longer.
        limits = replace(
            job.limits,
            seconds=min(max(seconds, _LEAST_SECONDS), job.limits.seconds),
            memory=min(_MEMORY, job.limits.memory),
            output=max(_LEAST_OUTPUT, _HEADROOM * expected),
        )
        tight = replace(job, watch=replace(watch, steps=_HEADROOM * steps), limits=limits)
        if again.ending in ENDLESS and not is_endless:
            tight = replace(job, limits=replace(job.limits, output=limits.output))  # too long to be watched
        check = Check(tight, test, replace(before, seen=again.seen))
        if check.accepts(again) and not check.has_passed:
            raise NoVerdictError
        return check

    def _run(self, job: Job) -> Outcome:
        seconds_left = self.keep_time()
        self._jobs_left -= 1
        limits = replace(job.limits, wall_seconds=min(job.limits.patience, seconds_left + _LEAST_SECONDS))
        outcome = self._session.run(job, limits=limits).outcome
        if outcome.ending is Ending.OUT_OF_TIME:
            self.keep_time()  # It may be our time that ran out, which says nothing of the change.
        return outcome
