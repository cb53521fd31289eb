"""Findings as squiggles: one at each effect, and a quieter one at a cause on another line."""

from collections.abc import Iterable, Sequence

from lsprotocol import types

from causeline.core import Certainty, Document, Finding, Label, Language, Line, Span
from causeline.explain.catalogue import load_catalogue, phrase
from causeline.explain.presentation import cause_role
from causeline.lsp.positions import Positions


def diagnostics(
    findings: Sequence[Finding], uri: str, positions: Positions, language: Language
) -> list[types.Diagnostic]:
    """The effects come first, in the findings' order."""
    elsewhere = [finding for finding in findings if finding.cause.line != finding.effect.line]
    return [
        *(
            at_effect(finding, uri, positions, language)
            for finding in findings
            if positions.holds(finding.effect)
        ),
        *(
            _at_cause(finding, uri, positions, language)
            for finding in elsewhere
            if positions.holds(finding.cause)
        ),
    ]


def at_effect(finding: Finding, uri: str, positions: Positions, language: Language) -> types.Diagnostic:
    cause = [(finding.cause, phrase(f"related.{cause_role(finding)}", language))]
    calls = [
        (call, phrase("related.call", language))
        for call in finding.calls
        if call != finding.cause and call.line != finding.effect.line
    ]
    related = [(span, text) for span, text in (*cause, *_steps(finding), *calls) if span != finding.effect]
    return types.Diagnostic(
        range=positions.range(finding.effect),
        message=finding.message,
        severity=_severity(finding),
        code=finding.label.value,
        source="causeline",
        related_information=_links(related, uri, positions),
        data=_data(finding, "effect"),
    )


def cause_title(finding: Finding, document: Document, language: Language) -> str:
    """Return the sentence that says which line the cause breaks."""
    key = "guess" if cause_role(finding) == "guess" else finding.certainty
    catalogue, line = load_catalogue(language), finding.effect.line
    template, with_cells = (
        catalogue.terms[f"interface.causes.{key}"],
        document.is_spread(line, finding.cause.line),
    )
    return str(
        catalogue.fill(
            template, {"label": finding.label, "line": Line(line)}, document, with_cells=with_cells
        )
    )


def _at_cause(finding: Finding, uri: str, positions: Positions, language: Language) -> types.Diagnostic:
    related = [(finding.effect, phrase("related.effect", language)), *_steps(finding)]
    is_possible = finding.certainty is Certainty.POSSIBLE
    return types.Diagnostic(
        range=positions.range(finding.cause),
        message=phrase("causes.sentence", language, title=cause_title(finding, positions.document, language)),
        severity=types.DiagnosticSeverity.Hint if is_possible else types.DiagnosticSeverity.Information,
        code=finding.label.value,
        source="causeline",
        related_information=_links(related, uri, positions),
        data=_data(finding, "cause"),
    )


def _steps(finding: Finding) -> list[tuple[Span, str]]:
    return [(step.place, str(step.words)) for step in finding.steps]


def _links(
    related: Iterable[tuple[Span, str]], uri: str, positions: Positions
) -> list[types.DiagnosticRelatedInformation] | None:
    return [
        types.DiagnosticRelatedInformation(positions.location(span, uri), text)
        for span, text in dict.fromkeys(related)
    ] or None


def _data(finding: Finding, role: str) -> dict[str, str]:
    return {"rule": finding.rule, "certainty": finding.certainty.value, "role": role}


def _severity(finding: Finding) -> types.DiagnosticSeverity:
    if finding.certainty is Certainty.POSSIBLE:
        return types.DiagnosticSeverity.Information
    if finding.certainty is Certainty.LIKELY and finding.label is Label.LOGIC_ERROR:
        return types.DiagnosticSeverity.Warning
    return types.DiagnosticSeverity.Error
