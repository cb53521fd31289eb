"""The model stage: probabilities for the labels, the kinds of error in a file, and the lines as its cause."""

import os
from pathlib import Path

from causeline.core.cancel import Cancel
from causeline.stages.model.bundle import shipped_folder
from causeline.stages.model.features import Features
from causeline.stages.model.prediction import Prediction

# Unless this is set before it is imported, onnxruntime keeps a device ID and reports its use to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def predict(features: Features, folder: Path | None, cancel: Cancel | None) -> Prediction:
    # onnxruntime takes a third of a second to import, which the first diagnosis shouldn't wait for.
    from causeline.stages.model.classifier import load_classifier

    return load_classifier(folder or shipped_folder()).classify(features, cancel)
