"""Tools for writing a course: an example to start from, adding files to a folder, and a review."""

import os
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from causeline.config.course import COURSE_FILE
from causeline.core import UnavailableError

# The suffix keeps the files from being taken for modules, or for a course, where they are installed.
_SUFFIX = ".in"


def example_files() -> dict[str, bytes]:
    folder = Path(__file__).with_name("first_course")
    paths = sorted(folder.rglob(f"*{_SUFFIX}"))
    return {path.relative_to(folder).as_posix().removesuffix(_SUFFIX): path.read_bytes() for path in paths}


def write_new_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write `files`, whose keys are relative paths that the caller has checked to be safe."""
    if present := [name for name in files if os.path.lexists(folder / name)]:
        first = min(present, key=lambda name: (name != COURSE_FILE, name))
        others = f", like {len(present) - 1} more of the files" if present[1:] else ""
        raise UnavailableError(
            f"Nothing was written: {folder / first} is there already{others}. Name a new folder."
        )
    with ExitStack() as undo:
        for name, content in files.items():
            try:
                _add(folder / name, content, undo)
            except OSError as error:
                raise UnavailableError(
                    f"Nothing was written: {error.filename or folder / name} can't be made: {error.strerror}."
                ) from error
            except UnicodeEncodeError as error:
                raise UnavailableError(
                    f"Nothing was written: {name} can't be a file's name in this system's encoding "
                    f"({error.encoding}). Set PYTHONUTF8=1, and try again."
                ) from error
        undo.pop_all()


def _add(path: Path, content: bytes, undo: ExitStack) -> None:
    for parent in reversed(path.parents):
        if not parent.is_dir():
            parent.mkdir()
            undo.callback(_remove, parent)
    with path.open("xb") as file:
        undo.callback(_remove, path)
        file.write(content)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()
