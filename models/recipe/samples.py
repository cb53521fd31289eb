"""The classifier's training data: real submissions, our own exercises, and mutants of both."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from multiprocessing import get_context
from multiprocessing.pool import Pool
from pathlib import Path
from random import Random

from pydantic import TypeAdapter, ValidationError
from rich.console import Console
from rich.progress import track

from bench.corpus import Problem, Submission, read_corpus
from bench.records import DataError, first_complaint, read_text
from causeline import Document, Label
from models.recipe.exercises import load_exercises
from models.recipe.labelling import SECONDS, Verdict, imports_only_plain_modules, label_program
from models.recipe.mutations.breeding import Specimen, breed

_PARENT_LINES = 30
_PARENTS_PER_PROBLEM = 40
# Far below a mutant's limit, so that a mutant out of time is endless, not just slow like its parent.
_PARENT_SECONDS = SECONDS / 10


@dataclass(frozen=True)
class Sample:
    """A labelled program. `origin` is its corpus source, `exercise`, or `mutation:<name>`."""

    problem: str
    origin: str
    code: str
    prelude: str
    label: Label
    cause_line: int | None
    effect_line: int | None


def build_samples(corpus_folder: Path | None, mutants: int, seed: int, jobs: int) -> list[Sample]:
    """The corpus's submissions, the exercises and up to `mutants` mutants, each program once per problem.

    This runs the corpus's programs. Its workers are spawned, so a calling script needs a `__main__` guard.
    """
    random = Random(seed)
    corpus = read_corpus(corpus_folder) if corpus_folder else []
    exercises = [
        Specimen(exercise.id, solution, exercise.tests, is_exercise=True)
        for exercise in load_exercises()
        for solution in exercise.solutions
    ]
    samples = [_real_sample(submission, problem) for submission, problem in corpus]
    samples += [
        Sample(each.problem, "exercise", each.code, "", Label.NO_ERROR, None, None) for each in exercises
    ]
    samples = list({(sample.problem, sample.code): sample for sample in samples}.values())
    if mutants <= 0:
        return samples

    with _workers(jobs) as pool:

        def judge(specimens: Sequence[Specimen], seconds: float = SECONDS) -> list[Verdict]:
            runs = [(each.code, each.tests, each.prelude, seconds) for each in specimens]
            return pool.starmap(label_program, runs, chunksize=8)

        candidates = _short_correct_programs(corpus, random)
        verdicts = zip(candidates, judge(candidates, _PARENT_SECONDS), strict=True)
        parents = exercises + [each for each, verdict in verdicts if verdict.label is Label.NO_ERROR]
        bred = breed(parents, mutants, {sample.code for sample in samples}, judge, random)
        progress = track(bred, "Labelling mutants", total=mutants, console=Console(stderr=True))
        return samples + [_mutant_sample(specimen, verdict) for specimen, verdict in progress]


def write_samples(samples: Iterable[Sample], path: Path) -> None:
    """One JSON object a line. The file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(path.name + ".part")
    with unfinished.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(asdict(sample)) + "\n" for sample in samples)
    unfinished.replace(path)


def read_samples(path: Path) -> list[Sample]:
    """What `write_samples` wrote. Raises DataError."""
    adapter = TypeAdapter(Sample)
    samples = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        try:
            samples.append(adapter.validate_json(line))
        except ValidationError as error:
            raise DataError(f"{path}, line {number}: {first_complaint(error)}.") from error
    return samples


def _tidy(code: str) -> str:
    """One kind of line end and one at the end, as every mutant has: else they would tell real from made."""
    return Document(code).source.rstrip() + "\n"


def _real_sample(submission: Submission, problem: Problem) -> Sample:
    return Sample(
        problem=problem.id,
        origin=submission.source,
        code=_tidy(submission.code),
        prelude=problem.prelude,
        label=submission.label,
        cause_line=submission.cause_lines[0] if len(submission.cause_lines) == 1 else None,
        effect_line=submission.effect_line,
    )


def _mutant_sample(specimen: Specimen, verdict: Verdict) -> Sample:
    return Sample(
        problem=specimen.problem,
        origin=f"mutation:{specimen.history}",
        code=specimen.code,
        prelude=specimen.prelude,
        label=verdict.label,
        cause_line=specimen.line if verdict.label.is_error else None,
        effect_line=verdict.line,
    )


def _short_correct_programs(corpus: Sequence[tuple[Submission, Problem]], random: Random) -> list[Specimen]:
    by_problem: dict[str, dict[str, Specimen]] = defaultdict(dict)
    for submission, problem in corpus:
        code = _tidy(submission.code)
        is_fit = code.count("\n") <= _PARENT_LINES and imports_only_plain_modules(code)
        if submission.label is Label.NO_ERROR and problem.tests and is_fit:
            by_problem[problem.id][code] = Specimen(problem.id, code, tuple(problem.tests), problem.prelude)
    return [
        specimen
        for programs in by_problem.values()
        for specimen in random.sample(list(programs.values()), min(len(programs), _PARENTS_PER_PROBLEM))
    ]


@contextmanager
def _workers(jobs: int) -> Iterator[Pool]:
    """Fresh processes, which are cheap to fork, with the order of sets fixed so that labels repeat."""
    before = os.environ.get("PYTHONHASHSEED")
    os.environ["PYTHONHASHSEED"] = "0"
    try:
        with get_context("spawn").Pool(jobs) as pool:
            yield pool
    finally:
        if before is None:
            del os.environ["PYTHONHASHSEED"]
        else:
            os.environ["PYTHONHASHSEED"] = before
