"""The measures, as percentages. An F1 with nothing to count is 0."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

from bench.benchmark import Confusion, Figures, Table
from causeline import Category, Label

NO_CRASH = "NoCrash"


@dataclass(frozen=True)
class Classified:
    """Gold and predicted classes, one of each for every program. Averages are over `classes`."""

    gold: Sequence[str]
    predicted: Sequence[str]
    classes: Sequence[str]
    weights: Sequence[float] | None = None

    def accuracy(self) -> float:
        return 100 * float(metrics.accuracy_score(self.gold, self.predicted, sample_weight=self.weights))

    def f1(self, average: str) -> float:
        return 100 * float(
            metrics.f1_score(
                self.gold,
                self.predicted,
                labels=self.classes,
                average=average,
                sample_weight=self.weights,
                zero_division=0,
            )
        )

    def summary(self) -> Figures:
        return {"macro F1": self.f1("macro"), "weighted F1": self.f1("weighted"), "accuracy": self.accuracy()}

    def per_class(self) -> Table:
        precisions, recalls, f1s, _ = metrics.precision_recall_fscore_support(
            self.gold,
            self.predicted,
            labels=self.classes,
            sample_weight=self.weights,
            average=None,
            zero_division=0,
        )
        return {
            name: _class_figures(precision, recall, f1, self.gold.count(name), self.predicted.count(name))
            for name, precision, recall, f1 in zip(self.classes, precisions, recalls, f1s, strict=True)
        }

    def confusion(self, classes: Sequence[str] | None = None) -> Confusion:
        """Count programs, unweighted. Give `classes` where a prediction may lie outside the usual ones."""
        classes = classes or self.classes
        counts = metrics.confusion_matrix(self.gold, self.predicted, labels=classes)
        return Confusion(classes, counts.tolist())


def share(hits: Iterable[bool]) -> float | None:
    """Return the percentage of the values that are true, or None if there are none."""
    values = list(hits)
    return 100 * fmean(values) if values else None


def crash_class(label: Label) -> str:
    """Return the label's name, or NoCrash for NoError and LogicError."""
    return label.value if label.category is Category.EXPLICIT_ERROR else NO_CRASH


def overprediction(gold: Sequence[str], predicted: Sequence[str]) -> float | None:
    """Return the share of each other class that was called LogicError, averaged over those that occur."""
    pairs = list(zip(gold, predicted, strict=True))
    shares = [
        fmean(guess == Label.LOGIC_ERROR for truth, guess in pairs if truth == name)
        for name in set(gold) - {Label.LOGIC_ERROR}
    ]
    return 100 * fmean(shares) if shares else None


def set_scores(
    gold: Sequence[Sequence[Label]], predicted: Sequence[Collection[Label]]
) -> tuple[Figures, Table]:
    """Score several errors a program, overall and for each of the 13 error labels."""
    classes = [label.value for label in Label if label.is_error]
    binarizer = MultiLabelBinarizer(classes=classes)
    truth, guess = binarizer.fit_transform(gold), binarizer.transform(predicted)

    def f1(average: str) -> float:
        return 100 * float(metrics.f1_score(truth, guess, average=average, zero_division=0))

    overall = {
        "exact set": 100 * float(metrics.accuracy_score(truth, guess)),
        "sample F1": f1("samples"),
        "micro F1": f1("micro"),
        "macro F1": f1("macro"),
        "contains": share(labels[0] in named for labels, named in zip(gold, predicted, strict=True)),
        "mean set size": fmean(map(len, predicted)),
    }
    precisions, recalls, f1s, supports = metrics.precision_recall_fscore_support(
        truth, guess, average=None, zero_division=0
    )
    rows = zip(classes, precisions, recalls, f1s, supports, guess.sum(axis=0), strict=True)
    return overall, {name: _class_figures(*figures) for name, *figures in rows}


def _class_figures(precision: float, recall: float, f1: float, programs: int, predicted: int) -> Figures:
    return {
        "precision": 100 * float(precision) if predicted else None,
        "recall": 100 * float(recall) if programs else None,
        "F1": 100 * float(f1),
        "programs": int(programs),
        "predicted": int(predicted),
    }


def calibration_bins(
    confidence: NDArray[np.float64], hits: NDArray[np.bool_], weights: NDArray[np.float64]
) -> list[tuple[float, float, float]]:
    """Return the mean probability, share right and total weight for each tenth of probability that occurs."""
    tenths = np.minimum((confidence * 10).astype(int), 9)
    groups = (tenths == tenth for tenth in np.unique(tenths))
    return [
        (
            float(np.average(confidence[group], weights=weights[group])),
            float(np.average(hits[group], weights=weights[group])),
            float(weights[group].sum()),
        )
        for group in groups
    ]


def calibration_error(
    confidence: NDArray[np.float64], hits: NDArray[np.bool_], weights: NDArray[np.float64]
) -> float:
    """Return the mean gap between the label's probability and how often it is right."""
    bins = calibration_bins(confidence, hits, weights)
    return sum(abs(said - right) * weight for said, right, weight in bins) / float(weights.sum())
