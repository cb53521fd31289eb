"""The student corpus: a folder per split, holding `problems.jsonl` and `submissions.jsonl`."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict

from bench.records import DataError, read_jsonl
from causeline import Label

SPLITS = ("train", "dev", "test")


class Problem(BaseModel):
    """An exercise. Its tests have the course file's forms, and `prelude` runs before the student's code."""

    model_config = ConfigDict(frozen=True)

    id: str
    source: str
    tests: list[dict[str, str]]
    statement: str | None = None
    reference: str | None = None
    prelude: str = ""


class Submission(BaseModel):
    """A student's program, labelled by running it on its problem's tests.

    `fix` is the author's own next version, and `cause_lines` are the lines that the author changed.
    """

    model_config = ConfigDict(frozen=True)

    id: str
    problem: str
    source: str
    code: str
    label: Label
    exception: str | None = None
    effect_line: int | None = None
    endless: bool = False
    fix: str | None = None
    cause_lines: tuple[int, ...] = ()


_Entry = TypeVar("_Entry", Problem, Submission)


def read_corpus(folder: Path) -> list[tuple[Submission, Problem]]:
    """Return every submission of one split, in the file's order, with its problem. Raises DataError."""
    problems = {problem.id: problem for _, problem in _read_unique(folder / "problems.jsonl", Problem)}
    path = folder / "submissions.jsonl"
    pairs = []
    for line, submission in _read_unique(path, Submission):
        if submission.problem not in problems:
            raise DataError(f"{path}, line {line}: problem {submission.problem!r} is not in problems.jsonl.")
        pairs.append((submission, problems[submission.problem]))
    return pairs


def _read_unique(path: Path, kind: type[_Entry]) -> list[tuple[int, _Entry]]:
    entries = list(read_jsonl(path, kind))
    first_lines: dict[str, int] = {}
    for line, entry in entries:
        if (first := first_lines.setdefault(entry.id, line)) != line:
            raise DataError(f"{path}, line {line}: id {entry.id!r} is already on line {first}.")
    return entries
