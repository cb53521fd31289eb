"""Trying every edit on programs whose cause lines are known, and keeping what came of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from rich.console import Console
from rich.progress import track

from bench.datasets.corpus import Problem, Submission
from bench.datasets.students import assignment
from bench.workers import mapped
from causeline import Document, RunLevel, Settings, Stage
from causeline.pipeline import finished_analysis
from causeline.source.program import Program
from causeline.stages.cause.trials.case import Case, open_case
from causeline.stages.cause.trials.edits import edits_of
from causeline.stages.cause.trials.judging import Judge
from causeline.stages.cause.trials.search import Trial, run_trials
from models.recipe.exercises import load_exercises
from models.recipe.ranking.mutants import Faulty, draw_mutants

_STAGES = frozenset({Stage.SYNTAX, Stage.RULES, Stage.RUN, Stage.CAUSE})
_MOST_JOBS = 900
_STEPS_IN_ALL = 20_000_000
_MOST_SLOW_EDITS = 20
# The jobs run out long before, unless edits leave the program stuck where no limit of its own can end it.
_MOST_SECONDS = 20


@dataclass(frozen=True)
class TrialRecord:
    """A faulty program's trials. It holds evidence and no clues, so it outlasts a change to those."""

    problem: str
    code: str
    prelude: str
    cause_lines: tuple[int, ...]
    fix: str | None
    is_real: bool
    case: Case
    trials: tuple[Trial, ...]


def gather_trials(
    corpus: Sequence[tuple[Submission, Problem]], mutants: int, seed: int, jobs: int
) -> list[TrialRecord]:
    """Return the records of the submissions with cause lines, and of up to `mutants` mutants of exercises.

    This runs the corpus's programs. With several `jobs`, a calling script needs a `__main__` guard.
    """
    programs = [
        Faulty(task.id, each.code, tuple(task.tests), task.prelude, each.cause_lines, each.fix, is_real=True)
        for each, task in corpus
        if each.cause_lines and task.tests and not each.label.is_compile_error
    ]
    programs += draw_mutants(load_exercises(), mutants, Random(seed)) if mutants > 0 else []
    records = mapped(record_of, programs, jobs=jobs, chunk=4)
    return list(filter(None, track(records, "Trying edits", len(programs), console=Console(stderr=True))))


def record_of(faulty: Faulty) -> TrialRecord | None:
    """Return a program's record, or None if the product would try no edits on it."""
    tests = list(map(dict, faulty.tests))
    task = assignment(tests, faulty.prelude, faulty.problem) if tests else None
    settings = Settings(stages=_STAGES, assignment=task, run=RunLevel.ALWAYS, trial_seconds=0)
    analysis = finished_analysis(Document(faulty.code), settings)
    observed, shown = (
        analysis.observed,
        next((each for each in analysis.decision().winners if each.run), None),
    )
    if not observed or not shown or analysis.parsed.mistakes or not observed.failure_of(shown).is_repeatable:
        return None
    judge, program = Judge(analysis.session, _MOST_SECONDS, jobs=_MOST_JOBS), Program.of_valid(faulty.code)
    if not (opened := open_case(judge, program, observed, shown)):
        return None
    case, _ = opened
    edits = edits_of(program, case.checks, case.lines)
    # If the budget runs out, what is left untried must not depend on the line.
    Random(faulty.code).shuffle(edits)
    edits.sort(key=lambda edit: -edit.share)
    trials = tuple(run_trials(program, judge, case.checks, edits[: _most_edits(case)]))
    return TrialRecord(
        faulty.problem,
        faulty.code,
        faulty.prelude,
        faulty.cause_lines,
        faulty.fix,
        faulty.is_real,
        case,
        trials,
    )


def _most_edits(case: Case) -> int:
    watch = case.checks[0].job.watch
    return _STEPS_IN_ALL // watch.steps if watch else _MOST_SLOW_EDITS
