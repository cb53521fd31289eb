"""A folder for one program to be checked in, with its author's files, the course's data and nothing else."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from causeline import Assignment, Settings
from causeline.instructor.report.file_names import Parts, possible_names
from causeline.instructor.report.unpacking import File
from causeline.instructor.support import CONFTEST
from causeline.sandbox.tempdir import TempDir
from causeline.source.reading import is_program

_UNUSABLE = re.compile(r'[\0-\x1f<>:"/\\|?*]|[. ]$' if sys.platform == "win32" else r"[\0/]|^\.+$")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.I)
_LONGEST_NAME = 240


@dataclass(frozen=True)
class WorkdirFiles:
    """The files for one check. The course expects the program in `folder`, and `data` starts at its top.

    So do `tests`, the course's test files with their needs. They import the program by its `name`.
    """

    program: File
    own_files: tuple[File, ...]
    folder: Parts = ()
    data: tuple[File, ...] = ()
    has_numbered_copies: bool = False
    name: str = ""
    tests: tuple[File, ...] = ()


@dataclass(frozen=True)
class Workdir:
    root: Path
    program: Path

    def settings_for(self, assignment: Assignment | None, settings: Settings) -> Settings:
        """Return the settings under which the program sees only this folder, and no course file."""
        return settings.model_copy(update={"root": self.root, "assignment": assignment, "course_file": None})


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a temporary folder for the students' files, which is removed even if the command is killed."""
    tempdir = TempDir()
    try:
        yield tempdir.folder
    finally:
        shutil.rmtree(tempdir.folder, ignore_errors=True)
        tempdir.close()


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
    """Yield each file's place and source.

    The first keeps a name: the program, the course's tests, other programs, course data, student data.
    """
    program, folder = files.program, files.folder
    own = [((*folder, *file.parts), file.stored) for file in (program, *files.own_files)]
    here = (*folder, *program.parts[:-1])
    if files.name:
        # Test files lie where they do in the course's folder, so the student's files are the ones to move.
        moved = ((_moved(file.parts, program.parts[:-1], folder), file.stored) for file in files.own_files)
        own, here = [(parts, stored) for parts, stored in moved if parts], folder
        yield (*folder, files.name), program.stored
        yield from ((file.parts, file.stored) for file in files.tests)
    if files.has_numbered_copies:
        own += [
            ((*parts[:-1], name), stored)
            for parts, stored in own[::-1]
            for name in possible_names(parts[-1])[1:]
        ]
    # A conftest.py can change or skip the tests, also where the course has none.
    own = [each for each in own if not files.name or each[0][-1].lower() != CONFTEST]
    yield from (each for each in own if is_program(each[0][-1]))
    # Wherever the program lies, each data file is as many steps from it as in the course's folder.
    yield from ((_moved(file.parts, folder, here), file.stored) for file in files.data)
    yield from (each for each in own if not is_program(each[0][-1]))


def _moved(parts: Parts, old: Parts, new: Parts) -> Parts:
    """Return the place that is to the folder `new` as `parts` is to `old`. It is empty if above the top."""
    shared = sum(old[:end] == parts[:end] for end in range(1, len(old) + 1))
    kept = len(new) - len(old) + shared
    return (*new[:kept], *parts[shared:]) if kept >= 0 else ()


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
