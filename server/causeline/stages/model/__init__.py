"""The model stage: an encoder reads the code, and a decider weighs each candidate with its evidence."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import exp
from pathlib import Path
from typing import TYPE_CHECKING

from causeline.core import Cancel, Certainty, Document, Label, Mistake
from causeline.core.candidate import Candidate, Suspicion
from causeline.core.clues import Score
from causeline.core.weighing import Weighing
from causeline.stages.model.alternatives import Alternatives
from causeline.stages.model.bundle import Manifest, shipped_folder
from causeline.stages.model.features import Features
from causeline.stages.model.libraries import explained, this_computer
from causeline.stages.model.prediction import Prediction

if TYPE_CHECKING:
    from causeline.stages.model.classifier import Classifier

# Unless this is set before it is imported, onnxruntime keeps a device ID and reports its use to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


@dataclass(frozen=True)
class Opinion:
    """What a bundle's encoder makes of a program, with the scorers that go on from there."""

    prediction: Prediction
    scorers: Mapping[str, Score]
    manifest: Manifest


def load(folder: Path | None) -> "Classifier":
    """Raises UnavailableError if the bundle, or a library that runs it, can't be loaded."""
    try:
        # onnxruntime takes a third of a second to import, which the first diagnosis shouldn't wait for.
        from causeline.stages.model.classifier import load_classifier
    except Exception as error:  # On an old processor, NumPy raises RuntimeError.
        raise explained(error, this_computer()) from error
    return load_classifier(folder or shipped_folder())


def consult(features: Features, folder: Path | None, cancel: Cancel | None) -> Opinion:
    """Raises UnavailableError, as `load` does."""
    classifier = load(folder)
    return Opinion(classifier.classify(features, cancel), classifier.scorers, classifier.manifest)


def suspicions(prediction: Prediction, document: Document) -> list[Candidate]:
    """Return a candidate for each kind of error, on the line that the encoder finds likeliest."""
    place = document.line_span(prediction.line)
    return [
        Candidate(
            Mistake.at(
                place, "model-suspicion", label, Certainty.LIKELY, variant=label, is_cause_a_guess=True
            ),
            Suspicion(),
        )
        for label in Label
        if label.is_error
    ]


def weigh(alternatives: Alternatives, score: Score, threshold: float) -> Weighing:
    scores = score(alternatives.clues)
    powers = [exp(each - max(scores)) for each in scores]
    no_error, *others = (each / sum(powers) for each in powers)
    weighed = list(zip(alternatives.candidates, others, strict=True))
    return Weighing(weighed, no_error, threshold)


def by_code_alone(prediction: Prediction, suspected: Sequence[Candidate]) -> Weighing:
    """Return the encoder's own answer, for when no other stage is on. Its likeliest label is then shown."""
    shares = prediction.probabilities
    weighed = [(each, shares[each.mistake.label]) for each in suspected]
    return Weighing(weighed, shares[Label.NO_ERROR], 0.0)
