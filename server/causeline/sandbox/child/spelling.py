"""One spelling for each file, on a disk that ignores case, as those of macOS and Windows do."""

from __future__ import annotations

import os
from itertools import islice
from typing import Callable
from unicodedata import normalize

_stat, _scandir = os.stat, os.scandir  # taken before file_calls replaces them


def ignores_case(folder: str) -> bool:
    """Whether a folder's disk takes `MARKS.CSV` for `marks.csv`. Any system may have such a disk."""
    try:
        with _scandir(folder) as listing:
            paths = [*(entry.path for entry in islice(listing, 5)), folder]
        for parent, name in map(os.path.split, paths):
            if name.swapcase() != name:
                other = os.path.join(parent, name.swapcase())
                return os.path.samestat(_stat(os.path.join(parent, name)), _stat(other))
    except OSError:
        return False
    return os.name == "nt"


def folded(name: str) -> str:
    return normalize("NFC", name).lower()


class Spellings:
    """Gives a path as the disk spells it, or as the program first did if it made the file itself."""

    def __init__(self, names_in: Callable[[str], list[str]]) -> None:
        self._names_in = names_in
        self._folders: dict[str, dict[str, str]] = {}

    def of(self, path: str) -> str:
        parent, name = os.path.split(path)
        if not name:
            return path
        # A folder that is known here is already in its one spelling.
        parent = parent if parent in self._folders else self.of(parent)
        return os.path.join(parent, self._known(parent).get(folded(name), name))

    def add(self, path: str) -> None:
        parent, name = os.path.split(path)
        self._known(parent)[folded(name)] = name

    def remove(self, path: str) -> None:
        parent, name = os.path.split(path)
        self._known(parent).pop(folded(name), None)
        for folder in [each for each in self._folders if (each + os.sep).startswith(path + os.sep)]:
            del self._folders[folder]

    def _known(self, folder: str) -> dict[str, str]:
        if folder not in self._folders:
            self._folders[folder] = {folded(name): name for name in self._names_in(folder)}
        return self._folders[folder]
