"""Where in a course's folder a student's program lies."""

import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

from causeline.config.course import Assignment
from causeline.config.course.loading import lists
from causeline.config.course.on_disk import test_files_of
from causeline.config.course.paths import glob_parts, named_file

_WILDCARD = re.compile(r"\[(?!!)(.)[^\]]*\]|\[[^\]]+\]|\?|\*")
_IMPORT = re.compile(r"\b(?:from|import)[ \t]+([\w., \t]+)")
_QUOTED_MODULE = re.compile(r"""['"]((?:\w+[./])+\w+)['"]""")


def sample_path(glob: str, filler: str = "") -> PurePosixPath:
    """Return an example of a path that the glob matches, with `filler` for each `*`."""
    parts = glob_parts(glob)
    if parts[-1:] == ("**",):
        parts += ("*.py",)

    def filled(part: str) -> str:
        text = _WILDCARD.sub(lambda sign: filler if sign[0] == "*" else sign[1] or "_", part)
        return text if text.partition(".")[0] or not part.startswith("*") else f"program{text}"

    return PurePosixPath(*((filler if part == "**" else filled(part)) for part in parts))


def has_wildcard(glob: str) -> bool:
    return bool(_WILDCARD.search(glob))


def has_test_files(assignment: Assignment) -> bool:
    return any(test.file for test in assignment.tests)


def students_place(assignment: Assignment, folder: Path) -> Path:
    """Return where a student's program would lie. A solution run from there finds the same data files."""
    return folder / students_path(assignment, folder)


def students_path(assignment: Assignment, folder: Path) -> PurePosixPath:
    """Return `students_place` from the course's folder. A wildcard is filled as the test files expect."""
    sample = sample_path(assignment.files[0])
    if not has_test_files(assignment) or not has_wildcard(assignment.files[0]):
        return sample
    names = (named_file(each, folder).name for each in (assignment.starter, assignment.reference) if each)
    loaded = names_loaded(assignment, folder)
    paths = (sample.parent / name for name in names)
    return next((path for path in paths if path.stem in loaded and lists(assignment, path.parts)), sample)


def names_loaded(assignment: Assignment, folder: Path) -> set[str]:
    """Return the words in the names of the modules that the test files import, or load by a quoted name."""
    text = "\n".join(map(text_of, test_files_of(assignment.tests, folder)))
    return imported_names(text).union(*(re.findall(r"\w+", name) for name in _QUOTED_MODULE.findall(text)))


def imported_names(code: str) -> set[str]:
    """Return every word after `import` or `from`, even in code that doesn't compile."""
    return {name for names in _IMPORT.findall(code) for name in re.findall(r"\w+", names)}


def text_of(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(encoding="utf-8", errors="replace")
    return ""
