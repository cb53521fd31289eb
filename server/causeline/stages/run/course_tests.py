"""Running an assignment's tests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from causeline.config.course import CourseTest
from causeline.config.course.comparison import Comparison, Mismatch, first_mismatch, is_found
from causeline.core import Certainty
from causeline.sandbox import Ending, Job, Outcome, Run, Session, Watch
from causeline.stages.run.classics.answers import ClassicCheck
from causeline.stages.run.failure import ENDLESS, Failure


@dataclass(frozen=True)
class Attempt:
    number: int
    test: CourseTest
    run: Run

    @cached_property
    def has_passed(self) -> bool:
        return passes(self.test, self.run.outcome)


def passes(test: CourseTest, outcome: Outcome) -> bool:
    """Whether an outcome of `run_test` passes. Raises SlowPatternError if a pattern can't be judged."""
    if isinstance(test, ClassicCheck):
        return test.accepts(outcome)
    is_value_right = test.returns is None or bool(outcome.returned_matches)
    return outcome.ending is Ending.FINISHED and is_value_right and _is_output_right(test, outcome)


def _is_output_right(test: CourseTest, outcome: Outcome) -> bool:
    if test.stdout is not None and test.comparison is Comparison.REGEX:
        return is_found(test.stdout, outcome.stdout)
    return mismatch_in(test, outcome) is None


def mismatch_in(test: CourseTest, outcome: Outcome) -> Mismatch | None:
    """Return where the output first goes wrong. A pattern fails as a whole, so it gives None."""
    if test.stdout is None or test.comparison is Comparison.REGEX:
        return None
    return first_mismatch(test.stdout, outcome.stdout, test.comparison, test.margin)


def job_for(test: CourseTest, like: Job) -> Job:
    """Return the job that runs the program of `like` on this test."""
    return replace(
        like,
        stdin=test.stdin,
        call=test.call,
        returns=test.returns,
        tolerance=test.margin,
        code=test.code,
        limits=replace(like.limits, seconds=test.time_limit or like.limits.seconds),
    )


def run_test(session: Session, test: CourseTest, like: Job | None = None, /, **changes: object) -> Run:
    return session.run(job_for(test, like or session.job), **changes)


def run_tests(session: Session, tests: Sequence[CourseTest]) -> list[Attempt]:
    """Run the tests, up to one that never ends or that a guard stops, as the rest would do the same."""
    attempts = []
    for number, test in enumerate(tests, 1):
        attempts.append(Attempt(number, test, run_test(session, test)))
        if attempts[-1].run.outcome.ending in (*ENDLESS, Ending.BLOCKED):
            break
    return attempts


def failures_in(attempts: Sequence[Attempt]) -> list[Failure]:
    """Return the tests that crashed, never ended or gave a wrong answer, in order."""
    is_general = _all_crash_alike(attempts)
    return [
        Failure(each.run, Certainty.PROVEN, each.test, each.number, is_general)
        for each in attempts
        if each.run.outcome.ending in (*ENDLESS, Ending.CRASHED, Ending.FINISHED) and not each.has_passed
    ]


def _all_crash_alike(attempts: Sequence[Attempt]) -> bool:
    """Whether every test crashes alike on one line. A single test shows that only by a NameError."""
    crashes = [each.run.outcome.crash for each in attempts]
    kinds = {crash and (crash.exception, *(frame.line for frame in crash.frames[-1:])) for crash in crashes}
    if len(kinds) != 1 or not crashes[0]:
        return False
    return len(crashes) > 1 or crashes[0].exception == "NameError"


def watched(session: Session, failure: Failure) -> Failure:
    """Run a wrong answer again, to learn which lines gave it. Tests first run unwatched, which is faster."""
    again = session.run(failure.run.job, watch=Watch())
    outcome = replace(failure.run.outcome, seen=again.outcome.seen)
    return replace(failure, run=replace(failure.run, outcome=outcome))
