"""The model stage: probabilities for the labels, the kinds of error in a file, and the lines as its cause."""

import os
from pathlib import Path

from causeline.cancel import Cancel
from causeline.model.bundle import shipped_folder
from causeline.model.marking import Marked
from causeline.model.opinion import Opinion

# Unless this is set before it is imported, onnxruntime keeps a device ID and reports its use to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def judge(marked: Marked, folder: Path | None, cancel: Cancel | None) -> Opinion:
    # onnxruntime takes a third of a second to import, which the first diagnosis shouldn't wait for.
    from causeline.model.classifier import load_classifier

    return load_classifier(folder or shipped_folder()).classify(marked, cancel)
