"""Searches for internal errors on every program of the corpora, and on some half-typed ones."""

import multiprocessing
import os
import random
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from bench.benchmark import Benchmark, without_tests
from bench.datasets import pymeta_sample, students
from bench.datasets.corpus import SPLITS
from bench.records import DataError
from bench.reliability.faults import answer_and_errors, internal_errors
from bench.reliability.ways import drawn_way
from causeline import Assignment, CourseTest, Depth, Document, Language, RunStatus, Settings
from causeline.pipeline.context import load_context

PREFIXES = "prefixes"
_ONE_PORTABLE_IN = 10


@dataclass(frozen=True)
class Sample:
    group: str
    id: str
    code: str
    assignment: Assignment | None = None
    tests: Sequence[CourseTest] = ()
    """The program's tests, even where its `assignment` is given none."""


@dataclass(frozen=True)
class Tried:
    """How a program fared in one of the ways of running."""

    way: str
    errors: list[str]
    was_run: bool
    has_test_results: bool
    has_findings: bool


def samples(
    data: Path, prefixed: int, splits: Sequence[str] = SPLITS, limit: int | None = None
) -> list[Sample]:
    """Return each line-by-line prefix of `prefixed` programs under `data`, and then the programs."""
    corpora = list(_corpora(data, splits))
    if not corpora:
        raise DataError(f"{data} holds neither students/SPLIT/ nor pymeta-sample/SPLIT.jsonl.")
    whole = [
        # Every other one is rehearsed, so that both ways of running are met. A prelude is always needed.
        Sample(
            corpus.name,
            case.id,
            case.code,
            without_tests(case.assignment) if turn % 2 else case.assignment,
            case.assignment.tests if case.assignment else (),
        )
        for corpus in corpora
        for turn, case in enumerate(corpus.cases)
    ]
    whole = random.Random(0).sample(whole, min(limit, len(whole))) if limit else whole
    drawn = random.Random(0).sample(whole, min(prefixed, len(whole)))
    return [*(prefix for sample in drawn for prefix in _prefixes(sample)), *whole]


def sweep(chosen: Sequence[Sample], settings: Settings) -> Iterator[tuple[Sample, list[str]]]:
    """Yield each sample with its internal errors. The languages take turns, two samples each."""
    languages = list(Language)
    for turn, sample in enumerate(chosen):
        changes = {"assignment": sample.assignment, "language": languages[turn // 2 % len(languages)]}
        yield sample, internal_errors(Document(sample.code), settings.model_copy(update=changes))


def sweep_ways(
    chosen: Sequence[Sample], settings: Settings, ways: Sequence[str], seed: int
) -> Iterator[tuple[Sample, Tried, bool]]:
    """Yield each sample that one of the ways suits, how it fared, and whether under the portable runner."""
    # A process keeps its runner, so the other one needs a process of its own.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _choose_portable_runner) as portable:
        for sample in chosen:
            name = f"{seed} {sample.group} {sample.id}"
            if is_portable := random.Random(f"runner {name}").randrange(_ONE_PORTABLE_IN) == 0:
                tried = portable.submit(try_a_way, sample, settings, ways, name).result()
            else:
                tried = try_a_way(sample, settings, ways, name)
            if tried:
                yield sample, tried, is_portable


def _choose_portable_runner() -> None:
    os.environ["CAUSELINE_PORTABLE_RUNNER"] = "1"


def try_a_way(sample: Sample, settings: Settings, ways: Sequence[str], seed: str) -> Tried | None:
    """Put a program through one of the ways, which the seed picks along with the language and the depth."""
    chance = random.Random(seed)
    if not (drawn := drawn_way(sample.code, sample.tests, ways, chance)):
        return None
    way, setup = drawn
    changes = {
        "assignment": sample.assignment and sample.assignment.model_copy(update={"tests": setup.tests}),
        "language": chance.choice(list(Language)),
        "depth": chance.choice(list(Depth)),
        "trial_seconds": setup.trial_seconds,
    }
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        document = setup.written_to(Path(folder).resolve())
        context = load_context(document, settings.model_copy(update=changes))
        last, errors = answer_and_errors(
            document, lambda: setup.ask(replace(context, examples=setup.examples))
        )
    run = last.run if last else None
    was_run = bool(run and run.status is RunStatus.RAN)
    return Tried(way, errors, was_run, bool(run and run.has_results), bool(last and last.findings))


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
            yield Sample(PREFIXES, name, "\n".join(lines[:count]), without_tests(sample.assignment))
