"""Where a student's file for an assignment would lie."""

import re
from pathlib import Path, PurePosixPath

from causeline.course import Assignment

_WILDCARD = re.compile(r"\[(?!!)(.)[^\]]*\]|\[[^\]]+\]|\?|\*")


def sample_path(glob: str, filler: str = "") -> PurePosixPath:
    """A path that the glob lists, with `filler` for each `*`."""
    parts = PurePosixPath(glob.replace("\\", "/")).parts
    if parts[-1:] == ("**",):
        parts += ("*.py",)

    def filled(part: str) -> str:
        text = _WILDCARD.sub(lambda sign: filler if sign[0] == "*" else sign[1] or "_", part)
        return text if text.partition(".")[0] or not part.startswith("*") else f"program{text}"

    return PurePosixPath(*((filler if part == "**" else filled(part)) for part in parts))


def students_place(assignment: Assignment, folder: Path) -> Path:
    """A solution is run from here, so that it finds the data files that a student's program will."""
    return folder / sample_path(assignment.files[0])


def named_file(name: str, folder: Path) -> Path:
    """The file that a `reference` or a `starter` names, with either kind of slash."""
    return folder / name.replace("\\", "/")
