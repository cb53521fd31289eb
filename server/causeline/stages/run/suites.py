"""Running a file of tests, so that each has its own result and none can lose the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from causeline.core import Verdict
from causeline.sandbox import Ending, Outcome, Run, Session, Watch
from causeline.sandbox.outcome import SuiteResult
from causeline.sandbox.report import case_outcome
from causeline.stages.run.attempt import Attempt, FoundTest, job_for
from causeline.stages.run.failure import ENDLESS

MOST_STOPPED = 3
"""After so many tests that never end or that a guard stops, the rest would do the same."""

_SECONDS_AFTER_A_STOP = 1.0
# A test that began later than this share of the limit is given a process of its own.
_LATE = 0.2
_WATCHED_STEPS = 300_000


def run_suite(session: Session, whole: FoundTest) -> list[Attempt]:
    """Return an attempt for each test of the file, still unnumbered. One that fails to load counts as one."""
    assert whole.suite
    session.runner.warm({"unittest", whole.suite.runner})
    run = _listing(session, whole, None)
    if run.outcome.suite is None:  # The process was killed before it could report, as in `9**9**9`.
        run = _listing(session, whole, ())
    result = run.outcome.suite or SuiteResult()
    if not result.lines:
        is_fine = run.outcome.ending is Ending.FINISHED and not run.outcome.failed_check
        if is_fine and not whole.is_own:
            # A course's file without tests must not pass for one, unless it makes its checks as it is loaded.
            outcome = run.outcome if whole.line else Outcome(Ending.LOST)
            return [_attempt(session, whole, outcome, None if whole.line else Verdict.NOT_RUN)]
        # What stops a script as it is imported is left to the rehearsal, which runs it as a script.
        return [] if is_fine or whole.suite.is_in_program else [_attempt(session, whole, run.outcome)]
    tests = {
        name: narrowed(whole, [name]).model_copy(update={"name": name, "line": line})
        for name, line in result.lines.items()
    }
    attempts = dict(_attempts(session, whole, tests, run))
    # unittest runs them in the order of the alphabet.
    tests = dict(sorted(tests.items(), key=lambda item: item[1].line))
    left = Outcome(Ending.LOST)
    found = [
        attempts.get(name) or _attempt(session, test, left, Verdict.NOT_RUN) for name, test in tests.items()
    ]
    return (
        _with_lines(session, whole, found) if any(each.verdict is Verdict.FAILED for each in found) else found
    )


def narrowed(test: FoundTest, names: Sequence[str] | None, *, keeps_going: bool = False) -> FoundTest:
    """Return the test that stands for these tests of the same file."""
    assert test.suite
    only = None if names is None else tuple(names)
    return test.model_copy(update={"suite": replace(test.suite, only=only, keeps_going=keeps_going)})


def _listing(
    session: Session, whole: FoundTest, names: Sequence[str] | None, watch: Watch | None = None
) -> Run:
    return session.run(job_for(narrowed(whole, names, keeps_going=True), session.job), watch=watch)


def _attempt(session: Session, test: FoundTest, outcome: Outcome, left_out: Verdict | None = None) -> Attempt:
    return Attempt(0, test, Run(job_for(test, session.job), replace(outcome, suite=None)), left_out)


def _attempts(
    session: Session, whole: FoundTest, tests: dict[str, FoundTest], run: Run
) -> Iterator[tuple[str, Attempt]]:
    """Yield the results of a first run, and of more to get past the tests that stop it."""
    waiting, stops = dict(tests), 0
    while True:
        outcome, result = run.outcome, run.outcome.suite or SuiteResult()
        asked = list(waiting) if not run.job.suite or run.job.suite.only is None else list(run.job.suite.only)
        count = len(waiting)
        for case in result.done:
            if test := waiting.pop(case.name, None):
                left_out = case.verdict if case.verdict in (Verdict.SKIPPED, Verdict.NOT_RUN) else None
                yield (
                    case.name,
                    _attempt(session, test, case_outcome(case, outcome, run.job.source), left_out),
                )
        unanswered = [name for name in asked if name in waiting]
        is_late = result.done and result.seconds_before > _LATE * run.job.limits.seconds
        is_silent = outcome.suite is None and len(asked) > 1
        if unanswered and not is_silent and not (is_late and outcome.ending in ENDLESS):
            # Outside any test, it is the set-up of the next one that failed.
            name = result.running if result.running in waiting else unanswered[0]
            has_failed = outcome.ending is not Ending.FINISHED or outcome.failed_check
            yield name, _attempt(session, waiting.pop(name), outcome, None if has_failed else Verdict.SKIPPED)
            stops += outcome.ending is not Ending.FINISHED
            if outcome.ending in ENDLESS:
                whole = whole.model_copy(
                    update={"time_limit": min(run.job.limits.seconds, _SECONDS_AFTER_A_STOP)}
                )
        if not waiting or stops >= MOST_STOPPED:
            return
        # Without a report, only trying them one at a time shows which test it was.
        is_unknown = len(waiting) == count or (len(asked) == 1 and outcome.ending is Ending.FINISHED)
        run = _listing(session, whole, list(waiting)[: 1 if is_unknown else None])


def _with_lines(session: Session, whole: FoundTest, attempts: list[Attempt]) -> list[Attempt]:
    """Run the tests again, to learn the lines of each. They first run unwatched, which is faster."""
    ended = [
        each.test.name for each in attempts if each.run.outcome.ending in (Ending.FINISHED, Ending.CRASHED)
    ]
    result = _listing(session, whole, ended, Watch(steps=_WATCHED_STEPS)).outcome.suite or SuiteResult()
    seen = {
        case.name: replace(case.seen, lines=case.seen.lines | result.lines_of_import) for case in result.done
    }
    return [
        replace(each, run=replace(each.run, outcome=replace(each.run.outcome, seen=seen[each.test.name])))
        if each.test.name in seen
        else each
        for each in attempts
    ]
