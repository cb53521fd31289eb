"""The paths and globs in a course file. Either kind of slash will do, and a glob ignores case."""

from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath


def named_file(name: str, folder: Path) -> Path:
    return folder / name.replace("\\", "/")


def glob_parts(glob: str) -> tuple[str, ...]:
    return PurePosixPath(glob.replace("\\", "/")).parts


def is_like(name: str, pattern: str) -> bool:
    """Whether a name fits a glob. Case is ignored, so that a course behaves alike on every system."""
    return fnmatchcase(name.casefold(), pattern.casefold())


def matches(parts: tuple[str, ...], glob: tuple[str, ...]) -> bool:
    if not glob or not parts:
        return not parts and not glob
    if glob[0] == "**":
        return len(glob) == 1 or any(matches(parts[start:], glob[1:]) for start in range(len(parts)))
    return is_like(parts[0], glob[0]) and matches(parts[1:], glob[1:])
