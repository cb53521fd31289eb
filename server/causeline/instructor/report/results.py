"""What the report says of each file: plain data, small enough to keep for thousands."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from causeline.core import (
    Certainty,
    Conclusion,
    Diagnosis,
    Document,
    Finding,
    Label,
    Mistake,
    Note,
    Piece,
    RunStatus,
    RunSummary,
    Span,
    Words,
)
from causeline.core import Verdict as TestVerdict
from causeline.core.candidate import TrialEdits
from causeline.explain.presentation import name_of_error
from causeline.instructor.report.symptoms import given_in, result_in, symptom_in, worded

_SHORT_PROGRAM = 10
_AROUND = 2
_WIDEST = 200
_MOST_EXPLAINED = 5

_NO_WORDS = Words(())

Showing = Callable[[Document], Document]


class Verdict(Enum):
    """A file's overall result, from best to worst."""

    PASSES = "Passes the tests"
    NOTHING_FOUND = "No error found"
    SYNTAX_SOUND = "No syntax error"
    LOGIC = "Logic error"
    CRASH = "Crash"
    SYNTAX = "Syntax error"
    NOT_STARTED = "Not started"
    UNCHECKED = "Not checked"
    MISSING = "Not handed in"


@dataclass(frozen=True, order=True)
class Place:
    """A line of a file or of a notebook's cell. `cell` is 0 outside notebooks. `file` names another."""

    cell: int
    line: int
    file: str = ""

    def __str__(self) -> str:
        return f"cell {self.cell}, line {self.line}" if self.cell else f"line {self.line}"


@dataclass(frozen=True)
class Line:
    place: Place
    text: str


@dataclass(frozen=True, kw_only=True)
class Problem:
    label: Label
    error: str
    """The label or, for OtherError, the exception's own name."""
    rule: str
    certainty: Certainty
    cause: Place
    effect: Place
    is_cause_a_guess: bool
    headline: Words
    story: tuple[Words, ...]
    lines: tuple[Line, ...]
    cause_inside: Place | None = None
    """The real place, if that is in another file. `cause` is then the line that leads there."""
    effect_inside: Place | None = None
    variant: str = ""
    edit: str = ""
    """The kind of trial edit that made all the tests pass, if one did."""
    mend: Words = _NO_WORDS
    """What that edit was."""


@dataclass(frozen=True)
class TestOutcome:
    """How a file did in one of the course's tests. Only its first few failures have their `details`."""

    name: str
    has_passed: bool
    was_run: bool
    details: tuple[Words, ...] = ()
    given: Words = _NO_WORDS
    """The call or input of a failed test."""
    result: Words = _NO_WORDS
    """A wrong answer, as in "gives `8`, not `15`"."""
    symptom: str = ""

    def __str__(self) -> str:
        return self.name if self.was_run else f"{self.name} (not run)"


@dataclass(frozen=True, kw_only=True)
class FileResult:
    """One file's result. A file that could not be checked has no `label`, and a remark that says why."""

    student: str
    file: str
    assignment: str | None = None
    id: str = ""
    """The student's id on the platform that the file came from."""
    is_late: bool = False
    label: Label | None = None
    problems: tuple[Problem, ...] = ()
    tests: tuple[int, int] | None = None
    """The number of tests passed, and the number of tests."""
    outcomes: tuple[TestOutcome, ...] = ()
    is_unstarted: bool = False
    is_missing: bool = False
    """It stands for an assignment for which the student handed in nothing."""
    was_run: bool = False
    is_exam: bool = False
    """Only its syntax was checked."""
    is_stray: bool = False
    """There is a course, but this is neither one of its assignments nor a module of the student's."""
    remarks: tuple[Words, ...] = ()

    @property
    def verdict(self) -> Verdict:
        if self.is_missing or self.is_unstarted:
            return Verdict.MISSING if self.is_missing else Verdict.NOT_STARTED
        if self.label is None:
            return Verdict.UNCHECKED
        if self.label.is_error:
            return verdict_of(self.label)
        if self.is_exam:
            return Verdict.SYNTAX_SOUND
        return Verdict.PASSES if self.tests and self.tests[0] == self.tests[1] else Verdict.NOTHING_FOUND

    @property
    def errors(self) -> tuple[Problem, ...]:
        sure = (each for each in self.problems if each.certainty is not Certainty.POSSIBLE)
        return () if self.is_unstarted else tuple(sure)

    @property
    def failed_tests(self) -> tuple[TestOutcome, ...]:
        """The tests that it didn't pass, also those that were not run."""
        return tuple(each for each in self.outcomes if not each.has_passed)

    def remarking(self, text: str) -> "FileResult":
        return replace(self, remarks=(*self.remarks, Words((Piece(text),))))

    def rewritten(self, change: Callable[[Piece], str]) -> "FileResult":
        """Return a copy with `change` applied to each piece of its messages."""

        def words(old: Words) -> Words:
            return Words(tuple(replace(piece, text=change(piece)) for piece in old.pieces))

        problems = (
            replace(
                each,
                headline=words(each.headline),
                story=tuple(map(words, each.story)),
                mend=words(each.mend),
            )
            for each in self.problems
        )
        tests = (
            replace(
                each,
                details=tuple(map(words, each.details)),
                given=words(each.given),
                result=words(each.result),
            )
            for each in self.outcomes
        )
        return replace(
            self, problems=tuple(problems), outcomes=tuple(tests), remarks=tuple(map(words, self.remarks))
        )


