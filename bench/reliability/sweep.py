"""Searches for internal errors on every program of the corpora, and on some half-typed ones."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.benchmark import Benchmark, without_tests
from bench.datasets import pymeta_sample, students
from bench.datasets.corpus import SPLITS
from bench.records import DataError
from bench.reliability.faults import internal_errors
from causeline import Assignment, Document, Language, Settings


@dataclass(frozen=True)
class Sample:
    group: str
    id: str
    code: str
    assignment: Assignment | None = None


def samples(data: Path, prefixed: int, splits: Sequence[str] = SPLITS) -> list[Sample]:
    """Return each line-by-line prefix of `prefixed` programs under `data`, and then every program."""
    corpora = list(_corpora(data, splits))
    if not corpora:
        raise DataError(f"{data} holds neither students/SPLIT/ nor pymeta-sample/SPLIT.jsonl.")
    whole = [
        # Every other one is rehearsed, so that both ways of running are met. A prelude is always needed.
        Sample(
            corpus.name, case.id, case.code, without_tests(case.assignment) if turn % 2 else case.assignment
        )
        for corpus in corpora
        for turn, case in enumerate(corpus.cases)
    ]
    drawn = random.Random(0).sample(whole, min(prefixed, len(whole)))
    return [*(prefix for sample in drawn for prefix in _prefixes(sample)), *whole]


def sweep(chosen: Sequence[Sample], settings: Settings) -> Iterator[tuple[Sample, list[str]]]:
    """Yield each sample with its internal errors. The languages take turns, two samples each."""
    languages = list(Language)
    for turn, sample in enumerate(chosen):
        changes = {"assignment": sample.assignment, "language": languages[turn // 2 % len(languages)]}
        yield sample, internal_errors(Document(sample.code), settings.model_copy(update=changes))


def _corpora(data: Path, splits: Sequence[str]) -> Iterator[Benchmark]:
    for split in splits:
        if (data / "pymeta-sample" / f"{split}.jsonl").exists():
            yield pymeta_sample.load(data / "pymeta-sample", split)
    for split in splits:
        if (data / "students" / split).is_dir():
            yield students.load(data / "students", split)


def _prefixes(sample: Sample) -> Iterator[Sample]:
    lines = Document(sample.code).lines
    for count, line in enumerate(lines, 1):
        if line.strip():
            name = f"of {sample.group} {sample.id}, to line {count}"
            yield Sample("prefixes", name, "\n".join(lines[:count]), without_tests(sample.assignment))
