"""Letting the model decide where no other stage has."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from causeline.core.document import Document
from causeline.core.mistake import Certainty, Mistake
from causeline.core.taxonomy import Label
from causeline.stages.model.prediction import Prediction


def weigh(
    mistakes: Sequence[Mistake],
    unconfirmed_crashes: Iterable[Mistake],
    prediction: Prediction,
    document: Document,
    sound_lines: frozenset[int] = frozenset(),
) -> list[Mistake]:
    """`doubts` are crashes that a rehearsal saw on some guesses, but did not hold against the student.

    `sound_lines` ran in a rehearsal that finished.
    """
    label = prediction.likeliest_crash
    # Letting the model overrule or reorder what other stages found was measured to do harm.
    is_settled = any(mistake.certainty is not Certainty.POSSIBLE for mistake in mistakes)
    if is_settled or prediction.probabilities[label] < prediction.threshold:
        return list(mistakes)
    witnessed = (mistake for mistake in (*unconfirmed_crashes, *mistakes) if mistake.label is label)
    chosen = next(witnessed, None)
    # A line that works for values of some kind may be meant for just those.
    if not chosen and label is Label.TYPE_ERROR and prediction.line in sound_lines:
        return list(mistakes)
    chosen = chosen or suspicion(label, prediction, document)
    return [replace(chosen, certainty=Certainty.LIKELY), *(each for each in mistakes if each is not chosen)]


def suspicion(label: Label, prediction: Prediction, document: Document) -> Mistake:
    place = document.line_span(prediction.line)
    return Mistake(
        rule="model-suspicion",
        variant=label,
        label=label,
        certainty=Certainty.LIKELY,
        cause=place,
        effect=place,
        is_cause_a_guess=True,
    )
