"""A finding as a squiggle."""

from lsprotocol import types

from causeline import Certainty, Finding, Label
from causeline.lsp.positions import Positions


def diagnostic(finding: Finding, uri: str, positions: Positions) -> types.Diagnostic:
    related = [(finding.cause, "The cause is here.")]
    related += [(call, "Called from here.") for call in dict.fromkeys(finding.calls) if call != finding.cause]
    links = [
        types.DiagnosticRelatedInformation(types.Location(uri, positions.range(span)), message)
        for span, message in related
        if span != finding.effect
    ]
    return types.Diagnostic(
        range=positions.range(finding.effect),
        message=finding.message,
        severity=_severity(finding),
        code=finding.label.value,
        source="causeline",
        related_information=links or None,
        data={"rule": finding.rule, "certainty": finding.certainty.value},
    )


def _severity(finding: Finding) -> types.DiagnosticSeverity:
    if finding.certainty is Certainty.POSSIBLE:
        return types.DiagnosticSeverity.Information
    if finding.certainty is Certainty.LIKELY and finding.label is Label.LOGIC_ERROR:
        return types.DiagnosticSeverity.Warning
    return types.DiagnosticSeverity.Error
