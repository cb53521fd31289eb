"""The explain stage: puts a mistake into words from the catalogue."""

from causeline.diagnosis import Explanation, Finding
from causeline.explain.catalogue import load_catalogue
from causeline.mistake import Mistake, Note
from causeline.words import Words


def say(note: Note) -> Words:
    catalogue = load_catalogue("en")
    return catalogue.fill(catalogue.terms[note.key], note.facts)


def explain(mistake: Mistake) -> Finding:
    catalogue = load_catalogue("en")
    message = catalogue.message(mistake.rule, mistake.variant)
    facts = {"cause_line": mistake.cause.line, "effect_line": mistake.effect.line, **mistake.facts}
    story = list(message.story)
    # Some editors show nothing but the message, so it must name the cause line itself.
    if mistake.cause.line != mistake.effect.line and "{cause_line}" not in "".join(story):
        story.append(catalogue.terms["cause-is-on-line"])
    return Finding(
        label=mistake.label,
        rule=mistake.rule,
        certainty=mistake.certainty,
        cause=mistake.cause,
        effect=mistake.effect,
        calls=mistake.calls,
        exception=mistake.exception,
        edits=mistake.edits,
        explanation=Explanation(
            headline=catalogue.fill(message.headline, facts),
            story=(*(catalogue.fill(line, facts) for line in story), *map(say, mistake.notes)),
            next_step=catalogue.fill(message.question, facts) if message.question else None,
            meaning=catalogue.fill(catalogue.terms[f"meaning.{mistake.label}"], facts),
        ),
    )
