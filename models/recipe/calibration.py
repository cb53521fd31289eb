"""Making a network's probabilities honest on programs that it wasn't trained on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from bench.metrics import calibration_error
from causeline import Label
from causeline.stages.model.classifier import Scores, softmax
from causeline.stages.model.features import Setting
from causeline.stages.model.prediction import CRASHES

_LABELS = list(Label)
# Keeps the offset of a label that the held-out programs lack from running off to minus infinity.
_PULL_TO_ZERO = 2.0
_LEAST_PRECISION = 0.8
_MOST_CORRECT_ACCUSED = 0.005
_FEWEST_SUSPICIONS = 10


@dataclass(frozen=True)
class HeldOut:
    """Held-out scores. `is_open` marks the programs with no other finding, where a suspicion matters."""

    logits: Scores
    labels: NDArray[np.int64]
    is_open: Mapping[Setting, NDArray[np.bool_]]


@dataclass(frozen=True)
class Calibration:
    temperature: float
    offsets: dict[Label, float]
    thresholds: dict[Setting, float]
    error_before: float
    error_after: float


def calibrate(held_out: HeldOut) -> Calibration:
    """Fit one temperature, and one offset a label, since mutants don't come in the real mix of labels."""

    def probabilities_for(parameters: Scores) -> Scores:
        return softmax(held_out.logits / np.exp(parameters[0]) + parameters[1:])

    def cost(parameters: Scores) -> float:
        of_truth = probabilities_for(parameters)[np.arange(len(held_out.labels)), held_out.labels]
        return float(-np.log(of_truth + 1e-12).sum() + _PULL_TO_ZERO * (parameters**2).sum())

    fitted = minimize(cost, np.zeros(len(Label) + 1), method="L-BFGS-B").x
    probabilities = probabilities_for(fitted)
    limits = {
        setting: _threshold(probabilities[is_open], held_out.labels[is_open])
        for setting, is_open in held_out.is_open.items()
    }
    return Calibration(
        temperature=round(float(np.exp(fitted[0])), 4),
        offsets={label: round(float(offset), 4) for label, offset in zip(Label, fitted[1:], strict=True)},
        thresholds={setting: limit for setting, limit in limits.items() if limit},
        error_before=_error(softmax(held_out.logits), held_out.labels),
        error_after=_error(probabilities, held_out.labels),
    )


def _threshold(probabilities: Scores, labels: NDArray[np.int64]) -> float | None:
    """Return the lowest probability from which suspected crashes are mostly right and spare correct code."""
    columns = np.array([_LABELS.index(label) for label in CRASHES])
    suspected, confidence = (
        columns[probabilities[:, columns].argmax(axis=1)],
        probabilities[:, columns].max(axis=1),
    )
    is_correct = labels == _LABELS.index(Label.NO_ERROR)
    for percent in range(50, 100):
        shown = confidence >= percent / 100
        if shown.sum() < _FEWEST_SUSPICIONS:
            break
        is_precise = (suspected == labels)[shown].mean() >= _LEAST_PRECISION
        if is_precise and (shown & is_correct).sum() <= _MOST_CORRECT_ACCUSED * is_correct.sum():
            return percent / 100
    return None


def _error(probabilities: Scores, labels: NDArray[np.int64]) -> float:
    return calibration_error(probabilities.max(axis=1), probabilities.argmax(axis=1) == labels)
