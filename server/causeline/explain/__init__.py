"""Words come last: this puts a conclusion into sentences from the catalogue, in a language and at a depth."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from textwrap import dedent

from causeline.core import (
    Conclusion,
    Depth,
    Diagnosis,
    Document,
    Fact,
    Finding,
    Label,
    Language,
    Line,
    Mistake,
    Note,
    Piece,
    RunSummary,
    Span,
    Words,
    printable,
)
from causeline.core.diagnosis import Explanation, Step
from causeline.explain.catalogue import Catalogue, gaps_in, lines_in, load_catalogue, phrase
from causeline.explain.voice import Voice

_log = logging.getLogger(__name__)


def render(conclusion: Conclusion, voice: Voice) -> Diagnosis:
    """Return the conclusion in words. This runs nothing, so another depth or language costs no analysis."""
    document, run = conclusion.project or conclusion.document, conclusion.diagnosis.run
    findings = tuple(_finding(mistake, voice, document) for mistake in conclusion.mistakes)
    return replace(conclusion.diagnosis, findings=findings, run=run and _run(run, conclusion, voice))


def _run(run: RunSummary, conclusion: Conclusion, voice: Voice) -> RunSummary:
    def said(note: Note) -> Words:
        return say(note, voice.language, document)

    document, note = conclusion.project or conclusion.document, conclusion.run_note
    words = said(note) if note else run.words
    if note and note.key != "status.tests" and run.has_results and not run.assignment:
        count = said(Note("status.tests", {"passed": run.tests_passed, "total": run.tests_total}))
        words = Words((*count.pieces, Piece(phrase("summary.between", voice.language)), *words.pieces))
    tests = (
        replace(test, details=tuple(map(said, notes)), place=test.place and _placed(test.place, document, {}))
        for test, notes in zip(run.tests, conclusion.test_notes, strict=False)
    )
    return replace(run, words=words, tests=tuple(tests))


def _placed(span: Span, document: Document | None, leading_lines: Mapping[int, int]) -> Span:
    """Return a project's span as one in the checked file, with any real place in another `inside` it."""
    if not document or not document.is_elsewhere(span.line):
        return span
    return document.line_span(leading_lines.get(span.line, 1)).leading_to(document.place_of(span))


def say(note: Note, language: Language, document: Document | None = None) -> Words:
    """Return a note as a sentence that stands alone, so in a notebook's `document` it names the cells."""
    catalogue, with_cells = load_catalogue(language), bool(document and document.cells)
    return catalogue.fill(catalogue.terms[note.key], note.facts, document, with_cells=with_cells)


def _finding(mistake: Mistake, voice: Voice, document: Document) -> Finding:
    """Explain a mistake, in general words if its message doesn't fit its facts."""
    try:
        return explain(mistake, voice, document)
    except (LookupError, ValueError):
        _log.exception("The message for %s %s failed", mistake.rule, mistake.variant)
        general = replace(mistake, rule="unexplained", variant="", facts={}, steps=(), notes=(), fix=None)
        return explain(general, voice, document)


def explain(mistake: Mistake, voice: Voice, document: Document | None = None) -> Finding:
    """Return a mistake as a finding. In a notebook's `document`, lines count from the top of their cell."""
    if voice.is_exam:
        finding = explain(replace(mistake, edits=(), notes=()), Voice(voice.language, Depth.NUDGE), document)
        return replace(finding, explanation=replace(finding.explanation, next_step=None))
    if voice.depth is Depth.NUDGE:
        mistake = replace(mistake, steps=())
    explanation = _explanation(mistake, voice, document)
    mistake = mistake.moved(partial(_placed, document=document, leading_lines=mistake.leading_lines))
    return Finding(
        label=mistake.label,
        rule=mistake.rule,
        certainty=mistake.certainty,
        cause=mistake.cause,
        effect=mistake.effect,
        calls=mistake.calls,
        # The story opens with the steps.
        steps=tuple(
            Step(place, words) for (place, _), words in zip(mistake.steps, explanation.story, strict=False)
        ),
        exception=mistake.exception,
        edits=mistake.edits,
        is_cause_a_guess=mistake.is_cause_a_guess,
        error_name=_error_name(mistake),
        is_out_of_date=mistake.is_out_of_date,
        explanation=explanation,
    )


