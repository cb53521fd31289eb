"""A test with its run, and whether that passes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from pydantic import ConfigDict

from causeline.config.course import CourseTest
from causeline.config.course.comparison import Comparison, Mismatch, first_mismatch, is_found
from causeline.core import Verdict
from causeline.sandbox import Ending, Job, Outcome, Phase, Run, Suite
from causeline.stages.run.classics.answers import ClassicCheck


class FoundTest(CourseTest):
    """A test that Causeline found or made, which no course file spells out."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    suite: Suite | None = None
    line: int = 0
    """Where it is written in the project, or 0."""
    prompts: bool | None = None
    silent_lines: tuple[int, ...] = ()
    """The lines whose `print` is a prompt, which doesn't count as output."""
    is_own: bool = False
    """It is the student's own, and not the course's."""
    example: str = ""
    """If the student stated it as an example, that one's key."""

    def _check_form(self) -> Self:
        return self


def suite_of(test: CourseTest | None) -> Suite | None:
    return test.suite if isinstance(test, FoundTest) else None


def example_of(test: CourseTest | None) -> str:
    return test.example if isinstance(test, FoundTest) else ""


@dataclass(frozen=True)
class Attempt:
    number: int
    test: CourseTest
    run: Run
    left_out: Verdict | None = None
    """Why the run says nothing of the test, if it doesn't."""

    @cached_property
    def has_passed(self) -> bool:
        return not self.left_out and passes(self.test, self.run.outcome)

    @property
    def verdict(self) -> Verdict:
        if self.left_out or self.run.outcome.ending in (Ending.BLOCKED, Ending.LOST):
            return self.left_out or Verdict.NOT_RUN
        return Verdict.PASSED if self.has_passed else Verdict.FAILED


def passes(test: CourseTest, outcome: Outcome) -> bool:
    """Whether an outcome of `run_test` passes. Raises SlowPatternError if a pattern can't be judged."""
    if isinstance(test, ClassicCheck):
        return test.accepts(outcome)
    is_value_right = test.returns is None or bool(outcome.returned_matches)
    has_ended_well = has_raised(test, outcome) if test.raises else outcome.ending is Ending.FINISHED
    return has_ended_well and not outcome.failed_check and is_value_right and _is_output_right(test, outcome)


def has_raised(test: CourseTest, outcome: Outcome) -> bool:
    """Whether the run raised the exception that the test expects, in the part that the test is about."""
    if not (crash := outcome.crash):
        return test.raises == "SystemExit" and outcome.has_exited
    phase = Phase.TEST if test.call or test.code else Phase.PROGRAM
    return crash.phase is phase and test.raises in (crash.exception, *crash.bases)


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
    prompts = test.prompts if isinstance(test, FoundTest) else None
    return replace(
        like,
        stdin=test.stdin,
        arguments=test.arguments,
        call=test.call,
        returns=test.returns,
        tolerance=test.margin,
        code=test.code,
        imported=bool(test.imported and (test.call or test.code)),
        only_call=bool(example_of(test) and test.call),
        suite=suite_of(test),
        echo_prompts=like.echo_prompts if prompts is None else prompts,
        silent_lines=test.silent_lines if isinstance(test, FoundTest) else (),
        limits=replace(like.limits, seconds=test.time_limit or like.limits.seconds),
    )
