"""Reads an instructor's program, and tries it on an assignment as a student's would be tried."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from causeline import Assignment, Settings, diagnose
from causeline.config.course import Course, CourseError
from causeline.config.course.on_disk import with_pairs
from causeline.config.course.paths import named_file
from causeline.core import (
    Diagnosis,
    Document,
    DocumentError,
    RunLevel,
    RunStatus,
    Span,
    Stage,
    TestResult,
    Verdict,
)
from causeline.instructor.authoring.staging import staged
from causeline.instructor.places import has_test_files, students_place
from causeline.instructor.report.workdir import Workdir
from causeline.source.reading import read_document

_STAGES = frozenset({Stage.SYNTAX, Stage.RULES, Stage.RUN})
_MOST_NAMED = 5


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
        left = self.tests(Verdict.NOT_RUN)
        named = [f"Not run: {_some_names(left)}."] if any(not each.name.isdecimal() for each in left) else []
        if any(each.name.endswith(".py") for each in left):
            named.append("A test file needs `test_` functions, `TestCase` classes or bare `assert` lines.")
        return None if is_through else " ".join((str(run.words), *self.diagnosis.notices, *named))

    def tests(self, verdict: Verdict) -> list[TestResult]:
        run = self.diagnosis.run
        return [test for test in run.tests if test.verdict is verdict] if run else []

    @property
    def has_passed(self) -> bool:
        return not self.has_failed and self.obstacle is None


def try_program(
    document: Document, assignment: Assignment, folder: Path, settings: Settings, course: Course | None = None
) -> Trial:
    """Diagnose a program in the course's `folder`. The course's policy is for students, and doesn't apply.

    Test files get a copy of the folder, which has only what the `course` gives to a student's program.
    """
    with placed(document, assignment, folder, course) as (place, assignment):
        return _trial(document, assignment, place, settings)


@contextmanager
def placed(
    document: Document, assignment: Assignment, folder: Path, course: Course | None
) -> Iterator[tuple[Workdir, Assignment]]:
    """Yield where to run a program as a student's, and the assignment as it must be for that place."""
    folder = folder.absolute()
    if course and has_test_files(assignment):
        with staged(document, assignment, course, folder) as place:
            yield place, with_pairs(assignment, folder)
    else:
        yield Workdir(folder, students_place(assignment, folder)), assignment


def with_all_files(course: Course) -> Course:
    """Return the course as one that gives a program every file in its folder, other than the references."""
    return course.model_copy(update={"data": ("**",)})


def _trial(document: Document, assignment: Assignment, place: Workdir, settings: Settings) -> Trial:
    document = replace(document, path=place.program)
    chosen = {"assignment": assignment, "course_file": None, "root": place.root, "stages": _STAGES}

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
        lines += [f"{_line(finding.effect)}: {explanation.headline}", *map(str, story)]
    if (run := diagnosis.run) and run.tests_passed < run.tests_total and not diagnosis.label.is_compile_error:
        failed = trial.tests(Verdict.FAILED)
        named = (
            f" Failed: {_some_names(failed)}." if any(not each.name.isdecimal() for each in failed) else ""
        )
        lines.insert(0, f"{run.tests_passed} of {run.tests_total} tests passed.{named}")
    return lines


def _line(place: Span) -> str:
    if place.inside and place.inside.document.path:
        return f"Line {place.inside.span.line} of {place.inside.document.path.name}"
    return f"Line {place.line}"


def _some_names(tests: list[TestResult]) -> str:
    names = (f"test {each.name}" if each.name.isdecimal() else each.name for each in tests[:_MOST_NAMED])
    return ", ".join(names) + (f", and {len(tests) - _MOST_NAMED} more" if tests[_MOST_NAMED:] else "")
