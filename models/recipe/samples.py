"""The classifier's training data: real submissions, our own exercises, and mutants of both."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from random import Random

from pydantic import TypeAdapter, ValidationError
from rich.console import Console
from rich.progress import track

from bench.datasets.corpus import Problem, Submission
from bench.records import DataError, first_complaint, read_text
from causeline import Document, Label
from models.recipe.duplicates import skeleton
from models.recipe.exercises import Exercise, load_data_science, load_exercises, missing_libraries
from models.recipe.labelling import (
    Draft,
    LabelledDraft,
    Labeller,
    Test,
    imports_only_plain_modules,
    label_draft,
)
from models.recipe.mutations.mixes import DATA_SCIENCE, FIRST_COURSE
from models.recipe.mutations.sampling import sample_mutants
from models.recipe.sources import read_submissions

_SEED_LINES = 30
_SEEDS_PER_PROBLEM = 40
_TESTS_PER_PROBLEM = 3
_DATA_SCIENCE_SHARE = 0.07
# Fewer mutants are not worth the seconds that it takes to import the libraries.
_FEWEST_DATA_SCIENCE_MUTANTS = 25


@dataclass(frozen=True)
class Sample:
    """A labelled program. `origin` is its corpus source, `exercise`, or `mutation:<name>[+<name>...]`.

    `kinds` are all the kinds of error known to be in it, `label` first, and none for a correct program.
    A combined mutant has one of the `cause_lines` for each kind, in the same order.
    """

    problem: str
    origin: str
    code: str
    prelude: str
    label: Label
    cause_lines: tuple[int, ...]
    effect_line: int | None
    kinds: tuple[Label, ...]

    @property
    def with_prelude(self) -> tuple[str, str]:
        return self.code, self.prelude

    @property
    def is_real(self) -> bool:
        return self.origin != "exercise" and not self.origin.startswith("mutation:")


def build_samples(
    corpus_folder: Path | None,
    mutants: int,
    seed: int,
    jobs: int,
    *,
    exclude: Collection[str] = (),
    extra: Sequence[Path] = (),
    held_out: Iterable[str] = (),
) -> list[Sample]:
    """Return the folder's submissions, the exercises and up to `mutants` mutants, each once per problem.

    The folder is a corpus or has PyMETA's `train.csv`. Sources in `exclude` are left out, and the corpora in
    `extra` are added. A near-duplicate of a program in `held_out` is neither kept nor mutated.
    Raises DataError.

    This runs the corpus's programs. With several `jobs`, a calling script needs a `__main__` guard.
    """
    random, console = Random(seed), Console(stderr=True)
    barred = set(map(skeleton, held_out))

    def is_allowed(code: str) -> bool:
        return not barred or skeleton(code) not in barred

    corpus = read_submissions(corpus_folder, exclude) if corpus_folder else []
    corpus += [pair for folder in extra for pair in read_submissions(folder)]
    corpus = [pair for pair in corpus if is_allowed(pair[0].code)]
    exercises = [each for each in _solutions(load_exercises()) if is_allowed(each.code)]
    science_count = round(mutants * _DATA_SCIENCE_SHARE)
    scripts = [each for each in _solutions(_data_science(science_count, console)) if is_allowed(each.code)]
    science_count = science_count if scripts else 0

    samples = [real_sample(submission, problem) for submission, problem in corpus]
    samples += [
        Sample(each.problem, "exercise", each.code, each.prelude, Label.NO_ERROR, (), None, ())
        for each in exercises + scripts
    ]
    samples = list({(sample.problem, sample.code): sample for sample in samples}.values())
    if mutants <= 0:
        return samples

    known = {sample.code for sample in samples}
    seeds = exercises + _short_correct_programs(corpus, random)
    with _labeller(jobs) as labeller:
        labelled = chain(
            sample_mutants(scripts, DATA_SCIENCE, science_count, known, labeller, random),
            sample_mutants(seeds, FIRST_COURSE, mutants - science_count, known, labeller, random),
        )
        progress = track(labelled, "Labelling mutants", total=mutants, console=console)
        return samples + [_mutant_sample(each) for each in progress if is_allowed(each.draft.code)]


def without_near_duplicates(samples: Iterable[Sample], held_out: Iterable[str]) -> list[Sample]:
    """Return the samples that differ from every held-out program by more than names, comments and spacing."""
    barred = set(map(skeleton, held_out))
    return [sample for sample in samples if skeleton(sample.code) not in barred]


def split_by_problem(samples: Sequence[Sample], share: float, seed: int) -> tuple[list[Sample], list[Sample]]:
    """Return the samples to train on, and those of `share` of the problems to hold out. Raises DataError.

    A program with a near-duplicate among the held-out ones is dropped from the first half.
    """
    if not 0 < share < 1:
        raise DataError(f"The share of problems to hold out must be between 0 and 1, not {share}.")
    problems = sorted({sample.problem for sample in samples})
    if len(problems) < 2:
        raise DataError(f"Splitting by problem takes at least 2 problems, not {len(problems)}.")
    count = min(max(round(share * len(problems)), 1), len(problems) - 1)
    chosen = set(Random(seed).sample(problems, count))
    held_out = [sample for sample in samples if sample.problem in chosen]
    rest = (sample for sample in samples if sample.problem not in chosen)
    return without_near_duplicates(rest, (sample.code for sample in held_out)), held_out


def write_samples(samples: Iterable[Sample], path: Path) -> None:
    """Write one JSON object a line. The file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(path.name + ".part")
    with unfinished.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(asdict(sample)) + "\n" for sample in samples)
    unfinished.replace(path)


