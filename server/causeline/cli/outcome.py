"""What became of each file, and of them all."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

from causeline import Settings, diagnose
from causeline.config.examples import Example
from causeline.config.settings.resolver import Resolved
from causeline.core import (
    Certainty,
    Conclusion,
    Diagnosis,
    Document,
    DocumentError,
    Finding,
    RunStatus,
    Stage,
    TestResult,
    Verdict,
)
from causeline.explain import render
from causeline.pipeline import conclusions
from causeline.pipeline.context import load_context
from causeline.source.reading import read_document


@dataclass(frozen=True)
class Checked:
    path: Path
    document: Document
    diagnosis: Diagnosis
    repeats: tuple[Finding, ...] = ()
    """The findings that are shown for another file."""
    are_tests_repeats: bool = False
    is_blamed_by_another: bool = False
    """Checking another file showed an error in this one."""
    conclusion: Conclusion | None = None
    """The diagnosis before it was put into words, if that was asked for."""
    hidden_tests: tuple[TestResult, ...] = ()
    """The results of the hidden tests, if those were run apart. The diagnosis then knows nothing of them."""

    @property
    def findings(self) -> list[Finding]:
        return [each for each in self.diagnosis.findings if each not in self.repeats]

    @property
    def has_gap(self) -> bool:
        """Whether no error was found, but part of the program or of its tests was not run."""
        run = self.diagnosis.run
        if self.diagnosis.label.is_error or self.is_blamed_by_another:
            return False
        return not run or not run.is_complete or any(test.verdict is Verdict.SKIPPED for test in run.tests)


@dataclass(frozen=True)
class Refused:
    path: Path
    reason: str


Outcome = Checked | Refused


def check_file(
    path: Path,
    settings: Settings | Resolved,
    examples: tuple[Example, ...] = (),
    *,
    with_conclusion: bool = False,
) -> Outcome:
    """Read and diagnose a file, on the `examples` alone if there are any.

    It never raises, so that one file can't stop the rest.
    """
    try:
        document, conclusion = read_document(path), None
        if examples or with_conclusion:
            context = replace(load_context(document, settings), examples=examples, is_sole=bool(examples))
            *_, conclusion = conclusions(context)
            diagnosis = render(conclusion, context.voice)
        else:
            diagnosis = diagnose(document, settings)
    except DocumentError as error:
        return Refused(path, str(error))
    except Exception:
        logging.getLogger(__name__).exception("Could not check %r", str(path))
        return Refused(path, "Causeline itself failed on this file. --verbose shows the details.")
    if Stage.SYNTAX not in diagnosis.stages and not diagnosis.label.is_error:
        # "No errors" would be a claim about a file that was never read.
        return Refused(path, " ".join(diagnosis.notices))
    return Checked(path, document, diagnosis, conclusion=conclusion if with_conclusion else None)


@dataclass(frozen=True)
class Tally:
    checked: int = 0
    refused: int = 0
    partly_checked: int = 0
    """How many of `checked` have a course file or interpreter that can't be used."""
    in_exam: int = 0
    """How many of `checked` had only their syntax checked."""
    not_run_in_full: int = 0
    """How many others of `checked` showed no error, but were not run, or not all of them was."""
    failing_tests: int = 0
    """A test can fail without an error in the checked file, if it is about another."""
    failing_hidden_tests: int = 0
    files_with_errors: int = 0
    errors: int = 0
    possible: int = 0

    def adding(self, outcome: Outcome) -> "Tally":
        if isinstance(outcome, Refused):
            return replace(self, refused=self.refused + 1)
        findings, run = outcome.findings, outcome.diagnosis.run
        possible = sum(finding.certainty is Certainty.POSSIBLE for finding in findings)
        status, tests = (run.status, run.tests) if run else (None, ())
        is_exam = status is RunStatus.EXAM
        is_partial = status is RunStatus.UNAVAILABLE or (is_exam and bool(outcome.diagnosis.notices))
        return replace(
            self,
            checked=self.checked + 1,
            partly_checked=self.partly_checked + is_partial,
            not_run_in_full=self.not_run_in_full + (not is_exam and not is_partial and outcome.has_gap),
            failing_tests=self.failing_tests + sum(test.verdict is Verdict.FAILED for test in tests),
            failing_hidden_tests=self.failing_hidden_tests
            + sum(test.verdict is Verdict.FAILED for test in outcome.hidden_tests),
            in_exam=self.in_exam + is_exam,
            files_with_errors=self.files_with_errors + (len(findings) > possible),
            errors=self.errors + len(findings) - possible,
            possible=self.possible + possible,
        )


def notes_on(outcome: Outcome) -> list[str]:
    """Return the notes about the checking itself, as opposed to the student's program."""
    if isinstance(outcome, Checked):
        return [f"Note: {notice}" for notice in outcome.diagnosis.notices]
    return [f"Can't check {outcome.path}: {outcome.reason}"]
