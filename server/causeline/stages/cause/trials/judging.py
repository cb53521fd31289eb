"""Running a changed program, to see how far the change helps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from causeline.config.course import Assignment, Comparison, CourseTest
from causeline.config.course.comparison import SlowPatternError
from causeline.sandbox import Ending, Job, Outcome, Run, Session, Watch
from causeline.sandbox.other_python import python_of
from causeline.stages.cause.experiment import Experiment, InconclusiveError
from causeline.stages.cause.trials.answers import answer_of
from causeline.stages.rules.constructs import adds_forbidden
from causeline.stages.run.attempt import Attempt, FoundTest, job_for, passes, suite_of
from causeline.stages.run.classics.answers import ClassicCheck
from causeline.stages.run.failure import ENDLESS, Failure
from causeline.stages.run.observing import Observations
from causeline.stages.run.suites import narrowed

_MOST_JOBS = 350
_MOST_WATCHED = 8
_MOST_REHEARSALS = 3
_STEP_LIMITS = (1_000, 30_000)
_HEADROOM = 4
# Far more than the most steps take, so that it is the steps that end a run on any computer.
_LEAST_SECONDS = 0.25
_MEMORY = 128 << 20
_LEAST_OUTPUT = 16 << 10


class Improvement(StrEnum):
    """From the most to the least."""

    PASSES = "passes"  # every test
    RUNS = "runs"  # to its end, where it crashed or never ended before
    BETTER = "better"  # the failing test passes, and so do all that did
    TRADE = "trade"  # the failing test passes, but another no longer does
    NOTHING = "nothing"


@dataclass(frozen=True)
class TrialResult:
    """How far a change helps."""

    verdict: Improvement
    skipped: frozenset[int] = frozenset()
    """The lines that ran before it, and no longer do."""
    answer: str | None = None
    """The start of what the failing test then gives, or None if that doesn't finish."""
    passed: int = 0
    """How many of the other checks it passed, before any that it failed."""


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
            raise InconclusiveError from None

    @property
    def has_passed(self) -> bool:
        return self.accepts(self.before)


