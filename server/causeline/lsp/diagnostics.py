"""Findings as squiggles: one at each effect, and a quieter one at a cause on another line.

An effect in another file is marked on the line that leads there. That file shows it as a visitor.
"""

from collections.abc import Iterable, Sequence

from lsprotocol import types

from causeline.core import Certainty, Document, Finding, Label, Language, Line, Span
from causeline.explain.catalogue import load_catalogue, phrase
from causeline.explain.places import file_line, line_name, real_place
from causeline.explain.presentation import cause_role, name_of_error
from causeline.lsp.positions import Positions


def diagnostics(
    findings: Sequence[Finding],
    uri: str,
    positions: Positions,
    language: Language,
    visitors: Sequence[Finding] = (),
) -> list[types.Diagnostic]:
    """The effects come first, in the findings' order. `visitors` were found by checking other files."""
    marks = [
        *((each, role, span) for each in findings for role, span in marked_places(each).items()),
        *(
            (each, role, span)
            for each in visitors
            for role, span in marked_places(each, is_own=False).items()
        ),
    ]
    return [
        (at_effect if role == "effect" else _at_cause)(finding, uri, positions, language)
        for finding, role, span in sorted(marks, key=lambda mark: mark[1] != "effect")
        if positions.holds(span)
    ]


def marked_places(finding: Finding, *, is_own: bool = True) -> dict[str, Span]:
    """Return the places of a finding that get a mark in its file, by their roles."""
    places = {"effect": finding.effect} if is_own or not finding.effect.inside else {}
    if not finding.cause.inside and not (places and finding.cause.line == finding.effect.line):
        places["cause"] = finding.cause
    return places


def at_effect(finding: Finding, uri: str, positions: Positions, language: Language) -> types.Diagnostic:
    document, marked = positions.document, finding.effect.alone
    ends = [
        (finding.cause, phrase(f"related.{cause_role(finding)}", language)),
        (finding.effect, phrase("related.effect", language)),
    ]
    cause, effect = (real_place(span, document) for span, _ in ends)
    # Where the cause is the marked line itself, the link worth following is the one to the other file.
    if finding.effect.inside and file_line(finding.cause, document) == file_line(marked, document):
        ends.reverse()
    calls = [
        (call, phrase("related.call", language))
        for call in finding.calls
        if real_place(call, document) != cause
        and file_line(call, document)
        not in (file_line(finding.effect, document), file_line(marked, document))
    ]
    related = [
        (span, text)
        for span, text in (*ends[cause == effect :], *_steps(finding), *calls)
        if span.inside or span != marked
    ]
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
    if place := finding.effect.inside:
        return phrase(
            f"causes.{key}", language, label=name_of_error(finding), line=line_name(place, document, language)
        )
    catalogue, line = load_catalogue(language), finding.effect.line
    template, with_cells = (
        catalogue.terms[f"interface.causes.{key}"],
        document.is_spread(line, finding.cause.line),
    )
    return str(
        catalogue.fill(
            template, {"label": name_of_error(finding), "line": Line(line)}, document, with_cells=with_cells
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
    # Spans that lead to different places in other files can be equal.
    distinct = {(real_place(span, positions.document), text): (span, text) for span, text in related}
    return [
        types.DiagnosticRelatedInformation(positions.location(span, uri), text)
        for span, text in distinct.values()
    ] or None


def _data(finding: Finding, role: str) -> dict[str, str]:
    name = {"name": finding.error_name} if finding.error_name else {}
    return {"rule": finding.rule, "certainty": finding.certainty.value, "role": role, **name}


def _severity(finding: Finding) -> types.DiagnosticSeverity:
    if finding.certainty is Certainty.POSSIBLE:
        return types.DiagnosticSeverity.Information
    if finding.is_out_of_date or (
        finding.certainty is Certainty.LIKELY and finding.label is Label.LOGIC_ERROR
    ):
        return types.DiagnosticSeverity.Warning
    return types.DiagnosticSeverity.Error
