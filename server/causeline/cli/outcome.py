"""What became of each file, and of them all."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

from causeline import Settings, diagnose
from causeline.config.settings.resolver import Resolved
from causeline.core import Certainty, Diagnosis, Document, DocumentError, RunStatus, Stage
from causeline.source.reading import read_document


@dataclass(frozen=True)
class Checked:
    path: Path
    document: Document
    diagnosis: Diagnosis


@dataclass(frozen=True)
class Refused:
    path: Path
    reason: str


Outcome = Checked | Refused


def check_file(path: Path, settings: Settings | Resolved) -> Outcome:
    """Read and diagnose a file. It never raises, so that one file can't stop the rest."""
    try:
        document = read_document(path)
        diagnosis = diagnose(document, settings)
    except DocumentError as error:
        return Refused(path, str(error))
    except Exception:
        logging.getLogger(__name__).exception("Could not check %r", str(path))
        return Refused(path, "Causeline itself failed on this file. --verbose shows the details.")
    if Stage.SYNTAX not in diagnosis.stages and not diagnosis.label.is_error:
        # "No errors" would be a claim about a file that was never read.
        return Refused(path, " ".join(diagnosis.notices))
    return Checked(path, document, diagnosis)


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
    files_with_errors: int = 0
    errors: int = 0
    possible: int = 0

    def adding(self, outcome: Outcome) -> "Tally":
        if isinstance(outcome, Refused):
            return replace(self, refused=self.refused + 1)
        findings, run = outcome.diagnosis.findings, outcome.diagnosis.run
        possible = sum(finding.certainty is Certainty.POSSIBLE for finding in findings)
        status = run.status if run else None
        is_exam = status is RunStatus.EXAM
        is_partial = status is RunStatus.UNAVAILABLE or (is_exam and bool(outcome.diagnosis.notices))
        return replace(
            self,
            checked=self.checked + 1,
            partly_checked=self.partly_checked + is_partial,
            not_run_in_full=self.not_run_in_full
            + (not is_exam and not is_partial and has_gap(outcome.diagnosis)),
            in_exam=self.in_exam + is_exam,
            files_with_errors=self.files_with_errors + outcome.diagnosis.label.is_error,
            errors=self.errors + len(findings) - possible,
            possible=self.possible + possible,
        )


def has_gap(diagnosis: Diagnosis) -> bool:
    """Whether no error was found, but part of the program or all of it was not run."""
    return not diagnosis.label.is_error and not (diagnosis.run and diagnosis.run.is_complete)


def notes_on(outcome: Outcome) -> list[str]:
    """Return the notes about the checking itself, as opposed to the student's program."""
    if isinstance(outcome, Checked):
        return [f"Note: {notice}" for notice in outcome.diagnosis.notices]
    return [f"Can't check {outcome.path}: {outcome.reason}"]