class Judge:
    """Runs changed programs on the tests or guessed inputs, and says how far each change helps."""

    def __init__(
        self, session: Session, seconds: float, assignment: Assignment | None = None, jobs: int | None = None
    ) -> None:
        self._assignment = assignment
        self.experiment = Experiment(session, jobs or _MOST_JOBS, seconds)

    def checks(self, observed: Observations, failure: Failure) -> list[Check]:
        """Return the failing check, then those that pass, which are the quickest to refute a change."""
        others: list[tuple[Run, CourseTest | None]]
        # The student's own input expects no answer, so it can vouch for no change.
        test = None if failure.is_own_input else failure.test
        if isinstance(failure.test, ClassicCheck):
            jobs = ((replace(failure.run.job, code=each.code), each) for each in failure.test.others)
            others = [(self.experiment.run(job), check) for job, check in jobs]
        elif test:
            attempts = sorted(_others(observed, failure), key=lambda attempt: not attempt.has_passed)
            others = list(_grouped(attempts))
        else:
            finished = [
                run for run in observed.runs if run.job.watch and run.outcome.ending is Ending.FINISHED
            ]
            others = [(run, None) for run in finished[:_MOST_REHEARSALS]]
        cases = [(failure.run, test), *others]
        checks = [self._measured(run.job, test, run.outcome) for run, test in cases[:_MOST_WATCHED]]
        return checks + [Check(run.job, test, run.outcome) for run, test in cases[_MOST_WATCHED:]]

    def spectrum(self, observed: Observations, failure: Failure) -> list[Check]:
        """Return each other test on its own, to tell which lines the failing ones have in common."""
        return [Check(each.run.job, each.test, each.run.outcome) for each in _others(observed, failure)]

    def screened(self, sources: Sequence[str], failing: Check) -> list[TrialResult | None]:
        """Return the result of each source that can't help, and None for one that is worth a closer look."""
        return [
            None
            if each.ending in (Ending.LOST, Ending.BLOCKED)
            or failing.accepts(each)
            or _has_ended(failing, each)
            else TrialResult(Improvement.NOTHING, answer=answer_of(failing.test, each))
            for each in self.experiment.run_each(failing.job, sources)
        ]

    def result(self, source: str, checks: Sequence[Check], work: frozenset[int] | None) -> TrialResult:
        """Judge a changed source. A crash counts as gone only if there is `work`, and those lines run."""
        failing, *others = checks
        outcome = self.experiment.run(replace(failing.job, source=source)).outcome
        result = TrialResult(Improvement.NOTHING, answer=answer_of(failing.test, outcome))
        is_right = failing.test is not None and failing.accepts(outcome)
        is_running = work is not None and outcome.ending is Ending.FINISHED and work <= outcome.seen.lines
        if not is_right and not is_running:
            return result
        python = python_of(self.experiment.session.runner.interpreter)
        if self._assignment and adds_forbidden(self._assignment, failing.job.source, source, python):
            return result
        lines = outcome.seen.lines
        for check in (each for each in others if is_right or each.has_passed):
            outcome = self.experiment.run(replace(check.job, source=source)).outcome
            if not check.accepts(outcome):
                if is_running and not check.has_passed:
                    return replace(result, verdict=Improvement.RUNS)
                if not is_right:
                    return result
                return replace(result, verdict=Improvement.TRADE if check.has_passed else Improvement.BETTER)
            lines |= outcome.seen.lines
            result = replace(result, passed=result.passed + 1)
        skipped = frozenset().union(*(check.before.seen.lines for check in checks)) - lines
        if skipped and lines and not is_right:
            return result  # With no test to vouch for it, it has only hidden the crash.
        verdict = Improvement.PASSES if is_right else Improvement.RUNS
        return replace(result, verdict=verdict, skipped=skipped if lines else frozenset())

    def _measured(self, job: Job, test: CourseTest | None, before: Outcome) -> Check:
        """Return a check with limits just above what the original needs, as many changes never end."""
        watch, is_endless = job.watch or Watch(), before.ending in ENDLESS
        for steps in _STEP_LIMITS:
            limits = replace(job.limits, seconds=_LEAST_SECONDS) if is_endless else job.limits
            again = self.experiment.run(
                replace(job, watch=replace(watch, steps=steps), limits=limits)
            ).outcome
            if is_endless or again.ending not in ENDLESS:
                break
        seconds = 0 if is_endless else _HEADROOM * (again.seconds or 0)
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
            raise InconclusiveError
        return check


def _has_ended(failing: Check, outcome: Outcome) -> bool:
    """Whether a run finishes that didn't before. A test's run does so only by passing."""
    has_finished = outcome.ending is Ending.FINISHED and failing.before.ending is not Ending.FINISHED
    return has_finished and not failing.job.suite


def _others(observed: Observations, failure: Failure) -> list[Attempt]:
    """Return the other tests, less those that no change here can mend, such as those of unwritten code."""
    hopeless = {each.number for each in observed.failures if each.doubt and each.test}
    return [each for each in observed.attempts if each.number not in (failure.number, *hopeless)]


def _grouped(attempts: Sequence[Attempt]) -> Iterator[tuple[Run, CourseTest]]:
    """Yield each test with its run, but a file's passing tests as one, and its failing ones as another."""
    groups: dict[object, list[Attempt]] = {}
    for each in attempts:
        suite = suite_of(each.test)
        key = (suite.path, suite.runner, each.has_passed) if suite and suite.only else each.number
        groups.setdefault(key, []).append(each)
    for first, *rest in groups.values():
        test = first.test
        if rest and isinstance(test, FoundTest):
            test = narrowed(test, [each.test.name for each in (first, *rest)])
        yield Run(job_for(test, first.run.job), first.run.outcome), test
