"""What the report says of each file: plain data, small enough to keep for thousands."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum

from causeline.core import Certainty, Diagnosis, Document, Finding, Label, Piece, RunStatus, Words

_SHORT_PROGRAM = 10
_AROUND = 2
_WIDEST = 200


class Verdict(Enum):
    """A file's overall result, from best to worst."""

    PASSES = "Passes the tests"
    NOTHING_FOUND = "No error found"
    SYNTAX_SOUND = "No syntax error"
    LOGIC = "Logic error"
    CRASH = "Crash"
    SYNTAX = "Syntax error"
    UNCHECKED = "Not checked"


@dataclass(frozen=True, order=True)
class Place:
    """A line of a file or of a notebook's cell. `cell` is 0 outside notebooks."""

    cell: int
    line: int

    def __str__(self) -> str:
        return f"cell {self.cell}, line {self.line}" if self.cell else f"line {self.line}"


@dataclass(frozen=True)
class Line:
    place: Place
    text: str


@dataclass(frozen=True, kw_only=True)
class Problem:
    label: Label
    rule: str
    certainty: Certainty
    cause: Place
    effect: Place
    is_cause_a_guess: bool
    headline: Words
    story: tuple[Words, ...]
    lines: tuple[Line, ...]


@dataclass(frozen=True, kw_only=True)
class FileResult:
    """One file's result. A file that could not be checked has no `label`, and a remark that says why."""

    student: str
    file: str
    assignment: str | None = None
    is_late: bool = False
    label: Label | None = None
    problems: tuple[Problem, ...] = ()
    tests: tuple[int, int] | None = None
    """The number of tests passed, and the number of tests."""
    was_run: bool = False
    is_exam: bool = False
    """Only its syntax was checked."""
    is_stray: bool = False
    """There is a course, but this is neither one of its assignments nor a module of the student's."""
    remarks: tuple[Words, ...] = ()

    @property
    def verdict(self) -> Verdict:
        if self.label is None:
            return Verdict.UNCHECKED
        if self.label.is_error:
            return verdict_of(self.label)
        if self.is_exam:
            return Verdict.SYNTAX_SOUND
        return Verdict.PASSES if self.tests and self.tests[0] == self.tests[1] else Verdict.NOTHING_FOUND

    @property
    def errors(self) -> tuple[Problem, ...]:
        return tuple(each for each in self.problems if each.certainty is not Certainty.POSSIBLE)

    def remarking(self, text: str) -> "FileResult":
        return replace(self, remarks=(*self.remarks, Words((Piece(text),))))

    def rewritten(self, change: Callable[[Piece], str]) -> "FileResult":
        """Return a copy with `change` applied to each piece of its messages."""

        def words(old: Words) -> Words:
            return Words(tuple(replace(piece, text=change(piece)) for piece in old.pieces))

        problems = (
            replace(each, headline=words(each.headline), story=tuple(map(words, each.story)))
            for each in self.problems
        )
        return replace(self, problems=tuple(problems), remarks=tuple(map(words, self.remarks)))


def verdict_of(error: Label) -> Verdict:
    if error.is_compile_error:
        return Verdict.SYNTAX
    return Verdict.LOGIC if error is Label.LOGIC_ERROR else Verdict.CRASH


def filled_in(blank: FileResult, document: Document, diagnosis: Diagnosis) -> FileResult:
    run = diagnosis.run
    was_run = run is not None and run.status in (RunStatus.RAN, RunStatus.NOT_WRITTEN)
    result = replace(
        blank,
        label=diagnosis.label,
        problems=tuple(_problem(finding, document) for finding in diagnosis.findings),
        tests=(run.tests_passed, run.tests_total) if run and was_run and run.tests_total else None,
        was_run=was_run,
        is_exam=run is not None and run.status is RunStatus.EXAM,
    )
    if run and run.status not in (RunStatus.RAN, RunStatus.NOT_ALLOWED):
        result = replace(result, remarks=(*result.remarks, Words(run.words.pieces)))
    if not document.source.strip():
        result = result.remarking("This file is empty.")
    for notice in diagnosis.notices:
        result = result.remarking(notice)
    return result


def _problem(finding: Finding, document: Document) -> Problem:
    def place(line: int) -> Place:
        cell, line = document.line_in_cell(line)
        return Place(cell or 0, line)

    cause, effect = finding.cause.line, finding.effect.line
    last = max(document.source.rstrip().count("\n") + 1, cause, effect)
    around = last if last <= _SHORT_PROGRAM else _AROUND
    shown = {
        n for line in (cause, effect) for n in range(max(1, line - around), min(last, line + around) + 1)
    }
    shown -= {cell.first_line - 1 for cell in document.cells or ()}
    return Problem(
        label=finding.label,
        rule=finding.rule,
        certainty=finding.certainty,
        cause=place(cause),
        effect=place(effect),
        is_cause_a_guess=finding.is_cause_a_guess,
        headline=Words(finding.explanation.headline.pieces),
        story=tuple(Words(words.pieces) for words in finding.explanation.story),
        lines=tuple(Line(place(n), _shortened(document.lines[n - 1])) for n in sorted(shown)),
    )


def _shortened(line: str) -> str:
    line = line.rstrip()
    return line if len(line) <= _WIDEST else line[:_WIDEST] + "…"
