"""Our extension to the protocol: the label of a whole file, its findings, and how its run went."""

from collections.abc import Callable, Iterable
from typing import Any

from pygls.exceptions import JsonRpcInvalidParams

from causeline import Diagnosis, Document, Drawing, Finding, Place, RunSummary, Words
from causeline.config.course import Assignment
from causeline.explain.places import file_name
from causeline.explain.presentation import MoreFields, cause_role, finding_json, name_of_error, result_json
from causeline.lsp.view import View
from causeline.lsp.visitors import Visitor
from causeline.sandbox.real_run import OwnRun

CLASSIFICATION = "causeline/classification"
CLASSIFY = "causeline/classify"


def classification(
    view: View,
    diagnosis: Diagnosis,
    uri_of: Callable[[Document, Place], str],
    has_next_hint: bool = False,
    visitors: Iterable[Visitor] = (),
) -> dict[str, object]:
    def more(place: Place) -> dict[str, object]:
        return {
            "uri": uri_of(view.document, place),
            "name": file_name(place.document, view.document),
            "code": place.document.lines[place.span.line - 1],
        }

    def finding(found: Finding) -> dict[str, object]:
        asked = {"asked": list(map(pieces_json, view.asked_for(found)))}
        ours = {"name": name_of_error(found), "isOutOfDate": found.is_out_of_date}
        return finding_json(found, view.document, more) | ours | {"explanation": _explanation(found) | asked}

    cells = [{"cell": n, "uri": file.uri, "version": file.version} for n, file in view.cell_files.items()]
    return {
        "uri": view.uri,
        "version": view.version,
        **({"cells": cells} if view.document.is_notebook else {}),
        "label": diagnosis.label.value,
        "category": diagnosis.label.category.value,
        "probability": diagnosis.probability,
        "probabilities": {label.value: share for label, share in diagnosis.probabilities.items()},
        "findings": list(map(finding, diagnosis.findings)),
        "foundElsewhere": [
            finding(each.finding)
            | {"origin": {"uri": each.origin_uri, "name": file_name(each.origin, view.document)}}
            for each in visitors
        ],
        "run": _run(diagnosis.run, view.document, more) if diagnosis.run else None,
        "hasNextHint": has_next_hint,
        "assignment": _assignment(assignment) if (assignment := view.context.assignment) else None,
        "examples": [{"key": each.key, **dict(each)} for each in view.examples],
        "ownRun": view.own_run and _own_run(view.own_run),
    }


def _assignment(assignment: Assignment) -> dict[str, object]:
    fields = {"stdin", "arguments", "stdout", "call", "returns", "code", "raises"}
    tests = [
        {"name": test.name or test.file or test.folder or str(number)} | test.model_dump(include=fields)
        for number, test in enumerate(assignment.tests, 1)
    ]
    return {"name": assignment.name, "statement": assignment.statement, "tests": tests}


def _own_run(run: OwnRun) -> dict[str, object]:
    return {"stdin": run.stdin, "arguments": run.arguments, "hasFailed": run.has_failed}


def _explanation(finding: Finding) -> dict[str, object]:
    """Return the message in parts, for an editor that lays it out itself."""
    explanation, steps = finding.explanation, [step.words for step in finding.steps]
    return {
        "headline": pieces_json(explanation.headline),
        "steps": list(map(pieces_json, steps)),
        "story": [pieces_json(words) for words in explanation.story if words not in steps],
        "nextStep": pieces_json(explanation.next_step) if explanation.next_step else None,
        "meaning": pieces_json(explanation.meaning),
        "isCauseAGuess": cause_role(finding) == "guess",
    }


def pieces_json(words: Words) -> list[dict[str, object]]:
    return [{"text": piece.text, "isCode": piece.is_code} for piece in words.pieces]


def _run(run: RunSummary, document: Document, more: MoreFields) -> dict[str, object]:
    return {
        "status": run.status.value,
        "message": str(run.words),
        "explanation": pieces_json(run.words),
        "subject": run.subject or None,
        "assignment": run.assignment,
        "testsPassed": run.tests_passed,
        "testsTotal": run.tests_total,
        "complete": run.is_complete,
        "drawing": _drawing(run.drawing) if run.drawing else None,
        "tests": [
            result_json(test, document, more)
            | {"explanation": list(map(pieces_json, test.details)), "example": test.example or None}
            for test in run.tests
        ],
    }


def _drawing(drawing: Drawing) -> dict[str, object]:
    figures = [vars(figure) for figure in drawing.figures]
    return {"background": drawing.background, "figures": figures, "isCut": drawing.is_cut}


def requested_uri(params: Any) -> str:
    """Return the uri in a request. For a method that pygls doesn't know, `params` are named tuples."""
    uri = getattr(getattr(params, "textDocument", None), "uri", None)
    if not isinstance(uri, str):
        raise JsonRpcInvalidParams(f'{CLASSIFY} takes {{"textDocument": {{"uri": "..."}}}}.')
    return uri
