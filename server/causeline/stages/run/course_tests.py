"""Running an assignment's tests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from causeline.config.course import CourseTest
from causeline.config.course.comparison import Comparison, Mismatch, first_mismatch
from causeline.config.course.patterns import is_found
from causeline.core.mistake import Certainty
from causeline.sandbox import Ending, Job, Outcome, Watch
from causeline.sandbox.session import Run, Session
from causeline.stages.run.failure import ENDLESS, Failure


@dataclass(frozen=True)
class Attempt:
    number: int
    test: CourseTest
    run: Run

    @property
    def has_passed(self) -> bool:
        return passes(self.test, self.run.outcome)


def passes(test: CourseTest, outcome: Outcome) -> bool:
    """`outcome` comes from `run_test`. Raises SlowPatternError if the test's pattern can't be judged."""
    is_value_right = test.returns is None or bool(outcome.returned_matches)
    return outcome.ending is Ending.FINISHED and is_value_right and _is_output_right(test, outcome)


def _is_output_right(test: CourseTest, outcome: Outcome) -> bool:
    if test.stdout is not None and test.comparison is Comparison.REGEX:
        return is_found(test.stdout, outcome.stdout)
    return mismatch_in(test, outcome) is None


def mismatch_in(test: CourseTest, outcome: Outcome) -> Mismatch | None:
    """Where the output first goes wrong. None also for a pattern, which fails as a whole."""
    if test.stdout is None or test.comparison is Comparison.REGEX:
        return None
    return first_mismatch(test.stdout, outcome.stdout, test.comparison, test.margin)


def run_test(session: Session, test: CourseTest, like: Job | None = None, /, **changes: object) -> Run:
    limits = (like or session.job).limits
    return session.run(
        like,
        stdin=test.stdin,
        call=test.call,
        returns=test.returns,
        tolerance=test.margin,
        code=test.code,
        **{"limits": replace(limits, seconds=test.time_limit or limits.seconds), **changes},
    )


def run_tests(session: Session, tests: Sequence[CourseTest]) -> list[Attempt]:
    """Stops at an endless run or a guard, where the other tests would only wait or be stopped too."""
    attempts = []
    for number, test in enumerate(tests, 1):
        attempts.append(Attempt(number, test, run_test(session, test)))
        if attempts[-1].run.outcome.ending in (*ENDLESS, Ending.BLOCKED):
            break
    return attempts


def failures_in(attempts: Sequence[Attempt]) -> list[Failure]:
    """Crashes and endless runs in test order. A wrong answer beside them is most often their echo."""
    stopped = [each for each in attempts if each.run.outcome.ending in (*ENDLESS, Ending.CRASHED)]
    wrong = [each for each in attempts if each.run.outcome.ending is Ending.FINISHED and not each.has_passed]
    is_general = _all_crash_alike(attempts)
    return [
        Failure(each.run, Certainty.PROVEN, each.test, each.number, is_general)
        for each in stopped or wrong[:1]
    ]


def _all_crash_alike(attempts: Sequence[Attempt]) -> bool:
    """A single test can't show it, except by a name that is missing."""
    crashes = [each.run.outcome.crash for each in attempts]
    kinds = {crash and (crash.exception, *(frame.line for frame in crash.frames[-1:])) for crash in crashes}
    if len(kinds) != 1 or not crashes[0]:
        return False
    return len(crashes) > 1 or crashes[0].exception == "NameError"


def watched(session: Session, failure: Failure) -> Failure:
    """A wrong answer again, with the lines that gave it. Tests run unwatched first, which is faster."""
    if failure.run.outcome.ending is not Ending.FINISHED:
        return failure
    again = session.run(failure.run.job, watch=Watch())
    outcome = replace(failure.run.outcome, seen=again.outcome.seen)
    return replace(failure, run=replace(failure.run, outcome=outcome))
