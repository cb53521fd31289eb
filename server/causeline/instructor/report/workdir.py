"""A folder for one program to be checked in, with its author's files, the course's data and nothing else."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from causeline.instructor.report.file_names import Parts, earlier_names
from causeline.instructor.report.unpacking import File
from causeline.source.reading import is_program

_UNUSABLE = re.compile(r'[\0-\x1f<>:"/\\|?*]|[. ]$' if sys.platform == "win32" else r"[\0/]|^\.+$")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.I)
_LONGEST_NAME = 240


@dataclass(frozen=True)
class WorkdirFiles:
    """The files for one check. The course expects the program in `folder`, and `data` starts at its top."""

    program: File
    own_files: tuple[File, ...]
    folder: Parts = ()
    data: tuple[File, ...] = ()
    has_numbered_copies: bool = False


@dataclass(frozen=True)
class Workdir:
    root: Path
    program: Path


@contextmanager
def workdir(files: WorkdirFiles, scratch: Path) -> Iterator[Workdir]:
    root = Path(tempfile.mkdtemp(dir=scratch))
    try:
        (parts, stored), *rest = _layout(files)
        program = _place(stored, root, parts)
        for parts, stored in rest:
            with suppress(OSError):  # The name is taken, or is one that this system can't have.
                _place(stored, root, parts)
        yield Workdir(root, program)
    finally:
        shutil.rmtree(root, ignore_errors=True)


def _layout(files: WorkdirFiles) -> Iterator[tuple[Parts, Path]]:
    """Yield each file's place and source. The first keeps a name: programs, course data, student data."""
    program, folder = files.program, files.folder
    own = [((*folder, *file.parts), file.stored) for file in (program, *files.own_files)]
    if files.has_numbered_copies:
        own += [
            ((*parts[:-1], name), stored) for parts, stored in own[::-1] for name in earlier_names(parts[-1])
        ]
    yield from (each for each in own if is_program(each[0][-1]))
    # Wherever the program lies, each data file is as many steps from it as in the course's folder.
    here = (*folder, *program.parts[:-1])
    for file in files.data:
        shared = sum(folder[:end] == file.parts[:end] for end in range(1, len(folder) + 1))
        yield (*here[: len(here) - len(folder) + shared], *file.parts[shared:]), file.stored
    yield from (each for each in own if not is_program(each[0][-1]))


def _place(stored: Path, root: Path, parts: Parts) -> Path:
    target = root.joinpath(*map(_usable, parts))
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(stored)
    except FileExistsError:
        raise
    except OSError:
        with stored.open("rb") as content, target.open("xb") as copy:
            shutil.copyfileobj(content, copy)
    return target


def _usable(name: str) -> str:
    name = _UNUSABLE.sub("_", name).encode(errors="replace")[-_LONGEST_NAME:].decode(errors="ignore")
    return f"_{name}" if not name.strip(".") or (sys.platform == "win32" and _DEVICE.match(name)) else name
