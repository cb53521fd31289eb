"""The explain stage: puts a mistake into words from the catalogue."""

from dataclasses import replace
from textwrap import dedent

from causeline.core.diagnosis import Explanation, Finding, Step
from causeline.core.mistake import Mistake, Note
from causeline.core.taxonomy import Label
from causeline.core.words import Piece, Words, printable
from causeline.explain.catalogue import Catalogue, load_catalogue, phrase
from causeline.explain.voice import Depth, Language, Voice


def say(note: Note, language: Language) -> Words:
    catalogue = load_catalogue(language)
    words = catalogue.fill(catalogue.terms[note.key], note.facts)
    # A line in these is one of the output, which a notebook must not renumber.
    return Words(words.pieces) if note.key.startswith("run.") else words


def explain(mistake: Mistake, voice: Voice) -> Finding:
    if voice.is_exam:
        finding = explain(replace(mistake, edits=(), notes=()), Voice(voice.language, Depth.NUDGE))
        return replace(finding, explanation=replace(finding.explanation, next_step=None))
    steps = () if voice.depth is Depth.NUDGE else mistake.steps
    return Finding(
        label=mistake.label,
        rule=mistake.rule,
        certainty=mistake.certainty,
        cause=mistake.cause,
        effect=mistake.effect,
        calls=mistake.calls,
        steps=tuple(Step(place, say(note, voice.language)) for place, note in steps),
        exception=mistake.exception,
        edits=mistake.edits,
        is_cause_a_guess=mistake.is_cause_a_guess,
        explanation=_explanation(mistake, voice),
    )


def _explanation(mistake: Mistake, voice: Voice) -> Explanation:
    catalogue = load_catalogue(voice.language)
    message = catalogue.message(mistake.rule, mistake.variant)
    lines = {"cause_line": mistake.cause.line, "effect_line": mistake.effect.line}
    # Where a run has shown the values, `tried` is the code with those filled in.
    facts = {**lines, "tried": mistake.facts.get("code", ""), **mistake.facts}
    is_nudge = voice.depth is Depth.NUDGE
    steps, templates = ((), []) if is_nudge else (mistake.steps, list(message.story))
    is_cause_named = "{cause_line}" in "".join(templates) or any(
        s.line == mistake.cause.line for s, _ in steps
    )
    # Some editors show nothing but the message, so it must name the cause line itself.
    if mistake.cause.line != mistake.effect.line and not is_cause_named:
        templates.append(
            catalogue.terms["cause-may-be-on-line" if mistake.is_cause_a_guess else "cause-is-on-line"]
        )
    story = [
        *(say(note, voice.language) for _, note in steps),
        *(catalogue.fill(template, facts) for template in templates),
        *(say(note, voice.language) for note in mistake.notes),
    ]
    closing = (voice.depth is Depth.FIX and message.fix) or message.question
    next_step = catalogue.fill(closing, facts) if closing else None
    hint = _hint_lines(mistake.hint, voice.hints.get(mistake.rule, ""))
    marked = [phrase("instructor.hint", voice.language, text=hint[0]), *hint[1:]] if hint else []
    return Explanation(
        headline=catalogue.fill(message.headline, facts),
        story=tuple(story),
        next_step=say(mistake.fix, voice.language) if mistake.fix and voice.depth is Depth.FIX else next_step,
        meaning=_meaning(mistake, catalogue),
        hint=hint,
        marked_hint=tuple(Words((Piece(line),)) for line in marked),
    )


def _hint_lines(*hints: str) -> tuple[str, ...]:
    texts = dict.fromkeys(dedent(hint.expandtabs(4)).strip() for hint in hints)
    return tuple(printable(line.rstrip()) for text in texts for line in text.split("\n") if line.strip())


def _meaning(mistake: Mistake, catalogue: Catalogue) -> Words:
    """No traceback says OtherError, so that label is explained by the exception that was seen or foreseen."""
    name = (mistake.exception or "").partition(":")[0] or mistake.facts.get("exception")
    if mistake.label is not Label.OTHER_ERROR or not name:
        return catalogue.fill(catalogue.terms[f"meaning.{mistake.label}"], {})
    template = catalogue.terms.get(f"meaning.other.{name}", catalogue.terms["meaning.named"])
    return catalogue.fill(template, {"exception": name})
