"""What the terminal and the editor say of a finding in the same way."""

from collections.abc import Callable

from causeline.core import Document, Finding, Language, Place, Span, TestResult
from causeline.explain.catalogue import phrase
from causeline.explain.places import path_beside

MoreFields = Callable[[Place], dict[str, object]]
"""Gives a front end's own fields for a place in another file."""


def kind_title(finding: Finding, language: Language) -> str:
    """Return a finding's heading, such as "Likely TypeError"."""
    key = "out-of-date" if finding.is_out_of_date else finding.certainty
    return phrase(f"kind.{key}", language, label=name_of_error(finding))


def cause_role(finding: Finding) -> str:
    """Return "guess" or "cause", the key of the phrases for it, so that no guess is worded as a fact."""
    return "guess" if finding.is_cause_a_guess else "cause"


def finding_json(finding: Finding, document: Document, more: MoreFields | None = None) -> dict[str, object]:
    def place(span: Span) -> dict[str, object]:
        return place_json(span, document, more)

    return {
        "label": finding.label.value,
        "rule": finding.rule,
        "certainty": finding.certainty.value,
        "message": finding.message,
        "cause": place(finding.cause),
        "effect": place(finding.effect),
        "calls": list(map(place, finding.calls)),
        "steps": [{"place": place(step.place), "text": str(step.words)} for step in finding.steps],
        "exception": finding.exception,
        "instructor_hint": "\n".join(finding.explanation.hint) or None,
    }


def result_json(test: TestResult, document: Document, more: MoreFields | None = None) -> dict[str, object]:
    return {
        "name": test.name,
        "verdict": test.verdict.value,
        "place": test.place and place_json(test.place, document, more),
        "details": list(map(str, test.details)),
    }


def place_json(span: Span, document: Document, more: MoreFields | None = None) -> dict[str, object]:
    """Return a place for JSON output, where columns count from 1, as in an editor's status bar."""
    inside = span.inside
    cell, span = document.locate(span)
    return {
        **({"cell": cell.number} if cell else {}),
        "line": span.line,
        "column": span.column + 1,
        "end_line": span.end_line,
        "end_column": span.end_column + 1,
        **({"inside": _inside_json(inside, document) | (more(inside) if more else {})} if inside else {}),
    }


def _inside_json(place: Place, checked: Document) -> dict[str, object]:
    return {"path": str(path_beside(place.document, checked)), **place_json(place.span, place.document)}


def name_of_error(finding: Finding) -> str:
    """Return the exception's own name if it is known, since a student has never met an OtherError."""
    return finding.error_name or finding.label
