"""The files that a program would find, and the first rows of a table among them."""

import csv
import io
import os
import re
import stat
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

SAMPLE_SIZE = 64 << 10
_MOST_LISTED = 300
_MOST_SCRIPTS = 20


@dataclass(frozen=True)
class Disk:
    """The files that a run would be allowed to read. All paths have their links resolved."""

    folders: tuple[Path, ...]
    """Those that the program may be run from, its own first."""
    root: Path
    is_shallow: bool = False
    """Whether only the files directly in `root` count."""
    is_complete: bool = True
    """Whether nothing, such as a course's tests, can supply other files."""

    def find(self, name: str) -> Path | None:
        """Return the plain file that a name leads to."""
        for path in filter(None, self._places(name)):
            try:
                return path if stat.S_ISREG(path.stat().st_mode) else None
            except OSError:
                continue
        return None

    def lacks(self, name: str) -> bool:
        places = self._places(name)
        is_anywhere = any(os.path.lexists(folder / name) for folder in self.folders if places[0])
        return self.is_complete and bool(places[0]) and not is_anywhere

    def neighbours(self, name: str) -> list[str]:
        """Return the paths, as the program would write them, of the files where a missing one might be."""
        found: list[str] = []
        for prefix in dict.fromkeys((name.removesuffix(Path(name).name), "", "data/")):
            if place := self._places(f"{prefix}file")[0]:
                try:
                    with os.scandir(place.parent) as listing:
                        found += (
                            prefix + each.name for each, _ in zip(listing, range(_MOST_LISTED), strict=False)
                        )
                except OSError:
                    continue
        return sorted(each for each in found if not Path(each).name.startswith("."))

    def writer_of(self, name: str) -> str | None:
        """Return a script beside the program that saves a table under this name, and doesn't also read it."""
        quoted = rf"""["']{re.escape(name)}["']"""
        saving = re.compile(rf"^[^#\n]*\.(?:to_[a-z]+|savetxt|save)\({quoted}", re.MULTILINE)
        for script in [each for each in self.neighbours("") if each.endswith(".py")][:_MOST_SCRIPTS]:
            with suppress(UnicodeError):
                start = (path := self.find(script)) and start_of(path, "utf-8")
                uses = len(re.findall(quoted, start.text)) if start else 0
                if start and uses and uses == len(saving.findall(start.text)):
                    return script
        return None

    def _places(self, name: str) -> list[Path | None]:
        # On Windows, merely looking at a path that starts with two slashes uses the network.
        if not name.isprintable() or "://" in name or name.replace("\\", "/").startswith(("~", "//")):
            return [None]
        paths = (Path(os.path.realpath(folder / name)) for folder in self.folders)
        return [path if may_read(path, self.root, is_shallow=self.is_shallow) else None for path in paths]


def may_read(real: Path, root: Path, *, is_shallow: bool) -> bool:
    """Whether a run could read a path. This foresees `Access.may_read`, which decides inside the sandbox."""
    if not real.is_relative_to(root) or (is_shallow and real.parent != root):
        return False
    return not any(part.startswith(".") for part in real.relative_to(root).parts)


@dataclass(frozen=True, eq=False)
class Start:
    """A file's first characters."""

    text: str
    is_all: bool

    @property
    def first_line(self) -> str:
        return re.split("[\r\n]", self.text.lstrip("\r\n"), maxsplit=1)[0]

    def rows(self, separator: str, *, skips_spaces: bool = False) -> list[list[str]]:
        """Return the rows, of which a blank line is an empty one. Raises csv.Error."""
        lines = io.StringIO(self.text, newline="")
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=skips_spaces))
        # The last has been cut short.
        return rows if self.is_all else rows[:-1]


def version_of(path: Path) -> tuple[int, ...]:
    """Return what changes whenever the file does."""
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size
    return ()


def start_of(path: Path, encoding: str) -> Start | None:
    """Return the start of a file of text, or None if it can't be opened as one. Raises UnicodeError."""
    return _read(path, encoding, version_of(path))


@lru_cache(maxsize=32)
def _read(path: Path, encoding: str, version: tuple[int, ...]) -> Start | None:
    try:
        with path.open(encoding=encoding, newline="") as file:
            text = file.read(SAMPLE_SIZE + 1)
    except UnicodeError:
        raise
    except (OSError, LookupError, ValueError):
        return None
    return None if "\0" in text else Start(text.removeprefix("\ufeff"), len(text) <= SAMPLE_SIZE)
