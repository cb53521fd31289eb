"""The model's own figures: how honest its probabilities and findings are, its size and its speed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
from matplotlib.figure import Figure

from bench.benchmark import Figures
from bench.datasets.corpus import Problem, Submission, read_corpus
from bench.metrics import calibration_bins, calibration_error, share
from bench.mix import mix_weights
from bench.records import DataError
from bench.workers import mapped
from causeline import Assignment, Document, Label, Settings, Stage
from causeline.pipeline import finished_analysis
from causeline.pipeline.decision import label_on_its_word
from causeline.stages.model import load
from causeline.stages.model.bundle import shipped_folder


@dataclass(frozen=True)
class _Answer:
    truth: Label
    label: Label
    probability: float
    seconds: float
    rests_on_the_model: bool
    was_held_back: bool
    """The model found another label likelier, but not likely enough to show."""


def report(
    folder: Path, split: str, settings: Settings, out: Path, jobs: int = 1
) -> tuple[str, Figures, list[Path]]:
    """Return a caption, the figures, and the files written."""
    corpus = [pair for pair in read_corpus(folder / split) if not pair[0].label.is_compile_error]
    if not corpus:
        raise DataError(f"{folder / split} has no programs that compile.")
    answers = list(mapped(partial(_ask, settings), corpus, jobs=jobs, chunk=8))
    confidence = np.array([each.probability for each in answers])
    hits = np.array([each.label is each.truth for each in answers])
    weights = np.array(mix_weights([each.truth for each in answers]))
    own = [each for each in answers if each.rests_on_the_model]
    figures: Figures = {
        "programs": len(answers),
        "calibration error": 100 * calibration_error(confidence, hits, weights),
        "in the split's own mix": 100 * calibration_error(confidence, hits, np.ones(len(hits))),
        "own findings": len(own),
        "with the right label": share(each.label is each.truth for each in own),
        "in a faulty program": share(each.truth.is_error for each in own),
        "held back": share(each.was_held_back for each in answers),
        "median ms": 1000 * median(each.seconds for each in answers),
        "MB": sum(file.stat().st_size for file in (settings.model or shipped_folder()).iterdir()) / 1e6,
    }
    caption = (
        f"The model on the student corpus, {split} split, programs that compile. Run level: {settings.run}."
    )
    stem = f"model-{split}.run-{settings.run}"
    paths = [out / f"{stem}.json", out / f"{stem}.png"]
    paths[0].write_text(json.dumps({"description": caption, **figures}, indent=1) + "\n", encoding="utf-8")
    _draw(calibration_bins(confidence, hits, weights), caption, paths[1])
    return caption, figures, paths


def _ask(settings: Settings, entry: tuple[Submission, Problem]) -> _Answer:
    submission, problem = entry
    assignment = Assignment(name=problem.id, files=("*",), prelude=problem.prelude)
    changes = {"assignment": assignment, "stages": settings.stages - {Stage.CAUSE}}
    analysis = finished_analysis(Document(submission.code), settings.model_copy(update=changes))
    diagnosis, weighing = analysis.conclusion().diagnosis, analysis.weighing
    if diagnosis.probability is None or not diagnosis.probabilities:
        raise DataError(" ".join(diagnosis.notices) or "These figures need the model stage.")
    rests = bool(weighing and label_on_its_word(analysis.candidates, analysis.facts, weighing))
    own = weighing.probabilities if weighing else diagnosis.probabilities
    was_held_back = max(own, key=own.__getitem__) is not diagnosis.label
    # The analysis and its classifier both keep the encoder's reading, and a copy starts without it.
    classifier, start = replace(load(settings.model)), perf_counter()
    classifier.classify(analysis.features())
    analysis.ask_model()
    seconds = perf_counter() - start
    return _Answer(submission.label, diagnosis.label, diagnosis.probability, seconds, rests, was_held_back)


def _draw(bins: Sequence[tuple[float, float, float]], caption: str, path: Path) -> None:
    figure = Figure(figsize=(5.2, 5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="grey", linestyle="--", label="honest")
    axes.plot(
        [said for said, _, _ in bins],
        [right for _, right, _ in bins],
        marker="o",
        label="Causeline (programs, weighted to PyMETA's mix)",
    )
    for said, right, count in bins:
        axes.annotate(f"{count:.0f}", (said, right), textcoords="offset points", xytext=(6, -11), fontsize=8)
    axes.set(xlabel="Probability of the label", ylabel="Share that is right", xlim=(0, 1.08), ylim=(0, 1.03))
    axes.legend(loc="upper left")
    figure.suptitle(caption.replace(", programs", ",\nprograms"), fontsize=10, parse_math=False)
    figure.savefig(path, dpi=100)
