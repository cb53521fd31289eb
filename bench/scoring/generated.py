"""Generated tests on the student corpus: the wrong programs that they expose, and the correct they fail."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from bench.benchmark import Figures, Table
from bench.datasets import students
from bench.datasets.corpus import Problem, Submission, read_corpus
from bench.metrics import share
from bench.records import DataError
from bench.workers import mapped
from causeline import Assignment, Document, Label, Settings
from causeline.config.course import CourseTest
from causeline.instructor.testgen import generate
from causeline.pipeline import session_for
from causeline.sandbox import Ending
from causeline.sandbox.session import Session
from causeline.stages.run.attempt import passes
from causeline.stages.run.course_tests import run_test

NOTE = (
    "The generator is given each problem's reference and first test. A program is wrong or correct by the "
    "problem's own tests. 'First' is the first test alone, and 'all' is that with the generated ones. "
    "A program that is the reference itself is left out."
)


class NoReferenceError(DataError):
    """The corpus has nothing to generate tests from."""


@dataclass(frozen=True)
class Verdict:
    """A program's result. `failed` is the number of the first test that it fails: 0 is the problem's own."""

    id: str
    is_correct: bool
    failed: int | None


@dataclass(frozen=True)
class Scored:
    problem: str
    source: str
    form: str
    tests: list[dict[str, object]]
    verdicts: list[Verdict]


def reference_session(reference: str, assignment: Assignment, settings: Settings) -> Session | None:
    """Return a sandbox session for the reference, or None if that doesn't compile."""
    document = Document(reference)
    session = session_for(document, settings.model_copy(update={"assignment": assignment}))
    return None if session.runner.check_syntax(document.source) else session


def all_tests(session: Session, assignment: Assignment) -> tuple[CourseTest, ...]:
    """Return the assignment's own tests, and then those generated from the session's reference."""
    return (*assignment.tests, *(each.test for each in generate(session, assignment).tests))


def measure(folder: Path, split: str, settings: Settings, jobs: int, limit: int | None) -> Iterator[Scored]:
    """Score each problem's generated tests, with `limit` on only so many of its programs, evenly spread."""
    problems: dict[str, tuple[Problem, list[Submission]]] = {}
    for submission, problem in read_corpus(folder / split):
        if problem.reference and problem.tests and submission.code != problem.reference:
            problems.setdefault(problem.id, (problem, []))[1].append(submission)
    if not problems:
        raise NoReferenceError(f"{folder / split} has no problem with a reference and a test.")
    work = [(problem, _spread(submissions, limit)) for problem, submissions in problems.values()]
    return mapped(partial(_score, settings), work, jobs=jobs)


def _spread(submissions: list[Submission], limit: int | None) -> list[Submission]:
    return submissions[:: math.ceil(len(submissions) / limit)] if limit else submissions


def _score(settings: Settings, work: tuple[Problem, list[Submission]]) -> Scored:
    problem, submissions = work
    assignment = students.assignment(problem.tests[:1], problem.prelude, f"Problem {problem.id!r}")
    session = reference_session(problem.reference or "", assignment, settings)
    if session is None:
        raise DataError(f"The reference of problem {problem.id!r} doesn't compile.")
    first = assignment.tests[0]
    tests = all_tests(session, assignment)
    verdicts = [
        Verdict(
            each.id,
            each.label is Label.NO_ERROR,
            _first_failed(session, Document(each.code).source, tests),
        )
        for each in submissions
    ]
    form = "call" if first.call else "code" if first.code else "stdin"
    dumped = [test.model_dump(mode="json", exclude_defaults=True) for test in tests]
    return Scored(problem.id, problem.source, form, dumped, verdicts)


def _first_failed(session: Session, source: str, tests: Sequence[CourseTest]) -> int | None:
    """Return the number of the first failed test. As in an editor, one that a guard stops doesn't count."""
    for number, test in enumerate(tests):
        outcome = run_test(session, test, source=source).outcome
        if outcome.ending is not Ending.BLOCKED and not passes(test, outcome):
            return number
    return None


def table(scored: Sequence[Scored]) -> Table:
    groups: dict[str, list[Scored]] = defaultdict(list)
    for each in sorted(scored, key=lambda each: (each.form, each.source)):
        groups[f"{each.form}: all"].append(each)
        groups[f"{each.form}: {each.source}"].append(each)
    return {name: _figures(problems) for name, problems in groups.items()}


def _figures(problems: Sequence[Scored]) -> Figures:
    verdicts = [verdict for problem in problems for verdict in problem.verdicts]
    wrong = [each.failed for each in verdicts if not each.is_correct]
    correct = [each.failed for each in verdicts if each.is_correct]
    return {
        "problems": len(problems),
        "tests": sum(len(problem.tests) - 1 for problem in problems) / len(problems),
        "wrong": len(wrong),
        "exposed, first": share([failed == 0 for failed in wrong]),
        "exposed, all": share([failed is not None for failed in wrong]),
        "correct": len(correct),
        "failed, first": share([failed == 0 for failed in correct]),
        "failed, all": share([failed is not None for failed in correct]),
    }


def save(scored: Sequence[Scored], path: Path) -> None:
    result = {"note": NOTE, "figures": table(scored), "problems": [asdict(each) for each in scored]}
    path.write_text(json.dumps(result, indent=1) + "\n", encoding="utf-8")
