"""Finds the errors and likely slips in a course's assignments."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path, PurePosixPath, PureWindowsPath

from causeline import Assignment, Document, RunLevel, Settings
from causeline.config.course import Course, CourseError, find_assignment
from causeline.core import Verdict, counted
from causeline.instructor.authoring.programs import (
    Trial,
    failure_report,
    read_program,
    try_program,
    with_all_files,
)
from causeline.instructor.places import has_test_files, has_wildcard, sample_path, students_path
from causeline.instructor.report.unpacking import SubmissionsError

# Where two globs both list their samples with each of these, one most likely covers the other.
_FILLERS = ("", "q", "Zy_7")


class Weight(StrEnum):
    OK = "ok"
    WARNING = "warning"
    UNCHECKED = "not run"
    ERROR = "error"


@dataclass(frozen=True)
class Remark:
    weight: Weight
    text: str
    details: tuple[str, ...] = ()


def review(course: Course, index: int, course_file: Path, settings: Settings) -> Iterator[Remark]:
    """Yield the remarks on one assignment. `course_file` is absolute."""
    assignment = course.assignments[index]
    settings = settings.model_copy(update={"predefined": course.predefined, "rules_off": course.rules_off})
    if has_test_files(assignment) and students_path(assignment, course_file.parent).suffix != ".py":
        yield Remark(Weight.ERROR, "Test files can only import a .py file, so list one first under `files`.")
        return
    yield from _on_reference(course, assignment, course_file, settings)
    yield from _on_starter(course, assignment, course_file.parent, settings)
    yield from _on_tests(assignment)
    yield from _on_globs(assignment, course_file)
    if has_test_files(assignment) and any(map(has_wildcard, assignment.files)):
        name = students_path(assignment, course_file.parent)
        yield Remark(
            Weight.WARNING,
            f"Its test files import the program by one name, taken to be {name}, but `files` has a wildcard.",
            ("A file with another name would be shown that one's results. List each file by its name.",),
        )
    if any(each.name == assignment.name for each in course.assignments[:index]):
        yield Remark(
            Weight.WARNING, "An earlier assignment has this name, so a report can't tell them apart."
        )


def _read(key: str, name: str, folder: Path) -> Document | Remark:
    try:
        return read_program(key, name, folder)
    except CourseError as error:
        return Remark(Weight.ERROR, str(error))


def _on_reference(
    course: Course, assignment: Assignment, course_file: Path, settings: Settings
) -> Iterator[Remark]:
    if not (name := assignment.reference):
        yield Remark(Weight.WARNING, "It has no `reference`, so nothing shows that its tests can be passed.")
        return
    if isinstance(document := _read("reference", name, course_file.parent), Remark):
        yield document
        return
    folder = course_file.parent
    trial = try_program(document, assignment, folder, settings, course)
    if trial.has_failed:
        details = failure_report(trial)
        unprompted = assignment.model_copy(update={"prompts": False})
        if assignment.prompts and try_program(document, unprompted, folder, settings, course).has_passed:
            details.append("It passes if prompts don't count: add prompts = false to the assignment.")
        details += _lacking_files(document, assignment, folder, settings, course)
        yield Remark(Weight.ERROR, f"The reference {name} fails.", tuple(details))
    elif trial.obstacle is not None:
        details = [trial.obstacle, *_lacking_files(document, assignment, folder, settings, course)]
        yield Remark(Weight.UNCHECKED, f"The reference {name} can't be checked.", tuple(details))
    elif assignment.tests and not trial.tests(Verdict.PASSED):
        yield Remark(Weight.ERROR, f"Every test is skipped for the reference {name}.")
    else:
        yield Remark(Weight.OK, f"The reference {name} {_what_it_passes(assignment, trial)}.")
    if trial.library and course.run is not RunLevel.ALWAYS:
        yield Remark(
            Weight.WARNING,
            f"It uses `{trial.library}`, so students' programs are tested only at the level `always`.",
            ('To ask them for that level, put run = "always" at the top of the course file.',),
        )


def _lacking_files(
    document: Document, assignment: Assignment, folder: Path, settings: Settings, course: Course
) -> list[str]:
    """Return advice if the program fails only for want of a file that no test names in full."""
    if not has_test_files(assignment):
        return []
    try:
        trial = try_program(document, assignment, folder, settings, with_all_files(course))
    except SubmissionsError:  # The folder is too large to copy.
        return []
    advice = "It passes among all the course's files: list those that it or its tests need under `data`."
    return [advice] if trial.has_passed else []


def _what_it_passes(assignment: Assignment, trial: Trial) -> str:
    count = len(trial.tests(Verdict.PASSED)) if assignment.tests else 0
    tests = {0: "runs on guessed input", 1: "passes its test", 2: "passes both tests"}.get(
        count, f"passes all {count} tests"
    )
    if skipped := len(trial.tests(Verdict.SKIPPED)) if assignment.tests else 0:
        tests += f" ({skipped} more skipped)"
    keys = [f"`{key}`" for key in ("require", "forbid") if getattr(assignment, key)]
    return f"{tests}, and keeps to {' and '.join(keys)}" if keys else tests


def _on_starter(course: Course, assignment: Assignment, folder: Path, settings: Settings) -> Iterator[Remark]:
    if not (name := assignment.starter):
        yield from _on_empty_program(course, assignment, folder, settings)
        return
    if isinstance(document := _read("starter", name, folder), Remark):
        yield document
        return
    if not assignment.tests:
        return
    trial = try_program(document, assignment, folder, settings, course)
    run = trial.diagnosis.run
    if trial.has_passed:
        yield Remark(
            Weight.WARNING,
            f"The starter {name} already passes every test.",
            ("Either it holds the solution, or the tests ask too little.",),
        )
    elif run and run.tests and any(test.is_on_disk for test in assignment.tests):
        yield Remark(
            Weight.OK, f"The starter {name} passes {run.tests_passed} of {counted(run.tests_total, 'test')}."
        )


def _on_empty_program(
    course: Course, assignment: Assignment, folder: Path, settings: Settings
) -> Iterator[Remark]:
    """Yield a warning if an empty program passes, as when the test files import some other module."""
    if (
        has_test_files(assignment)
        and try_program(Document(""), assignment, folder, settings, course).has_passed
    ):
        yield Remark(
            Weight.WARNING,
            "An empty program passes every test.",
            (f"Do the test files import {students_path(assignment, folder)}?",),
        )


def _on_tests(assignment: Assignment) -> Iterator[Remark]:
    if not assignment.tests:
        yield Remark(Weight.WARNING, "It has no tests, so Causeline finds crashes but no wrong answers.")
    for number, test in enumerate(assignment.tests, 1):
        if (first := assignment.tests.index(test) + 1) < number:
            yield Remark(Weight.WARNING, f"Test {number} is the same as test {first}.")
        elif test.name and (first := [each.name for each in assignment.tests].index(test.name) + 1) < number:
            yield Remark(Weight.WARNING, f"Test {number} has the same name as test {first}.")


def _on_globs(assignment: Assignment, course_file: Path) -> Iterator[Remark]:
    for glob in assignment.files:
        if (
            PureWindowsPath(glob).anchor
            or ".." in PureWindowsPath(glob).parts
            or not PurePosixPath(glob).parts
        ):
            yield Remark(
                Weight.ERROR, f'"{glob}" lists no file: `files` are inside the course file\'s folder.'
            )
            continue
        if not sample_path(glob).suffix and not glob.endswith("*"):
            yield Remark(
                Weight.WARNING,
                f'"{glob}" lists no Python file.',
                (f'Write "{glob}.py" for a file, or "{glob.rstrip("/")}/*.py" for a folder.',),
            )
        samples = [sample_path(glob, filler) for filler in _FILLERS]
        owners = [find_assignment(course_file.parent / each, course_file) for each in samples]
        earlier = [(path, by) for path, by in zip(samples, owners, strict=True) if by and by != assignment]
        if earlier:
            path, owner = earlier[0]
            files = f'Every file of "{glob}"' if len(earlier) == len(samples) else f"A file named {path}"
            yield Remark(
                Weight.WARNING,
                f"{files} is tested as the earlier assignment '{owner.name}'.",
                ("The first to list a file gets it. Narrow that one's `files`, or change the order.",),
            )
