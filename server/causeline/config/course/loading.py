"""Finding and reading the course file that governs a student's file."""

import os
from functools import lru_cache
from pathlib import Path

from causeline.config.course.checking import check_content
from causeline.config.course.paths import glob_parts, matches
from causeline.config.course.schema import Assignment, Course
from causeline.core.errors import UnavailableError

COURSE_FILE = "causeline.toml"
_MOST_TOLD = 5


class CourseError(UnavailableError):
    """The message names the file, and each mistake's line, key and remedy."""


def find_course_file(path: Path) -> Path | None:
    """The nearest one above a student's file."""
    candidates = (folder / COURSE_FILE for folder in Path(os.path.abspath(path)).parents)  # noqa: PTH100
    return next(filter(os.path.isfile, candidates), None)


def find_assignment(path: Path, course_file: Path) -> Assignment | None:
    """The first assignment that lists the file."""
    parts = Path(os.path.abspath(path)).relative_to(course_file.parent).parts  # noqa: PTH100
    for assignment in load_course(course_file).assignments:
        if any(matches(parts, glob_parts(glob)) for glob in assignment.files):
            return assignment
    return None


def is_data(parts: tuple[str, ...], course: Course) -> bool:
    """Whether `data` lists the file, or a folder above it. `parts` start at the course's folder."""
    globs = map(glob_parts, course.data)
    return any(matches(parts[:end], glob) for glob in globs for end in range(1, len(parts) + 1))


def load_course(path: Path) -> Course:
    try:
        return _parse(path.read_bytes(), path)
    except OSError as error:
        raise CourseError(f"The course file {path} can't be read: {error.strerror}.") from error


@lru_cache(maxsize=8)
def _parse(content: bytes, path: Path) -> Course:
    checked = check_content(content)
    if isinstance(checked, Course):
        return checked
    told = " On ".join(f"line {each.place.line}, {each.text}." for each in checked[:_MOST_TOLD])
    rest = f" That is {_MOST_TOLD} of its {len(checked)} mistakes." if len(checked) > _MOST_TOLD else ""
    raise CourseError(f"In the course file {path}, on {told}{rest}")
