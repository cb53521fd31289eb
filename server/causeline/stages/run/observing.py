"""Runs a program in every way that its course and its code suggest, and collects the failures."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from causeline.config.course import CourseTest
from causeline.core import Certainty, Document, RunStatus, Verdict
from causeline.core.candidate import Candidate, Doubt
from causeline.sandbox import Ending, Phase, Run, Session
from causeline.source.inference import Flow
from causeline.source.program import Program
from causeline.source.queries import is_unwritten
from causeline.stages.run.attempt import Attempt, FoundTest
from causeline.stages.run.classics import classic_failures
from causeline.stages.run.course_tests import failures_in, run_test, run_tests
from causeline.stages.run.failure import ENDLESS, Failure
from causeline.stages.run.rehearsal import rehearse
from causeline.stages.run.skip_reasons import skip_reason_in
from causeline.stages.run.skipping import without
from causeline.stages.syntax.parsed import Parsed

_MOST_SKIPS = 5
# The whole program is read again for each line that is taken out.
_MOST_LINES_TO_REREAD = 50_000


@dataclass
class Observations:
    """What the runs of one program showed. `failures` include the doubted ones, and echoes of each other."""

    status: RunStatus = RunStatus.RAN
    subject: str = ""
    failures: list[Failure] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    results: list[Attempt] = field(default_factory=list)
    """One for each test, also for those that were skipped or not run."""
    classic_lines: set[int] = field(default_factory=set)
    """The lines that the calls of classic exercises reached."""

    @property
    def attempts(self) -> list[Attempt]:
        return [each for each in self.results if not each.left_out]

    @property
    def has_passed_all(self) -> bool:
        counted = [each for each in self.results if each.verdict is not Verdict.SKIPPED]
        return bool(counted) and all(each.has_passed for each in counted)

    def failure_of(self, candidate: Candidate) -> Failure:
        """Return the failure that a candidate describes or explains."""
        assert candidate.run
        return self.failures[candidate.run.index]

    @property
    def finished_lines(self) -> frozenset[int]:
        """The lines that ran in a rehearsal that finished."""
        finished = (
            run.outcome for run in self.runs if run.outcome.ending is Ending.FINISHED and run.job.watch
        )
        return frozenset().union(*(outcome.seen.lines for outcome in finished))


def observe(
    session: Session,
    parsed: Parsed,
    tests: Sequence[CourseTest],
    *,
    own_tests: Sequence[CourseTest] = (),
    examples: Sequence[CourseTest] = (),
    own_failure: Failure | None = None,
    is_sole: bool = False,
    with_classics: bool = False,
) -> Observations:
    """Run the program on a course's tests, or else on its own and in a rehearsal; then past its first crash.

    The student's `examples` are run too, and the failure of their own run comes first. With `is_sole`,
    no input is guessed.

    `with_classics`, a rehearsal that shows no error is followed by calls of any classic exercises.
    """
    observed, flow = Observations(), parsed.program.flow
    if parsed.mistakes:
        # The repair's guesses may be wrong, so only code that is independent of them tells anything.
        source = _without_guessed_code(parsed)
        if source is None:
            return observed
        session = replace(session, job=replace(session.job, source=source))
    results = run_tests(session, [*(tests or own_tests), *examples])
    attempts = [each for each in results if not each.left_out]
    observed.runs, failures = [attempt.run for attempt in attempts], failures_in(attempts)
    observed.results = [] if parsed.mistakes else results  # What doesn't compile passes no test.
    parts = session.job.parts
    if is_rehearsed := not tests and not is_sole and not (parts and parts[0].is_test):
        rehearsal = rehearse(session, parsed.program)
        observed.runs += rehearsal.runs
        # A script that starts its own tests only meets their failures again.
        failures += [each for each in rehearsal.failures if not _is_under_test(each.run) or not failures]
    observed.status, observed.subject = _status(observed, session, flow)
    observed.failures = [
        replace(each, doubt=_doubt(each, parsed, observed) or each.doubt) for each in failures
    ]
    stopped = (
        each
        for each in observed.failures
        if not each.doubt and each.run.outcome.ending is not Ending.FINISHED
    )
    observed.failures += list(_look_past(next(stopped, None), session, parsed.program))
    observed.failures[:0] = filter(None, [own_failure])
    if with_classics and is_rehearsed and not parsed.mistakes:
        _check_classics(session, parsed, observed)
    return observed


def _check_classics(session: Session, parsed: Parsed, observed: Observations) -> None:
    rehearsed = (run for run in observed.runs if run.job.watch)
    finished = next((run for run in rehearsed if run.outcome.ending is Ending.FINISHED), None)
    is_proven = any(not each.doubt and each.certainty is Certainty.PROVEN for each in observed.failures)
    if finished and not is_proven:
        observed.failures[:0], observed.classic_lines = classic_failures(
            session, parsed.program, finished.job
        )


def _is_under_test(run: Run) -> bool:
    return any(run.job.is_test(frame.line) for frame in run.outcome.frames)


def _doubt(failure: Failure, parsed: Parsed, observed: Observations) -> Doubt | None:
    crash = failure.run.outcome.crash
    unsure = parsed.unsure_lines(is_unknown_name=bool(crash and crash.exception == "NameError"))
    if parsed.mistakes and (not _is_in_program(failure.run) or failure.run.line in unsure):
        return Doubt.REPAIRED_CODE
    if failure.run.outcome.window and failure.run.outcome.ending in ENDLESS:
        return Doubt.HINDERED  # A game or an animation goes on until its window is closed.
    is_hindered = skip_reason_in(failure.run.outcome, has_libraries=True)
    if isinstance(failure.test, FoundTest) and failure.test.is_own:
        used = _functions_used(failure.run, parsed.program)
        if is_hindered or any(map(is_unwritten, used)):
            return Doubt.HINDERED
        return Doubt.ELSEWHERE if _is_about_another_file(failure.run, used) else None
    # A course's test that meets unwritten code has failed all the same.
    is_tested_stub = failure.test and observed.status is RunStatus.NOT_WRITTEN
    return Doubt.HINDERED if is_hindered and not is_tested_stub else None


def _functions_used(run: Run, program: Program) -> list[ast.FunctionDef]:
    """Return the functions, other than tests, that a test entered. One with no code at all runs no line."""
    seen = run.outcome.seen
    lines = {*seen.lines, *(frame.line for frame in run.outcome.frames)}
    return [
        each
        for each in program.nodes(ast.FunctionDef)
        for body in [range(each.body[0].lineno, (each.end_lineno or 0) + 1)]
        if not run.job.is_test(each.lineno)
        and (not lines.isdisjoint(body) or seen.returned_from in (each.lineno, *body))
        and not (is_unwritten(each) and seen.returned_from not in (each.lineno, *body))
    ]


def _is_about_another_file(run: Run, used: Sequence[ast.FunctionDef]) -> bool:
    """Whether a test that was only found near the checked file fails without having used it."""
    parts, document = run.job.parts, run.job.document
    if not parts or parts[0].is_test or not run.job.suite or run.job.suite.is_in_program:
        return False
    lines = [
        *(each.lineno for each in used),
        *(f.line for f in run.outcome.frames if not run.job.is_test(f.line)),
    ]
    return bool(lines) and all(map(document.is_elsewhere, lines))


def _without_guessed_code(parsed: Parsed) -> str | None:
    source: str | None = parsed.program.source
    guessed = sorted(parsed.repaired_lines) if parsed.program.lost_names else []
    if len(guessed) * len(parsed.program.document.lines) > _MOST_LINES_TO_REREAD:
        return None
    for line in guessed:
        source = source and without(Document(source), [line], parsed.program.lost_names)
    return source


def _is_in_program(run: Run) -> bool:
    crash = run.outcome.crash
    return crash is not None and bool(crash.frames) and "SyntaxError" not in (crash.exception, *crash.bases)


def _status(observed: Observations, session: Session, flow: Flow) -> tuple[RunStatus, str]:
    """Return how the runs went, and the library, file or function that kept them from telling anything."""
    for run in observed.runs:
        if reason := skip_reason_in(run.outcome, has_libraries=session.runner.libraries):
            return reason
    if observed.has_passed_all:
        return RunStatus.RAN, ""
    functions = (variable.bindings[-1] for variable in flow.scopes.module.variables.values())
    stub = next((f for f in functions if isinstance(f, ast.FunctionDef) and is_unwritten(f)), None)
    return (RunStatus.NOT_WRITTEN, stub.name) if stub else (RunStatus.RAN, "")


def _look_past(last: Failure | None, session: Session, program: Program) -> Iterator[Failure]:
    """Take out the latest crash and what depends on it, again and again, and yield each crash that follows.

    What does depend on a crash shows only once that is repaired, which is left to the cause stage.
    """
    for skipped in range(1, _MOST_SKIPS + 1):
        if (
            not last
            or not (crash := last.run.outcome.crash)
            or crash.phase is not Phase.PROGRAM
            or last.run.job.suite
        ):
            return
        if last.run.outcome.window:  # Later lines depend on the window's state, which no name shows.
            return
        if (source := without(last.run.job.document, [frame.line for frame in crash.frames])) is None:
            return
        rest = replace(session, job=replace(session.job, source=source))
        if last.test:
            found = [replace(last, run=run_test(rest, last.test), is_general=True)]
        else:
            found = [each for each in rehearse(rest, program, with_calls=False).failures if not each.doubt]
        usable = (each for each in found if not skip_reason_in(each.run.outcome, has_libraries=True))
        if last := next((each for each in usable if _is_in_program(each.run)), None):
            yield replace(last, crashes_skipped=skipped)
