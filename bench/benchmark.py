"""The plain data that every benchmark shares: its programs, the pipeline's answers, and its scores."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from causeline import Assignment, Diagnosis, Label, RunStatus, Stage

Figures = Mapping[str, float | int | None]
"""Figures by name. Scores are percentages, an int is a count, and None is undefined on this data."""

Table = Mapping[str, Figures]


@dataclass(frozen=True)
class Bug:
    """A known bug: the text of its two lines, and its exception's type and message."""

    cause: str
    effect: str
    exception: str
    message: str


@dataclass(frozen=True)
class Report:
    """A finding's label, its lines, and the exception that was seen."""

    label: Label
    cause: int
    effect: int
    calls: tuple[int, ...] = ()
    exception: str | None = None
    error_name: str = ""
    """The exception's name where the label is OtherError, even if it was only foreseen."""


@dataclass(frozen=True, kw_only=True)
class Case:
    """A program and what is known of it. Only `code`, `assignment` and `files` reach the pipeline.

    `gold` is a label's name, or a class of the data set's own. `gold_set` is every error in the program.
    With `files`, even none, the program is saved in a folder of its own beside copies of them, by name.
    """

    id: str
    code: str
    gold: str
    assignment: Assignment | None = None
    gold_set: tuple[Label, ...] = ()
    cause_lines: tuple[int, ...] = ()
    source: str | None = None
    weight: float = 1.0
    bugs: tuple[Bug, ...] = ()
    files: Mapping[str, Path] | None = None
    question: str = ""
    reference: str = ""
    """Tests may be made from it and `question` or `assignment`, but it doesn't itself reach the pipeline."""


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """What scoring needs of a diagnosis.

    `reported` are its kinds of error. `rule` and `cause_line` are its first
    finding's. `reports` are all its findings. `traceback` is what merely running a case with `bugs` shows,
    and None if it wasn't run.
    """

    label: Label
    reported: tuple[Label, ...] = ()
    rule: str | None = None
    cause_line: int | None = None
    probability: float | None = None
    run: RunStatus | None = None
    stages: tuple[Stage, ...] = ()
    notices: tuple[str, ...] = ()
    reports: tuple[Report, ...] = ()
    traceback: tuple[Report, ...] | None = None
    diagnosis: Diagnosis | None = field(default=None, compare=False, repr=False)
    """The evidence for an LLM."""


Outcome = tuple[Case, Prediction]


@dataclass(frozen=True)
class Confusion:
    """`counts[gold][predicted]` programs, both in the order of `classes`."""

    classes: Sequence[str]
    counts: Sequence[Sequence[int]]


@dataclass(frozen=True, kw_only=True)
class Scores:
    headline: Figures
    tables: Mapping[str, Table]
    confusion: Confusion | None = None
    baselines: Table = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    """Programs and the way to score them. One benchmark can be measured under many settings.

    `name` suits a file name, `data` tells a reader which data this is, and `origin` is where it was read.
    `published` has the headline's columns, and `not_comparable` says why ours can't be held against it.
    """

    name: str
    data: str
    origin: str
    cases: Sequence[Case]
    score: Callable[[Sequence[Outcome]], Scores]
    published: Table = field(default_factory=dict)
    not_comparable: Sequence[str] = ()
    notes: Sequence[str] = ()

    @property
    def has_tests(self) -> bool:
        return any(case.assignment and case.assignment.tests for case in self.cases)


def sampled_rows(total: int, limit: int | None) -> list[int]:
    """Return the row numbers of a seeded random sample of `limit` rows, or of all of them, in order."""
    return sorted(random.Random(0).sample(range(total), min(limit or total, total)))


def without_tests(assignment: Assignment | None) -> Assignment | None:
    return assignment and assignment.model_copy(update={"tests": ()})