def read_samples(path: Path) -> list[Sample]:
    """Return the samples that `write_samples` wrote. Raises DataError."""
    adapter = TypeAdapter(Sample)
    samples = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        try:
            samples.append(adapter.validate_json(line))
        except ValidationError as error:
            raise DataError(f"{path}, line {number}: {first_complaint(error)}.") from error
    return samples


def _data_science(mutants: int, console: Console) -> list[Exercise]:
    if mutants < _FEWEST_DATA_SCIENCE_MUTANTS:
        return []
    if missing := missing_libraries():
        console.print(f"Skipping the data-science scripts. To train on them, install {', '.join(missing)}.")
        return []
    return load_data_science()


def _solutions(exercises: Iterable[Exercise]) -> list[Draft]:
    return [
        Draft(each.id, solution, each.tests, each.prelude, each.libraries, is_exercise=True)
        for each in exercises
        for solution in each.solutions
    ]


def _tidy(code: str) -> str:
    """Return the code with line ends like a mutant's, so that they can't tell real from made."""
    return Document(code).source.rstrip() + "\n"


def real_sample(submission: Submission, problem: Problem) -> Sample:
    is_error = submission.label.is_error
    return Sample(
        problem=problem.id,
        origin=submission.source,
        code=_tidy(submission.code),
        prelude=problem.prelude,
        label=submission.label,
        cause_lines=submission.cause_lines if is_error else (),
        effect_line=submission.effect_line,
        kinds=(submission.label,) if is_error else (),
    )


def _mutant_sample(labelled: LabelledDraft) -> Sample:
    return Sample(
        problem=labelled.draft.problem,
        origin=f"mutation:{labelled.draft.history}",
        code=labelled.draft.code,
        prelude=labelled.draft.prelude,
        label=labelled.label,
        cause_lines=labelled.draft.lines if labelled.kinds else (),
        effect_line=labelled.effect_line,
        kinds=labelled.kinds,
    )


def _short_correct_programs(corpus: Sequence[tuple[Submission, Problem]], random: Random) -> list[Draft]:
    by_problem: dict[str, dict[str, Draft]] = defaultdict(dict)
    for submission, problem in corpus:
        code = _tidy(submission.code)
        is_fit = code.count("\n") <= _SEED_LINES and imports_only_plain_modules(code)
        if submission.label is Label.NO_ERROR and problem.tests and is_fit:
            by_problem[problem.id][code] = Draft(problem.id, code, _few(problem.tests), problem.prelude)
    return [
        draft
        for programs in by_problem.values()
        for draft in random.sample(list(programs.values()), min(len(programs), _SEEDS_PER_PROBLEM))
    ]


def _few(tests: Sequence[Test]) -> tuple[Test, ...]:
    """Return the first test and the shortest others, which are quick and tend to be the edge cases."""
    others = sorted(tests[1:], key=lambda test: sum(map(len, test.values())))
    return (tests[0], *others[: _TESTS_PER_PROBLEM - 1])


@contextmanager
def _labeller(jobs: int) -> Iterator[Labeller]:
    """Provide a function that labels drafts, with a process a job, as each runs one program at a time."""
    if jobs <= 1:
        yield partial(map, label_draft)
        return
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        yield partial(pool.map, label_draft, chunksize=4)
