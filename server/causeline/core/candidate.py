"""Candidates: the mistakes that the stages propose, each with the evidence for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from causeline.core.clues import Clues
from causeline.core.mistake import Mistake


@dataclass(frozen=True)
class Rejected:
    """Python's compiler rejects the code."""


@dataclass(frozen=True, kw_only=True)
class RuleMatch:
    """A rule found the mistake by reading the code."""

    moment: int = 0
    """Its place in the order in which the program would meet its mistakes."""
    was_seen: bool = False
    """The rule also read it off a run."""
    is_general: bool = False
    """The rule names no misconception, and explains any failure of its kind."""
    outranks_trace: bool = False
    """The rule tells more of a crash than its traced values, or any other rule, could."""
    follows_data: bool = False
    """The rule knows the line that spoilt a table, where a trace may find only the line that fails."""
    is_on_repaired_line: bool = False
    """It involves a line whose text is a syntax repair's guess."""
    predicts_endless_run: bool = False
    undefined_name: str = ""
    """The name that has no value, if that is the mistake. A run may meet it on another line."""
    needs_a_failure: bool = False
    """It lies in another file, and is shown only if it explains a failed run."""


@dataclass(frozen=True)
class Violation:
    """The code uses a construct that the assignment forbids, or lacks one that it requires."""

    looks_unfinished: bool = False
    """A construct is lacking, but the program may still be being written."""


@dataclass(frozen=True)
class FileName:
    """The file is named like a module that programs import."""


class Doubt(StrEnum):
    """Why a failed run may say nothing about the student's code."""

    UNCONFIRMED = "unconfirmed"  # the guessed input may be unfair, so it stands only on the model's word
    HINDERED = "hindered"  # a guard, a missing library or unwritten code ended the run
    ELSEWHERE = "elsewhere"  # the test is about another of the student's files
    REPAIRED_CODE = "repaired-code"  # a syntax repair may be what failed


@dataclass(frozen=True, kw_only=True)
class FailedRun:
    """A run crashed, never ended, or gave a wrong answer. `index` is its place in `Observations.failures`."""

    index: int
    line: int | None = None
    function: str | None = None
    is_wrong_answer: bool = False
    is_endless: bool = False
    doubt: Doubt | None = None
    crashes_skipped: int = 0
    """How many earlier crashes were taken out of the program to get this far."""
    clues: Clues = field(default_factory=dict, compare=False)
    """If it crashed on guessed input and proves nothing, the evidence by which the model decides."""
    classic_lines: frozenset[int] = frozenset()
    """If the run was the call of a classic exercise, the lines of that function and its helpers."""
    tested_lines: frozenset[int] = frozenset()
    """If the run was one of a file of tests, or failed an `assert`, the lines of the code that it used."""


@dataclass(frozen=True)
class Traced:
    """The cause stage explains a failed run. Without a `run`, it lies beyond the first crash."""

    run: FailedRun | None
    is_cleared: bool = False
    """The failure no longer happens once the first crash is repaired."""
    settled_lines: frozenset[int] = frozenset()
    """The lines that ran well once this crash was repaired, or that the crashes behind it account for."""


@dataclass(frozen=True)
class TrialEdits:
    """Trial edits point to the cause of a failed run."""

    run: FailedRun
    line_scores: Mapping[int, float] = field(default_factory=dict)
    """How suspect each line was before any trial, as a logarithm."""
    helpful: tuple[tuple[int, str, str], ...] = ()
    """The line, kind and improvement of each edit that helped."""


@dataclass(frozen=True)
class Suspicion:
    """The model considers a kind of error for which no other stage has any evidence."""


Evidence = Rejected | RuleMatch | Violation | FileName | FailedRun | Traced | TrialEdits | Suspicion


@dataclass(frozen=True)
class Candidate:
    mistake: Mistake
    evidence: Evidence

    @property
    def run(self) -> FailedRun | None:
        """The failed run that it describes or explains, if there is one."""
        if isinstance(self.evidence, Traced | TrialEdits):
            return self.evidence.run
        return self.evidence if isinstance(self.evidence, FailedRun) else None
