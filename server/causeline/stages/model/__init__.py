"""The model stage: probabilities for the labels, the kinds of error in a file, and the lines as its cause."""

import os
from pathlib import Path

from causeline.core import Cancel, Certainty, Document, Mistake
from causeline.core.candidate import Candidate, Suspicion
from causeline.stages.model.bundle import shipped_folder
from causeline.stages.model.features import Features
from causeline.stages.model.prediction import Prediction

# Unless this is set before it is imported, onnxruntime keeps a device ID and reports its use to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def predict(features: Features, folder: Path | None, cancel: Cancel | None) -> Prediction:
    # onnxruntime takes a third of a second to import, which the first diagnosis shouldn't wait for.
    from causeline.stages.model.classifier import load_classifier

    return load_classifier(folder or shipped_folder()).classify(features, cancel)


def suspicions(prediction: Prediction, document: Document, *, is_sole_stage: bool) -> list[Candidate]:
    """Return the likeliest crash as a candidate. As the sole stage, the model names its likeliest label."""
    label = prediction.label if is_sole_stage else prediction.likeliest_crash
    place = document.line_span(prediction.line)
    mistake = Mistake.at(
        place, "model-suspicion", label, Certainty.LIKELY, variant=label, is_cause_a_guess=True
    )
    evidence = Suspicion(prediction.probabilities[label], prediction.threshold, is_sole_stage)
    return [Candidate(mistake, evidence)] if label.is_error else []
