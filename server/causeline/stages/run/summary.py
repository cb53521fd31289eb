"""How the runs went as a whole: the status, each test's result, and what was left unchecked."""

from causeline.config.course import Assignment
from causeline.core import Document, Note, RunStatus, RunSummary, TestResult, Verdict, Words
from causeline.sandbox import Ending, Reason
from causeline.source.project import Project
from causeline.stages.run.attempt import Attempt, FoundTest, example_of
from causeline.stages.run.coverage import gap_in
from causeline.stages.run.drawing import drawing_in
from causeline.stages.run.observing import Observations
from causeline.stages.syntax.parsed import Parsed

_REASONS_WITH_WORDS = (Reason.NETWORK, Reason.PROCESS, Reason.ENVIRONMENT, Reason.DISK, Reason.SLOWED)


def summary_of(
    observed: Observations,
    parsed: Parsed,
    project: Project | None,
    assignment: Assignment | None,
    is_crash_shown: bool,
) -> tuple[RunSummary, Note]:
    """Return the summary without its words, and the note that tells it. `project` is None if nothing ran."""
    document = (project or parsed.program).document
    results = tuple(_result(each, document) for each in observed.results)
    verdicts = [each.verdict for each in results if each.verdict is not Verdict.SKIPPED]
    gap = _gap(observed, parsed, project) if project and observed.status is RunStatus.RAN else None
    # A crash that is shown is the program's doing, not a guess's.
    gap = Note("status.unfinished") if gap and gap.key == "status.guess-failed" and is_crash_shown else gap
    summary = RunSummary(
        status=observed.status,
        words=Words(()),
        subject=observed.subject,
        assignment=assignment.name if assignment else None,
        tests_passed=verdicts.count(Verdict.PASSED),
        tests_total=len(verdicts) if results or not assignment else len(assignment.tests),
        is_complete=observed.status is RunStatus.RAN and not gap and Verdict.NOT_RUN not in verdicts,
        tests=results,
        drawing=None if parsed.mistakes else drawing_in(observed),
    )
    key = "tests" if observed.status is RunStatus.RAN and verdicts else observed.status
    if observed.status is RunStatus.STOPPED_BY_GUARD:
        reason = next((run.outcome.blocked.reason for run in observed.runs if run.outcome.blocked), None)
        key = f"stopped-by-{reason}" if reason in _REASONS_WITH_WORDS else key
    counts = {"passed": summary.tests_passed, "total": summary.tests_total}
    return summary, gap or Note(f"status.{key}", {"subject": observed.subject, **counts})


def _result(attempt: Attempt, document: Document) -> TestResult:
    line = attempt.test.line if isinstance(attempt.test, FoundTest) else 0
    return TestResult(
        name=attempt.test.name or str(attempt.number),
        verdict=attempt.verdict,
        place=document.line_span(line) if line else None,
        example=example_of(attempt.test),
    )


def _gap(observed: Observations, parsed: Parsed, project: Project) -> Note | None:
    """Return what a program that was run still leaves unchecked. Tests speak for themselves."""
    if project.unreadable_import:
        return Note("status.unreadable-import", {"subject": observed.subject})
    if project.unreadable_tests:
        return Note("status.unreadable-tests", {"subject": project.unreadable_tests[0].name})
    left = [each for each in observed.results if each.left_out is Verdict.NOT_RUN]
    if any(each.run.outcome.ending is Ending.FINISHED for each in left):
        return Note("status.tests-left-out", {"count": len(left)})
    if observed.attempts or project.is_test_file:
        return None
    if parsed.mistakes:
        return Note("status.unreadable")
    runs = [run.within(project.document.part_at(1)) for run in observed.runs]
    return gap_in(runs, parsed.program, observed.classic_lines)
