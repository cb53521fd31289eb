"""Runs a program in every way that its course and its code suggest, and collects the failures."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from causeline.config.course import CourseTest
from causeline.core.diagnosis import RunStatus
from causeline.sandbox import Ending, Phase
from causeline.sandbox.session import Run, Session
from causeline.source.inference import Flow
from causeline.source.queries import is_unwritten
from causeline.stages.run.course_tests import Attempt, failures_in, run_test, run_tests
from causeline.stages.run.failure import Failure
from causeline.stages.run.rehearsal import rehearse
from causeline.stages.run.skip_reasons import skip_reason_in
from causeline.stages.run.skipping import without
from causeline.stages.syntax.parsed import Parsed

_MOST_FAILURES = 5
# The whole program is read again for each line that is taken out.
_MOST_LINES_TO_REREAD = 50_000
_NAMING_WHAT_IS_MISSING = ("NameError", "AttributeError", "KeyError", "FileNotFoundError")


@dataclass
class Observations:
    """`failures` are independent of each other, and the first gives the file its label.

    `doubts` and `excused` are a rehearsal's crashes that were not held against the student.
    """

    status: RunStatus = RunStatus.RAN
    subject: str = ""
    failures: list[Failure] = field(default_factory=list)
    unconfirmed_crashes: list[Run] = field(default_factory=list)
    invalid_input_crashes: list[Run] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def has_passed_all(self) -> bool:
        return bool(self.attempts) and all(attempt.has_passed for attempt in self.attempts)

    @property
    def sound_lines(self) -> frozenset[int]:
        """The lines that ran in a rehearsal that finished."""
        finished = (run.outcome for run in self.runs if run.outcome.ending is Ending.FINISHED)
        return frozenset().union(*(outcome.seen.lines for outcome in finished))


def observe(session: Session, parsed: Parsed, tests: Sequence[CourseTest]) -> Observations:
    observed, flow = Observations(), parsed.program.flow
    if parsed.mistakes:
        # The repair's guesses may be wrong, so only code that is independent of them tells anything.
        source = _without_guessed_code(parsed)
        if source is None:
            return observed
        session = replace(session, job=replace(session.job, source=source))
    if tests:
        observed.attempts = run_tests(session, tests)
        observed.runs = [attempt.run for attempt in observed.attempts]
        failures = failures_in(observed.attempts)
    else:
        rehearsal = rehearse(session, flow)
        observed.runs, failures = rehearsal.runs, rehearsal.failures
        observed.unconfirmed_crashes, observed.invalid_input_crashes = (
            rehearsal.unconfirmed_crashes,
            rehearsal.invalid_input_crashes,
        )
    if parsed.mistakes:
        failures = [each for each in failures if _is_in_program(each.run)]
        observed.attempts = []  # The student's own program passes no test.
    _note_obstacle(observed, session, flow)
    for failure in failures:
        if not skip_reason_in(failure.run.outcome, has_libraries=True) or (
            failure.test and observed.status is RunStatus.NOT_WRITTEN
        ):
            _add(observed, failure)
    if observed.failures:
        _carry_on(session, flow, observed)
    return observed


def _without_guessed_code(parsed: Parsed) -> str | None:
    source: str | None = parsed.program.source
    guessed = sorted(parsed.repaired_lines) if parsed.program.lost_names else []
    if len(guessed) * len(parsed.program.document.lines) > _MOST_LINES_TO_REREAD:
        return None
    for line in guessed:
        source = source and without(source, [line], parsed.program.lost_names)
    return source


def _is_in_program(run: Run) -> bool:
    crash = run.outcome.crash
    return crash is not None and bool(crash.frames) and "SyntaxError" not in (crash.exception, *crash.bases)


def _note_obstacle(observed: Observations, session: Session, flow: Flow) -> None:
    for run in observed.runs:
        if obstacle := skip_reason_in(run.outcome, has_libraries=session.runner.libraries):
            observed.status, observed.subject = obstacle
            return
    functions = (variable.bindings[-1] for variable in flow.scopes.module.variables.values())
    if stub := next((f for f in functions if isinstance(f, ast.FunctionDef) and is_unwritten(f)), None):
        observed.status, observed.subject = RunStatus.NOT_WRITTEN, stub.name


def _add(observed: Observations, failure: Failure) -> None:
    if len(observed.failures) < _MOST_FAILURES and not any(
        _is_echo(failure, each) for each in observed.failures
    ):
        observed.failures.append(failure)


def _is_echo(failure: Failure, earlier: Failure) -> bool:
    """The same missing thing again, or a second failure in one function, which mostly has one cause."""
    run, other = failure.run, earlier.run
    crash = run.outcome.crash
    is_same_want = (
        crash and crash.exception in _NAMING_WHAT_IS_MISSING and str(crash) == str(other.outcome.crash)
    )
    functions = {each.outcome.frames[-1].function if each.outcome.frames else None for each in (run, other)}
    is_same_function = (
        len(functions) == 1 and "<module>" not in functions and run.job.source == other.job.source
    )
    return bool(is_same_want) or is_same_function or run.line == other.line


def _carry_on(session: Session, flow: Flow, observed: Observations) -> None:
    """Looks past the latest crash, again and again, for one that doesn't depend on it.

    This takes code out, and needs no cause. What does depend on a crash shows only once that is repaired,
    which is left to `cause.data.mend`.
    """
    last: Failure | None = observed.failures[0]
    for _ in range(_MOST_FAILURES):
        if not last or not (crash := last.run.outcome.crash) or crash.phase is not Phase.PROGRAM:
            return
        if (source := without(last.run.job.source, [frame.line for frame in crash.frames])) is None:
            return
        rest = replace(session, job=replace(session.job, source=source))
        if last.test:
            found = [replace(last, run=run_test(rest, last.test), is_general=True)]
        else:
            found = rehearse(rest, flow, with_calls=False).failures
        usable = (each for each in found if not skip_reason_in(each.run.outcome, has_libraries=True))
        if last := next((each for each in usable if _is_in_program(each.run)), None):
            _add(observed, last)
