"""The model stage: probabilities for the 14 labels, and a suspicion where the model is sure enough."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from causeline.cancel import Cancel
from causeline.document import Document
from causeline.mistake import Certainty, Mistake
from causeline.model.bundle import shipped_folder
from causeline.model.marking import Marked
from causeline.taxonomy import Label


@dataclass(frozen=True)
class Judgement:
    """`suspicion` is the most probable label if that is an error, and `likely` only past its threshold."""

    probabilities: Mapping[Label, float]
    suspicion: Mistake | None


def judge(document: Document, marked: Marked, folder: Path | None, cancel: Cancel | None) -> Judgement:
    # onnxruntime takes a third of a second to import, which the first diagnosis shouldn't wait for.
    from causeline.model.classifier import load_classifier

    classifier = load_classifier(folder or shipped_folder())
    opinion = classifier.classify(marked, cancel)
    if not opinion.label.is_error:
        return Judgement(opinion.probabilities, None)
    is_sure = opinion.probabilities[opinion.label] >= classifier.manifest.thresholds.get(
        opinion.label, float("inf")
    )
    place = document.line_span(opinion.line)
    suspicion = Mistake(
        rule="model-suspicion",
        variant=opinion.label,
        label=opinion.label,
        certainty=Certainty.LIKELY if is_sure else Certainty.POSSIBLE,
        cause=place,
        effect=place,
    )
    return Judgement(opinion.probabilities, suspicion)
