"""Letting the model decide where no other stage has."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from causeline.document import Document
from causeline.mistake import Certainty, Mistake
from causeline.model.opinion import Opinion
from causeline.taxonomy import Label


def weigh(
    mistakes: Sequence[Mistake],
    doubts: Iterable[Mistake],
    opinion: Opinion,
    document: Document,
    sound_lines: frozenset[int] = frozenset(),
) -> list[Mistake]:
    """`doubts` are crashes that a rehearsal saw on some guesses, but did not hold against the student.

    `sound_lines` ran in a rehearsal that finished.
    """
    label = opinion.likeliest_crash
    # Letting the model overrule or reorder what other stages found was measured to do harm.
    is_settled = any(mistake.certainty is not Certainty.POSSIBLE for mistake in mistakes)
    if is_settled or opinion.probabilities[label] < opinion.threshold:
        return list(mistakes)
    witnessed = (mistake for mistake in (*doubts, *mistakes) if mistake.label is label)
    chosen = next(witnessed, None)
    # A line that works for values of some kind may be meant for just those.
    if not chosen and label is Label.TYPE_ERROR and opinion.line in sound_lines:
        return list(mistakes)
    chosen = chosen or suspicion(label, opinion, document)
    return [replace(chosen, certainty=Certainty.LIKELY), *(each for each in mistakes if each is not chosen)]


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