def _explanation(mistake: Mistake, voice: Voice, document: Document | None) -> Explanation:
    catalogue = load_catalogue(voice.language)
    message = catalogue.message(mistake.rule, mistake.variant)
    lines: dict[str, Fact] = {
        "cause_line": Line(mistake.cause.line),
        "effect_line": Line(mistake.effect.line),
    }
    # Where a run has shown the values, `tried` is the code with those filled in.
    facts = {**lines, "tried": mistake.facts.get("code", ""), **mistake.facts}
    templates = [] if voice.depth is Depth.NUDGE else list(message.story)
    step_lines = [place.line for place, _ in mistake.steps]
    is_cause_named = "cause_line" in gaps_in("".join(templates)) or mistake.cause.line in step_lines
    # Some editors show nothing but the message, so it must name the cause line itself.
    if mistake.cause.line != mistake.effect.line and not is_cause_named:
        templates.append(
            catalogue.terms["cause-may-be-on-line" if mistake.is_cause_a_guess else "cause-is-on-line"]
        )
    is_effect_named = "effect_line" in gaps_in("".join((message.headline, *templates)))
    named_by_notes = [
        line for note in mistake.notes for line in lines_in(catalogue.terms[note.key], note.facts)
    ]
    is_elsewhere = document and document.is_elsewhere(mistake.effect.line)
    # The mark is then only on a line that leads there.
    if is_elsewhere and not is_effect_named and mistake.effect.line not in named_by_notes:
        templates.append(catalogue.terms["shows-on-line"])
    closing = [((voice.depth is Depth.FIX and message.fix) or message.question, facts)]
    if mistake.fix and voice.depth is Depth.FIX:
        closing = [(catalogue.terms[mistake.fix.key], dict(mistake.fix.facts))]
    sentences = [
        (message.headline, facts),
        *((catalogue.terms[note.key], note.facts) for _, note in mistake.steps),
        *((template, facts) for template in templates),
        *((catalogue.terms[note.key], note.facts) for note in mistake.notes),
        *([(catalogue.terms["own.out-of-date"], {})] if mistake.is_out_of_date else []),
        *closing,
    ]
    # Cells and files are named only in an explanation that involves more than one.
    named = [line for sentence in sentences for line in lines_in(*sentence)]
    places = (mistake.cause.line, mistake.effect.line, *step_lines)
    with_cells = bool(document and document.cells and document.is_spread(*places, *named))
    with_cells |= bool(document and any(map(document.is_elsewhere, (*places, *named))))
    headline, *story, next_step = (
        catalogue.fill(*each, document, with_cells=with_cells) for each in sentences
    )
    hint = _hint_lines(mistake.hint, voice.hints.get(mistake.rule, ""))
    marked = [phrase("instructor.hint", voice.language, text=hint[0]), *hint[1:]] if hint else []
    return Explanation(
        headline=headline,
        story=tuple(story),
        next_step=next_step if next_step.pieces else None,
        meaning=_meaning(mistake, catalogue),
        hint=hint,
        marked_hint=tuple(Words((Piece(line),)) for line in marked),
    )


def _hint_lines(*hints: str) -> tuple[str, ...]:
    texts = dict.fromkeys(dedent(hint.expandtabs(4)).strip() for hint in hints)
    return tuple(printable(line.rstrip()) for text in texts for line in text.split("\n") if line.strip())


def _meaning(mistake: Mistake, catalogue: Catalogue) -> Words:
    """No traceback says OtherError, so that label is explained by the exception that was seen or foreseen."""
    if not (name := _error_name(mistake)):
        return catalogue.fill(catalogue.terms[f"meaning.{mistake.label}"], {})
    template = catalogue.terms.get(f"meaning.other.{name}", catalogue.terms["meaning.named"])
    return catalogue.fill(template, {"exception": name})


def _error_name(mistake: Mistake) -> str:
    name = (mistake.exception or "").partition(":")[0] or str(mistake.facts.get("exception", ""))
    return name if mistake.label is Label.OTHER_ERROR and name.isidentifier() else ""
