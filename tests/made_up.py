"""Findings made by hand, for testing the front ends apart from the pipeline."""

from causeline import Certainty, Diagnosis, Explanation, Finding, Label, RunSummary, Stage, Words
from causeline.core.words import Piece


def words(text):
    return Words(tuple(Piece(part, index % 2 == 1) for index, part in enumerate(text.split("`")) if part))


def finding(
    effect, cause=None, *, label=Label.TYPE_ERROR, certainty=Certainty.PROVEN, calls=(), story="Why."
):
    return Finding(
        label=label,
        rule="made-up",
        certainty=certainty,
        cause=cause or effect,
        effect=effect,
        calls=calls,
        explanation=Explanation(
            words("`age` is text."), (words(story),), words("What now?"), words("Meaning.")
        ),
    )


def run_summary(status, **fields):
    return RunSummary(status=status, words=words("Not run: `why`."), **fields)


def diagnosis(*findings, stages=tuple(Stage), **fields):
    labels = (each.label for each in findings if each.certainty is not Certainty.POSSIBLE)
    return Diagnosis(label=next(labels, Label.NO_ERROR), findings=findings, stages=stages, **fields)
