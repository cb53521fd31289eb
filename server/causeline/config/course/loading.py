"""Finding and reading the course file that governs a student's file."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from causeline.config.course.checking import CourseMistake, check_content
from causeline.config.course.on_disk import test_files_of
from causeline.config.course.paths import glob_parts, matches
from causeline.config.course.schema import FORMAT_VERSION, Assignment, Course
from causeline.core import Depth, LlmUse, UnavailableError

COURSE_FILE = "causeline.toml"
_MOST_TOLD = 5
_EXAM_LINE = re.compile(r"""(?:^|[\r\n])\W*exam["' \t]*=["' \t]*true""", re.IGNORECASE)
_NUDGE_LINE = re.compile(r"""(?:^|[\r\n])\W*depth["' \t]*=\W*nudge""", re.IGNORECASE)


class CourseError(UnavailableError):
    """A course can't be used. The message names the file, and each mistake's line, key and remedy."""


def find_course_file(path: Path) -> Path | None:
    """Return the nearest course file above a student's file."""
    candidates = (folder / COURSE_FILE for folder in Path(os.path.abspath(path)).parents)  # noqa: PTH100
    return next(filter(os.path.isfile, candidates), None)


def find_assignment(path: Path, course_file: Path, course: Course | None = None) -> Assignment | None:
    """Return the first assignment that lists the file. `course` saves loading the course file again."""
    parts = Path(os.path.abspath(path)).relative_to(course_file.parent).parts  # noqa: PTH100
    assignments = (course or load_course(course_file)).assignments
    test_files = [file for each in assignments for file in test_files_of(each.tests, Path())]
    # A glob such as `leap*.py` isn't meant for `leap_test.py`.
    if test_files and (Path(*parts) in test_files or path.name == "conftest.py"):
        return None
    return next((each for each in assignments if lists(each, parts)), None)


def lists(assignment: Assignment, parts: tuple[str, ...]) -> bool:
    """Whether an assignment's `files` match a path. `parts` start at the course's folder."""
    return any(matches(parts, glob_parts(glob)) for glob in assignment.files)


def is_data(parts: tuple[str, ...], course: Course) -> bool:
    """Whether `data` lists the file, or a folder above it. `parts` start at the course's folder."""
    globs = map(glob_parts, course.data)
    return any(matches(parts[:end], glob) for glob in globs for end in range(1, len(parts) + 1))


def load_course(path: Path, *, with_files: bool = False) -> Course:
    """Return the course. Raises CourseError, and `with_files` also for a test's unusable file or folder.

    A student's course is loaded without, so that a lost file costs only its own assignment's tests.
    """
    try:
        content = path.read_bytes()
        if with_files:
            return _unless_mistaken(check_content(content, Path(os.path.abspath(path)).parent), path)  # noqa: PTH100
        return _parse(content, path)
    except OSError as error:
        raise CourseError(f"The course file {path} can't be read: {error.strerror}.") from error


def load_failing_closed(path: Path) -> tuple[Course, str | None]:
    """Return the course and None or, for a file that can't be used, its strictest reading and the reason."""
    try:
        return load_course(path), None
    except CourseError as error:
        text = ""
        with suppress(OSError):
            # The encoding may be the very mistake, but both lines are ASCII in any, padded with zeros or not.
            text = path.read_text("ascii", "replace").replace("\0", "")
        strict = Course(version=FORMAT_VERSION, llm=LlmUse.NEVER, exam=bool(_EXAM_LINE.search(text)))
        limit = {"depth": Depth.NUDGE} if _NUDGE_LINE.search(text) else {}
        return strict.model_copy(update=limit), str(error)


@lru_cache(maxsize=8)
def _parse(content: bytes, path: Path) -> Course:
    return _unless_mistaken(check_content(content), path)


def _unless_mistaken(checked: Course | list[CourseMistake], path: Path) -> Course:
    if isinstance(checked, Course):
        return checked
    told = " On ".join(f"line {each.place.line}, {each.text}." for each in checked[:_MOST_TOLD])
    rest = f" That is {_MOST_TOLD} of its {len(checked)} mistakes." if len(checked) > _MOST_TOLD else ""
    raise CourseError(f"In the course file {path}, on {told}{rest}")
