"""Finding and reading the course file that governs a student's file."""

import codecs
import os
import tomllib
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import pairwise
from pathlib import Path, PurePosixPath

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from causeline.course.schema import Assignment, Course, CourseTest
from causeline.errors import UnavailableError
from causeline.spelling import near_word

COURSE_FILE = "causeline.toml"
_REMEDIES = {
    "string_type": "must be text; put it in quotes",
    "bool_type": "must be true or false, without quotes",
    "int_type": "must be a whole number, without quotes",
    "too_short": 'is empty; list at least one, such as ["main.py"]',
    "enum": 'must be "nudge", "explain" or "fix"',
    "model_type": "must be a table; start it with a heading in double brackets",
}
_EXAMPLES = {"version": "version = 1", "name": 'name = "Average"', "files": 'files = ["average*.py"]'}


class CourseError(UnavailableError):
    """The message names the file, the key and the remedy."""


def find_course_file(path: Path) -> Path | None:
    """The nearest one above a student's file."""
    candidates = (folder / COURSE_FILE for folder in Path(os.path.abspath(path)).parents)  # noqa: PTH100
    return next(filter(os.path.isfile, candidates), None)


def find_assignment(path: Path, course_file: Path) -> Assignment | None:
    """The first assignment that lists the file."""
    parts = Path(os.path.abspath(path)).relative_to(course_file.parent).parts  # noqa: PTH100
    for assignment in load_course(course_file).assignments:
        if any(_matches(parts, PurePosixPath(glob.replace("\\", "/")).parts) for glob in assignment.files):
            return assignment
    return None


def _matches(parts: tuple[str, ...], glob: tuple[str, ...]) -> bool:
    """Case is ignored, so that a course behaves alike on every system."""
    if not glob or not parts:
        return not parts and not glob
    if glob[0] == "**":
        return len(glob) == 1 or any(_matches(parts[start:], glob[1:]) for start in range(len(parts)))
    return fnmatchcase(parts[0].casefold(), glob[0].casefold()) and _matches(parts[1:], glob[1:])


def load_course(path: Path) -> Course:
    try:
        return _parse(path.read_bytes(), path)
    except OSError as error:
        raise CourseError(f"The course file {path} can't be read: {error.strerror}.") from error


@lru_cache(maxsize=8)
def _parse(content: bytes, path: Path) -> Course:
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if is_utf16 else "utf-8-sig")
        return Course.model_validate(tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n")))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise CourseError(
            f"The course file {path} is not UTF-8 text (line {line}). Save it as UTF-8."
        ) from error
    except tomllib.TOMLDecodeError as error:
        raise CourseError(f"The course file {path} is not valid TOML: {error}. Mend that line.") from error
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is the better thing to say.
        first = min(
            error.errors(), key=lambda problem: (problem["loc"] != ("version",), problem["type"] == "missing")
        )
        raise CourseError(f"In the course file {path}, {_complaint(first)}.") from error


def _complaint(problem: ErrorDetails) -> str:
    place, kind = problem["loc"], problem["type"]
    tables = [f"{name} {index + 1}" for name, index in pairwise(place) if isinstance(index, int)]
    key = place[-1] if isinstance(place[-1], str) else None
    subject = " of ".join([*([f"`{key}`"] if key else []), *reversed(tables)])
    if kind == "extra_forbidden":
        table = (Course, Assignment, CourseTest)[len(tables)]
        keys = [field.alias or name for name, field in table.model_fields.items()]
        near = near_word(str(key), keys)
        return f"{subject} is not a known key; " + (
            f"write `{near}`" if near else f"the keys there are {', '.join(keys)}"
        )
    if kind == "missing":
        return f"{subject} is missing; add a line such as {_EXAMPLES[str(key)]}"
    if kind == "tuple_type":
        form = _EXAMPLES.get(str(key)) or f"[[{'.'.join(part for part in place if isinstance(part, str))}]]"
        return f"{subject} must be a list; write it as {form}"
    return f"{subject} {_REMEDIES.get(kind) or problem['msg'].removeprefix('Value error, ')}"
