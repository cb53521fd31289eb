from dataclasses import replace

import pytest
from lsprotocol.types import DiagnosticSeverity, MarkupKind, Position

from causeline import Certainty, Document, Label, Language, Span
from causeline.lsp.diagnostics import at_effect, diagnostics
from causeline.lsp.hover import hover
from causeline.lsp.positions import Positions
from made_up import finding

ENGLISH = Language.ENGLISH
POSITIONS = Positions(Document("age = input()\nprint(age + 1)\nmain()\n"), "utf-16")
CAUSE, EFFECT, CALL = Span(1, 6, 1, 13), Span(2, 6, 2, 13), Span(3, 0, 3, 6)


@pytest.mark.parametrize(
    ("label", "certainty", "severity"),
    [
        (Label.TYPE_ERROR, Certainty.PROVEN, DiagnosticSeverity.Error),
        (Label.TYPE_ERROR, Certainty.LIKELY, DiagnosticSeverity.Error),
        (Label.TYPE_ERROR, Certainty.POSSIBLE, DiagnosticSeverity.Information),
        (Label.LOGIC_ERROR, Certainty.PROVEN, DiagnosticSeverity.Error),
        (Label.LOGIC_ERROR, Certainty.LIKELY, DiagnosticSeverity.Warning),
        (Label.LOGIC_ERROR, Certainty.POSSIBLE, DiagnosticSeverity.Information),
    ],
)
def test_severity(label, certainty, severity):
    assert (
        at_effect(finding(EFFECT, label=label, certainty=certainty), "u", POSITIONS, ENGLISH).severity
        == severity
    )


def test_links_to_the_cause_and_the_calls_but_not_to_itself():
    links = at_effect(
        finding(EFFECT, CAUSE, calls=(CALL, CALL, EFFECT)), "u", POSITIONS, ENGLISH
    ).related_information

    assert [(link.location.range.start.line, link.message) for link in links] == [
        (0, "The cause is here."),
        (2, "Called from here."),
    ]
    assert at_effect(finding(EFFECT), "u", POSITIONS, ENGLISH).related_information is None


def test_only_a_cause_on_another_line_is_marked_and_more_quietly():
    findings = [finding(EFFECT, CAUSE, certainty=Certainty.POSSIBLE), finding(EFFECT, Span(2, 0, 2, 5))]
    marks = diagnostics(findings, "u", POSITIONS, ENGLISH)

    assert [mark.data["role"] for mark in marks] == ["effect", "effect", "cause"]
    assert marks[2].severity == DiagnosticSeverity.Hint


def test_a_guessed_cause_is_not_worded_as_a_fact():
    guessed = replace(finding(EFFECT, CAUSE), is_cause_a_guess=True)
    effect, cause = diagnostics([guessed], "u", POSITIONS, ENGLISH)

    assert effect.related_information[0].message == "The cause may be here."
    assert cause.message == "This line may be the cause of the TypeError on line 2."


def test_markdown_hover_keeps_text_as_text():
    found = finding(EFFECT, CAUSE, story="It holds [a](b) <i> and `*x*`.")

    assert hover([found], Position(1, 8), POSITIONS, MarkupKind.Markdown, ENGLISH).contents.value == (
        "TypeError: **`age` is text.**\n\n"
        "**What this means:** Meaning.\n\n"
        "**Why it happens here:** It holds \\[a\\]\\(b\\) \\<i\\> and `*x*`.\n\n"
        "What now?"
    )


def test_plain_hover_on_the_cause():
    found = finding(EFFECT, CAUSE, certainty=Certainty.LIKELY, story="f(x).")
    answer = hover([found], Position(0, 13), POSITIONS, MarkupKind.PlainText, ENGLISH)

    assert answer.range == POSITIONS.range(CAUSE)
    assert answer.contents.value == (
        "This line causes the likely TypeError on line 2: `age` is text.\n\n"
        "What this means: Meaning.\n\nWhy it happens here: f(x).\n\nWhat now?"
    )


def test_hover_shows_every_finding_at_a_place_and_none_elsewhere():
    findings = [finding(EFFECT, CAUSE), finding(CALL, CAUSE)]

    assert (
        hover(findings, Position(0, 7), POSITIONS, MarkupKind.Markdown, ENGLISH).contents.value.count(
            "Meaning"
        )
        == 2
    )
    assert hover(findings, Position(0, 1), POSITIONS, MarkupKind.Markdown, ENGLISH) is None
