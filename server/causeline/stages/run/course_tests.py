"""Running tests, a course's or the student's own."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf

from causeline.config.course import CourseTest
from causeline.core import Certainty, Verdict
from causeline.sandbox import Ending, Job, Outcome, Run, Session, Watch
from causeline.stages.run.attempt import Attempt, FoundTest, example_of, has_raised, job_for, suite_of
from causeline.stages.run.failure import ENDLESS, Failure
from causeline.stages.run.suites import MOST_STOPPED, run_suite

_UNREPEATABLE = re.compile(r"^\s*(?:import|from) (?:random|time|datetime|secrets|uuid)\b", re.MULTILINE)


def run_test(session: Session, test: CourseTest, like: Job | None = None, /, **changes: object) -> Run:
    return session.run(job_for(test, like or session.job), **changes)


def run_tests(session: Session, tests: Sequence[CourseTest], *, gives_up: bool = True) -> list[Attempt]:
    """Return an attempt for each test, and for each one in a file of tests.

    It `gives_up` after a few that never end or that a guard stops. The rest are then left out.
    """
    attempts: list[Attempt] = []
    for test in tests:
        stopped = sum(each.run.outcome.ending in (*ENDLESS, Ending.BLOCKED) for each in attempts)
        if gives_up and stopped >= MOST_STOPPED:
            attempts.append(Attempt(0, test, Run(session.job, Outcome(Ending.LOST)), Verdict.NOT_RUN))
        elif isinstance(test, FoundTest) and test.suite:
            attempts += run_suite(session, test)
        else:
            attempts.append(Attempt(0, test, run_test(session, test)))
    return [replace(each, number=number) for number, each in enumerate(attempts, 1)]


def failures_in(attempts: Sequence[Attempt]) -> list[Failure]:
    """Return the tests that crashed, never ended or gave a wrong answer."""
    is_general = _all_crash_alike(attempts)
    failed = [each for each in attempts if each.verdict is Verdict.FAILED]
    # In a file of tests, the one that uses the least code is the easiest to follow.
    if all(suite_of(each.test) for each in failed):
        failed.sort(key=lambda each: len(each.run.outcome.seen.lines) or inf)
    failed.sort(key=lambda each: not example_of(each.test))  # What the student asked about comes first.
    return [
        Failure(_as_judged(each), _certainty(each), each.test, each.number, is_general) for each in failed
    ]


def _as_judged(attempt: Attempt) -> Run:
    """An exception that the test expects is no crash: the test has failed for what was printed."""
    run = attempt.run
    if not has_raised(attempt.test, run.outcome):
        return run
    return replace(run, outcome=replace(run.outcome, ending=Ending.FINISHED, crash=None, frames=()))


def _certainty(attempt: Attempt) -> Certainty:
    test, outcome, suite = attempt.test, attempt.run.outcome, suite_of(attempt.test)
    if not isinstance(test, FoundTest) or not test.is_own:
        return Certainty.PROVEN
    # An example in a docstring may be a mere sketch, unless the file runs its examples.
    if suite and suite.runner == "doctest" and "doctest" not in attempt.run.job.source:
        return Certainty.POSSIBLE if _may_only_illustrate(attempt.run) else Certainty.LIKELY
    # The time limit is ours, and the test may only be slow. A pair of files may be another program's.
    return Certainty.LIKELY if outcome.ending in ENDLESS or not suite else Certainty.PROVEN


def _may_only_illustrate(run: Run) -> bool:
    """Whether an example's failure may come from chance, a made-up file or name, or a loose answer."""
    crash, check, source = run.outcome.crash, run.outcome.failed_check, run.job.source
    if crash:
        return not crash.frames or "OSError" in crash.bases or f"raise {crash.exception}" in source
    if _UNREPEATABLE.search(source) or not check or not check.expected:
        return bool(check)
    expected, got = (
        text.replace('"', "'").replace(", ", ",").replace(": ", ":")
        for text in (check.expected, check.got or "")
    )
    with suppress(ValueError):
        return round(float(got), len(expected.partition(".")[2]) if "." in expected else 9) == float(expected)
    return expected == got


def _all_crash_alike(attempts: Sequence[Attempt]) -> bool:
    """Whether every test crashes alike on one line. A single test shows that only by a NameError."""
    crashes = [each.run.outcome.crash for each in attempts]
    kinds = {crash and (crash.exception, *(frame.line for frame in crash.frames[-1:])) for crash in crashes}
    if len(kinds) != 1 or not crashes[0]:
        return False
    return len(crashes) > 1 or crashes[0].exception == "NameError"


def watched(session: Session, failure: Failure) -> Failure:
    """Run a wrong answer again, to learn which lines gave it. Tests first run unwatched, which is faster."""
    if failure.run.outcome.seen.lines:
        return failure
    again = session.run(failure.run.job, watch=Watch())
    outcome = replace(failure.run.outcome, seen=again.outcome.seen)
    return replace(failure, run=replace(failure.run, outcome=outcome))