def verdict_of(error: Label) -> Verdict:
    if error.is_compile_error:
        return Verdict.SYNTAX
    return Verdict.LOGIC if error is Label.LOGIC_ERROR else Verdict.CRASH


def filled_in(
    blank: FileResult, conclusion: Conclusion, diagnosis: Diagnosis, shown: Showing = lambda file: file
) -> FileResult:
    """Return the result of a conclusion, whose words are in `diagnosis`.

    `shown` gives each file's text as the report may quote it.
    """
    run, document = diagnosis.run, conclusion.document
    was_run = run is not None and run.status in (RunStatus.RAN, RunStatus.NOT_WRITTEN)
    # The student's own tests may give findings, but passing them says little.
    tested = run if run and was_run and run.tests_total and run.assignment is not None else None
    result = replace(
        blank,
        label=diagnosis.label,
        problems=tuple(
            _with_edit(_problem(finding, document, shown), mistake, conclusion)
            for finding, mistake in zip(diagnosis.findings, conclusion.mistakes, strict=True)
        ),
        tests=(tested.tests_passed, tested.tests_total) if tested else None,
        outcomes=tuple(_outcomes(tested, conclusion.test_notes)) if tested else (),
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


def _outcomes(run: RunSummary, notes: Sequence[Sequence[Note]]) -> Iterator[TestOutcome]:
    counts, failures = Counter(test.name for test in run.tests), 0
    for test, own in zip(run.tests, notes, strict=False):
        name = f"test {test.name}" if test.name.isdecimal() else test.name
        path = test.place.inside.document.path if test.place and test.place.inside else None
        failures += test.verdict is TestVerdict.FAILED
        if test.verdict is not TestVerdict.SKIPPED:
            yield TestOutcome(
                f"{name} in {path.name}" if path and counts[test.name] > 1 else name,
                test.verdict is TestVerdict.PASSED,
                test.verdict is not TestVerdict.NOT_RUN,
                tuple(Words(words.pieces) for words in test.details) if failures <= _MOST_EXPLAINED else (),
                given_in(own),
                result_in(own),
                symptom_in(own),
            )


def _with_edit(problem: Problem, mistake: Mistake, conclusion: Conclusion) -> Problem:
    """Return the problem with its variant, and with the trial edit that mends it if that passes all tests."""
    problem, facts = replace(problem, variant=mistake.variant), mistake.fix.facts if mistake.fix else {}
    trials = (each.evidence for each in conclusion.candidates if isinstance(each.evidence, TrialEdits))
    passing = {kind for each in trials for _, kind, verdict in each.helpful if verdict == "passes"}
    if (kind := str(facts.get("kind"))) not in passing:
        return problem
    code = str(facts.get("code", ""))
    if kind == "print-or-return":
        kind = "return-for-print" if "print(" in code else "print-for-return"
    change = {"move-in": "indented further", "move-out": "indented less"}.get(kind, "left out")
    mend = worded(f"The tests pass with {'`{code}`' if code else f'the marked line {change}'}.", code=code)
    return replace(problem, edit=kind, mend=mend)


def _problem(finding: Finding, document: Document, shown: Showing) -> Problem:
    def place(line: int) -> Place:
        cell, line = document.line_in_cell(line)
        return Place(cell or 0, line)

    marked: dict[str, tuple[Document, list[int]]] = {}

    def inside(span: Span) -> Place | None:
        """Note the real place as one to quote, and return it if that is in another file."""
        file, line = (span.inside.document, span.inside.span.line) if span.inside else (document, span.line)
        name = _name_from(document.path, file.path) if span.inside else ""
        marked.setdefault(name, (file, []))[1].append(line)
        return Place(0, line, name) if name else None

    cause_inside, effect_inside = inside(finding.cause), inside(finding.effect)
    return Problem(
        label=finding.label,
        error=name_of_error(finding),
        rule=finding.rule,
        certainty=finding.certainty,
        cause=place(finding.cause.line),
        effect=place(finding.effect.line),
        is_cause_a_guess=finding.is_cause_a_guess,
        headline=Words(finding.explanation.headline.pieces),
        story=tuple(Words(words.pieces) for words in finding.explanation.story),
        lines=tuple(
            Line(Place(0, number, name) if name else place(number), text)
            for name, (file, lines) in sorted(marked.items())
            for number, text in _around(shown(file), lines)
        ),
        cause_inside=cause_inside,
        effect_inside=effect_inside,
    )


def _name_from(program: Path | None, other: Path | None) -> str:
    """Return another file's path, from the nearest folder that also holds the program."""
    assert program and other
    return other.relative_to(os.path.commonpath([program.parent.resolve(), other])).as_posix()


def _around(document: Document, lines: list[int]) -> list[tuple[int, str]]:
    last = max(document.source.rstrip().count("\n") + 1, *lines)
    around = last if last <= _SHORT_PROGRAM else _AROUND
    shown = {n for line in lines for n in range(max(1, line - around), min(last, line + around) + 1)}
    shown -= {cell.first_line - 1 for cell in document.cells or ()}
    return [(number, _shortened(document.lines[number - 1])) for number in sorted(shown)]


def _shortened(line: str) -> str:
    line = line.rstrip()
    return line if len(line) <= _WIDEST else line[:_WIDEST] + "…"
