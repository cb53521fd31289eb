"""The model's own figures: how honest its probabilities and suspicions are, its lines, its size and speed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
from matplotlib.figure import Figure

from bench.benchmark import Figures
from bench.datasets.corpus import Problem, Submission, read_corpus
from bench.metrics import calibration_bins, calibration_error, share
from bench.records import DataError
from causeline import Assignment, Document, Settings
from causeline.core.candidate import Suspicion
from causeline.pipeline import finished_analysis
from causeline.pipeline.decision import Decision, decide
from causeline.stages.model import predict
from causeline.stages.model.bundle import shipped_folder
from causeline.stages.model.prediction import Prediction


@dataclass(frozen=True)
class _Answer:
    submission: Submission
    prediction: Prediction
    seconds: float
    without_model: Decision
    with_model: Decision


def report(folder: Path, split: str, settings: Settings, out: Path) -> tuple[str, Figures, list[Path]]:
    """Return a caption, the figures, and the files written."""
    corpus = [pair for pair in read_corpus(folder / split) if not pair[0].label.is_compile_error]
    if not corpus:
        raise DataError(f"{folder / split} has no programs that compile.")
    answers = [_ask(submission, problem, settings) for submission, problem in corpus]
    confidence = np.array([max(each.prediction.probabilities.values()) for each in answers])
    hits = np.array([each.prediction.label is each.submission.label for each in answers])
    added = [
        each for each in answers if each.with_model.label.is_error and not each.without_model.label.is_error
    ]
    placed = [each for each in answers if each.submission.cause_lines]
    figures: Figures = {
        "programs": len(answers),
        "calibration error": 100 * calibration_error(confidence, hits),
        "own findings": len(added),
        "own findings right": share(each.with_model.label is each.submission.label for each in added),
        "top line right": share(each.prediction.line in each.submission.cause_lines for each in placed),
        "median ms": 1000 * median(each.seconds for each in answers),
        "MB": sum(file.stat().st_size for file in (settings.model or shipped_folder()).iterdir()) / 1e6,
    }
    caption = (
        f"The model on the student corpus, {split} split, programs that compile. Run level: {settings.run}."
    )
    stem = f"model-{split}.run-{settings.run}"
    paths = [out / f"{stem}.json", out / f"{stem}.png"]
    paths[0].write_text(json.dumps({"description": caption, **figures}, indent=1) + "\n", encoding="utf-8")
    _draw(calibration_bins(confidence, hits), caption, paths[1])
    return caption, figures, paths


def _ask(submission: Submission, problem: Problem, settings: Settings) -> _Answer:
    assignment = Assignment(name=problem.id, files=("*",), prelude=problem.prelude)
    settings = settings.model_copy(update={"assignment": assignment, "trial_seconds": 0})
    analysis = finished_analysis(Document(submission.code), settings)
    others = [each for each in analysis.candidates if not isinstance(each.evidence, Suspicion)]
    features, without_model, with_model = (
        analysis.features(),
        decide(others, analysis.facts),
        analysis.decision(),
    )
    start = perf_counter()
    prediction = predict(features, settings.model, None)
    return _Answer(submission, prediction, perf_counter() - start, without_model, with_model)


def _draw(bins: Sequence[tuple[float, float, int]], caption: str, path: Path) -> None:
    figure = Figure(figsize=(5.2, 5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="grey", linestyle="--", label="honest")
    axes.plot(
        [said for said, _, _ in bins],
        [right for _, right, _ in bins],
        marker="o",
        label="the model (programs)",
    )
    for said, right, count in bins:
        axes.annotate(str(count), (said, right), textcoords="offset points", xytext=(6, -11), fontsize=8)
    axes.set(
        xlabel="Probability of its top label", ylabel="Share that is right", xlim=(0, 1.08), ylim=(0, 1.03)
    )
    axes.legend(loc="upper left")
    figure.suptitle(caption.replace(", programs", ",\nprograms"), fontsize=10, parse_math=False)
    figure.savefig(path, dpi=100)
