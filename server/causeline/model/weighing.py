"""Letting the model decide what no stage has proved."""

from collections.abc import Sequence
from dataclasses import replace

from causeline.document import Document
from causeline.mistake import Certainty, Mistake
from causeline.model.opinion import Opinion
from causeline.taxonomy import Category, Label


def weigh(
    mistakes: Sequence[Mistake], doubts: Sequence[Mistake], opinion: Opinion, document: Document
) -> list[Mistake]:
    """`doubts` are crashes that a rehearsal saw on some guesses, but did not hold against the student."""
    standing = [mistake for mistake in mistakes if mistake.certainty is not Certainty.POSSIBLE]
    if standing:
        return _likeliest_first(mistakes, standing, opinion)
    label = opinion.likeliest_crash
    if opinion.probabilities[label] < opinion.threshold:
        return list(mistakes)
    witnessed = (mistake for mistake in (*doubts, *mistakes) if mistake.label is label)
    chosen = next(witnessed, None) or suspicion(label, opinion, document)
    return [replace(chosen, certainty=Certainty.LIKELY), *(each for each in mistakes if each is not chosen)]


def _likeliest_first(
    mistakes: Sequence[Mistake], standing: Sequence[Mistake], opinion: Opinion
) -> list[Mistake]:
    """Which of several crashes is met first depends on the input, which only proof knows."""
    crashes = [mistake for mistake in standing if mistake.label.category is Category.EXPLICIT_ERROR]
    if standing[0].certainty is Certainty.PROVEN or standing[0] not in crashes:
        return list(mistakes)
    first = max(crashes, key=lambda mistake: opinion.probabilities[mistake.label])
    return [first, *(mistake for mistake in mistakes if mistake is not first)]


def suspicion(label: Label, opinion: Opinion, document: Document) -> Mistake:
    place = document.line_span(opinion.line)
    return Mistake(
        rule="model-suspicion",
        variant=label,
        label=label,
        certainty=Certainty.LIKELY,
        cause=place,
        effect=place,
        is_cause_a_guess=True,
    )
