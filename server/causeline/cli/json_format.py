"""`--format json`: one object a file."""

import json

from causeline import Document, RunSummary
from causeline.cli.outcome import Outcome, Refused, Tally
from causeline.cli.terminal import warn
from causeline.explain.presentation import finding_json, result_json


class JsonReport:
    def note(self, text: str) -> None:
        warn(text)

    def show(self, outcome: Outcome) -> None:
        # ASCII only, so that the line is valid whatever the terminal's encoding.
        print(json.dumps(as_json(outcome), ensure_ascii=True), flush=True)

    def summarise(self, tally: Tally) -> None:
        """Each line stands alone, so there is no summary."""


def as_json(outcome: Outcome) -> dict[str, object]:
    blank: dict[str, object] = {
        "path": str(outcome.path),
        "label": None,
        "category": None,
        "probability": None,
        "probabilities": {},
        "kinds": [],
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
        "kinds": list(diagnosis.kinds),
        "findings": [finding_json(finding, outcome.document) for finding in diagnosis.findings],
        "run": _run(diagnosis.run, outcome.document) if diagnosis.run else None,
        "notices": list(diagnosis.notices),
    }


def _run(run: RunSummary, document: Document) -> dict[str, object]:
    return {
        "status": run.status,
        "message": str(run.words),
        "subject": run.subject or None,
        "assignment": run.assignment,
        "tests_passed": run.tests_passed,
        "tests_total": run.tests_total,
        "complete": run.is_complete,
        "tests": [result_json(test, document) for test in run.tests],
    }
