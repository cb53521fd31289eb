"""An assignment's programs: where a student's would lie, and reading the instructor's."""

import re
from pathlib import Path, PurePosixPath

from causeline.config.course import Assignment, CourseError
from causeline.config.course.paths import glob_parts, named_file
from causeline.core.document import Document
from causeline.source.reading import DocumentError, read_document

_WILDCARD = re.compile(r"\[(?!!)(.)[^\]]*\]|\[[^\]]+\]|\?|\*")


def sample_path(glob: str, filler: str = "") -> PurePosixPath:
    """A path that the glob lists, with `filler` for each `*`."""
    parts = glob_parts(glob)
    if parts[-1:] == ("**",):
        parts += ("*.py",)

    def filled(part: str) -> str:
        text = _WILDCARD.sub(lambda sign: filler if sign[0] == "*" else sign[1] or "_", part)
        return text if text.partition(".")[0] or not part.startswith("*") else f"program{text}"

    return PurePosixPath(*((filler if part == "**" else filled(part)) for part in parts))


def students_place(assignment: Assignment, folder: Path) -> Path:
    """A solution is run from here, so that it finds the data files that a student's program will."""
    return folder / sample_path(assignment.files[0])


def read_program(key: str, name: str, folder: Path) -> Document:
    """`key` is what the course file calls it, such as "reference". Raises CourseError."""
    try:
        return read_document(named_file(name, folder))
    except DocumentError as error:
        raise CourseError(f"The {key} {name} can't be used. {error}") from error
