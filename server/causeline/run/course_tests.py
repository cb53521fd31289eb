"""Running an assignment's tests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from causeline.course import CourseTest
from causeline.mistake import Certainty
from causeline.run.failure import ENDLESS, Failure
from causeline.run.guarded import Ending, Job, Outcome, Watch
from causeline.run.session import Run, Session


@dataclass(frozen=True)
class Attempt:
    number: int
    test: CourseTest
    run: Run

    @property
    def has_passed(self) -> bool:
        return passes(self.test, self.run.outcome)


def output_lines(text: str) -> list[str]:
    """Output as it is compared: without white space at line ends, or blank lines at the end."""
    return [line.rstrip() for line in text.rstrip().split("\n")] if text.strip() else []


def passes(test: CourseTest, outcome: Outcome) -> bool:
    is_output_right = test.stdout is None or output_lines(outcome.stdout) == output_lines(test.stdout)
    is_value_right = test.returns is None or bool(outcome.returned_matches)
    return outcome.ending is Ending.FINISHED and is_output_right and is_value_right


def run_test(session: Session, test: CourseTest, like: Job | None = None, /, **changes: object) -> Run:
    return session.run(
        like, stdin=test.stdin, call=test.call, returns=test.returns, code=test.code, **changes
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
    return [Failure(each.run, Certainty.PROVEN, each.test, each.number) for each in stopped or wrong[:1]]


def watched(session: Session, failure: Failure) -> Failure:
    """A wrong answer again, with the lines that gave it. Tests run unwatched first, which is faster."""
    if failure.run.outcome.ending is not Ending.FINISHED:
        return failure
    again = session.run(failure.run.job, watch=Watch())
    outcome = replace(failure.run.outcome, seen=again.outcome.seen)
    return replace(failure, run=replace(failure.run, outcome=outcome))
