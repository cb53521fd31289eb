"""Reads an instructor's program, and tries it on an assignment as a student's would be tried."""

import re
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from causeline import Assignment, Settings, diagnose
from causeline.config.course import CourseError
from causeline.config.course.paths import glob_parts, named_file
from causeline.core import Diagnosis, Document, DocumentError, RunLevel, RunStatus, Stage
from causeline.source.reading import read_document

_WILDCARD = re.compile(r"\[(?!!)(.)[^\]]*\]|\[[^\]]+\]|\?|\*")
_STAGES = frozenset({Stage.SYNTAX, Stage.RULES, Stage.RUN})


def sample_path(glob: str, filler: str = "") -> PurePosixPath:
    """Return an example of a path that the glob matches, with `filler` for each `*`."""
    parts = glob_parts(glob)
    if parts[-1:] == ("**",):
        parts += ("*.py",)

    def filled(part: str) -> str:
        text = _WILDCARD.sub(lambda sign: filler if sign[0] == "*" else sign[1] or "_", part)
        return text if text.partition(".")[0] or not part.startswith("*") else f"program{text}"

    return PurePosixPath(*((filler if part == "**" else filled(part)) for part in parts))


def students_place(assignment: Assignment, folder: Path) -> Path:
    """Return where a student's program would lie. A solution run from there finds the same data files."""
    return folder / sample_path(assignment.files[0])


def read_program(key: str, name: str, folder: Path) -> Document:
    """Read a program that the course file names under `key`, such as "reference". Raises CourseError."""
    try:
        return read_document(named_file(name, folder))
    except DocumentError as error:
        raise CourseError(f"The {key} {name} can't be used. {error}") from error


@dataclass(frozen=True)
class Trial:
    """The result of trying a program. `library` is one that it needs and that the level `safe` withholds."""

    diagnosis: Diagnosis
    library: str = ""

    @property
    def has_failed(self) -> bool:
        return self.diagnosis.label.is_error

    @property
    def obstacle(self) -> str | None:
        """The reason why it is unknown whether the program passes, or None if that is known."""
        run = self.diagnosis.run
        if self.has_failed:
            return None
        if run is None or run.status is RunStatus.UNAVAILABLE:
            return " ".join(self.diagnosis.notices)
        if run.status is RunStatus.NEEDS_LIBRARY:
            return f"Not run, because it needs `{run.subject}`. To run it, add `--run always`."
        # A helper that is still to be written doesn't matter once every test passes.
        is_through = run.tests_passed == run.tests_total if run.tests_total else run.status is RunStatus.RAN
        return None if is_through else " ".join((str(run.words), *self.diagnosis.notices))

    @property
    def has_passed(self) -> bool:
        return not self.has_failed and self.obstacle is None


def try_program(document: Document, assignment: Assignment, folder: Path, settings: Settings) -> Trial:
    """Diagnose a program in the course's `folder`. The course's policy is for students, and doesn't apply."""
    folder = folder.absolute()
    document = replace(document, path=students_place(assignment, folder))
    chosen = {"assignment": assignment, "course_file": None, "root": folder, "stages": _STAGES}

    def at(level: RunLevel) -> Diagnosis:
        return diagnose(document, settings.model_copy(update={**chosen, "run": level}))

    diagnosis = at(RunLevel.NEVER if settings.run is RunLevel.NEVER else RunLevel.SAFE)
    if not diagnosis.run or diagnosis.run.status is not RunStatus.NEEDS_LIBRARY:
        return Trial(diagnosis)
    return Trial(at(settings.run) if settings.run is RunLevel.ALWAYS else diagnosis, diagnosis.run.subject)


def failure_report(trial: Trial) -> list[str]:
    """Return lines of text that say how a program failed."""
    diagnosis = trial.diagnosis
    lines = []
    for finding in diagnosis.findings[:1]:
        explanation = finding.explanation
        # The story of a construct that is required or forbidden only says that the instructor wants it so.
        story = () if finding.rule.endswith("-construct") else explanation.story
        lines += [f"Line {finding.effect.line}: {explanation.headline}", *map(str, story)]
    if (run := diagnosis.run) and run.tests_passed < run.tests_total and not diagnosis.label.is_compile_error:
        lines.insert(0, f"{run.tests_passed} of {run.tests_total} tests passed.")
    return lines
