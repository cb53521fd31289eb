"""`--format json`: one object a file."""

from causeline import Finding, RunSummary, Span
from causeline.cli.outcome import Outcome, Refused


def as_json(outcome: Outcome) -> dict[str, object]:
    blank: dict[str, object] = {
        "path": str(outcome.path),
        "label": None,
        "category": None,
        "probability": None,
        "probabilities": {},
        "findings": [],
        "run": None,
        "notices": [],
        "error": None,
    }
    if isinstance(outcome, Refused):
        return blank | {"error": outcome.reason}
    diagnosis = outcome.diagnosis
    return blank | {
        "label": diagnosis.label,
        "category": diagnosis.label.category,
        "probability": diagnosis.probability,
        "probabilities": dict(diagnosis.probabilities),
        "findings": [_finding(finding) for finding in diagnosis.findings],
        "run": _run(diagnosis.run) if diagnosis.run else None,
        "notices": list(diagnosis.notices),
    }


def _run(run: RunSummary) -> dict[str, object]:
    return {
        "status": run.status,
        "message": str(run.words),
        "subject": run.subject or None,
        "assignment": run.assignment,
        "tests_passed": run.tests_passed,
        "tests_total": run.tests_total,
    }


def _finding(finding: Finding) -> dict[str, object]:
    return {
        "label": finding.label,
        "rule": finding.rule,
        "certainty": finding.certainty,
        "message": finding.message,
        "cause": _place(finding.cause),
        "effect": _place(finding.effect),
        "calls": [_place(call) for call in finding.calls],
        "exception": finding.exception,
    }


def _place(span: Span) -> dict[str, int]:
    """Columns count from 1 here, like the lines, and like an editor's status bar."""
    return {
        "line": span.line,
        "column": span.column + 1,
        "end_line": span.end_line,
        "end_column": span.end_column + 1,
    }
