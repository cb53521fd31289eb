"""Our extension to the protocol: the label of a whole file, its findings, and how its run went."""

from typing import Any

from pygls.exceptions import JsonRpcInvalidParams

from causeline import Diagnosis, RunSummary
from causeline.presentation import finding_json

CLASSIFICATION = "causeline/classification"
CLASSIFY = "causeline/classify"


def classification(uri: str, version: int, diagnosis: Diagnosis) -> dict[str, object]:
    return {
        "uri": uri,
        "version": version,
        "label": diagnosis.label.value,
        "category": diagnosis.label.category.value,
        "probability": diagnosis.probability,
        "probabilities": {label.value: share for label, share in diagnosis.probabilities.items()},
        "findings": [finding_json(finding) for finding in diagnosis.findings],
        "run": _run(diagnosis.run) if diagnosis.run else None,
    }


def _run(run: RunSummary) -> dict[str, object]:
    return {
        "status": run.status.value,
        "message": str(run.words),
        "subject": run.subject or None,
        "assignment": run.assignment,
        "testsPassed": run.tests_passed,
        "testsTotal": run.tests_total,
    }


def requested_uri(params: Any) -> str:
    """pygls hands over the parameters of a method that it doesn't know as nested named tuples."""
    uri = getattr(getattr(params, "textDocument", None), "uri", None)
    if not isinstance(uri, str):
        raise JsonRpcInvalidParams(f'{CLASSIFY} takes {{"textDocument": {{"uri": "..."}}}}.')
    return uri
