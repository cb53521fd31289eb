"""Real submissions to train on: a corpus folder, or PyMETA's official `train.csv`."""

from collections.abc import Collection
from pathlib import Path

from bench.datasets.corpus import Problem, Submission, read_corpus
from bench.datasets.csv_rows import read_rows
from bench.datasets.pymeta_files import read_split
from bench.records import DataError, read_text

_NEVER_TRAINED_ON = ("dublin", "itap")
_PYMETA, _QUESTION = "pymeta", "questionId"


def read_submissions(folder: Path, exclude: Collection[str] = ()) -> list[tuple[Submission, Problem]]:
    """Return the folder's submissions, less those of the sources in `exclude`. Raises DataError."""
    is_pymeta = (folder / "train.csv").exists() and not (folder / "submissions.jsonl").exists()
    pairs = _read_pymeta(folder) if is_pymeta else read_corpus(folder)
    sources = {submission.source.casefold() for submission, _ in pairs}
    left_out = {name.casefold() for name in exclude}
    if unknown := sorted(left_out - sources):
        present = ", ".join(sorted(sources))
        raise DataError(f"{folder} has no source called {unknown[0]!r} to leave out. It has: {present}.")
    if barred := sorted(sources.intersection(_NEVER_TRAINED_ON) - left_out):
        raise DataError(
            f"{folder} holds programs from {' and '.join(barred)}, which may never be trained on: "
            "no licence is known to allow it. Exclude them, or use another folder."
        )
    return [pair for pair in pairs if pair[0].source.casefold() not in left_out]


def _read_pymeta(folder: Path) -> list[tuple[Submission, Problem]]:
    """Return PyMETA's rows with their own labels. They have no tests, so they are never run or mutated."""
    split = read_split(folder, "train")
    rows = read_rows(read_text(folder / "train.csv"), split.origin, (), optional=(_QUESTION,))
    pairs = []
    for number, (answer, row) in enumerate(zip(split.answers, rows, strict=True)):
        question = row.fields.get(_QUESTION, "").strip() or f"row-{number}"
        problem = Problem(id=f"{_PYMETA}/{question}", source=_PYMETA, tests=[])
        submission = Submission(
            id=str(number), problem=problem.id, source=_PYMETA, code=answer.code, label=answer.label
        )
        pairs.append((submission, problem))
    return pairs
