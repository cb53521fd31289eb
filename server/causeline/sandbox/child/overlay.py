"""The files as the program believes them to be, after its writes, renames and deletions.

A changed path is mapped to a *backing* path: a numbered file or folder in the scratch folder, a real one
that has only been renamed, or a path at which nothing exists.
"""

from __future__ import annotations

import errno
import os
import stat
from itertools import count
from typing import NoReturn

from .access import Access, is_inside
from .audit import WRITING
from .streams import BINARY
from .violation import Refuse

# Taken before file_calls replaces them.
_stat, _lstat, _open, _listdir = os.stat, os.lstat, os.open, os.listdir
_mkdir, _unlink = os.mkdir, os.unlink

_MOST_CHANGES = 2000


def fail(code: int) -> NoReturn:
    raise OSError(code, os.strerror(code))


class Overlay:
    def __init__(self, access: Access, refuse: Refuse, folder: str) -> None:
        self.folder = folder  # the current one, which need not exist outside the overlay
        self._access = access
        self.refuse = refuse
        self._changes: dict[str, tuple[str, str]] = {}  # path without case -> path, backing path
        self._gone = os.path.join(access.scratch, "gone")
        self._numbers = count()

    def locate(self, path: str, follow_links: bool = True) -> str:
        """Return where the contents of a path really are."""
        if self._access.is_remote(path):
            self.refuse("network", path)
        if not self._changes or self._access.real_files.depth or not path or path == os.devnull:
            return path
        return self._backing(self._full_name(path, follow_links))

    def for_opening(self, path: str, flags: int) -> str:
        """Return the path to open instead. For writing, that is a copy in the scratch folder."""
        if not flags & WRITING or path == os.devnull:
            return self.locate(path)
        name, backing, mode = self._look_up(path, follow_links=True)
        if mode is None:
            if not flags & os.O_CREAT:
                fail(errno.ENOENT)
            self._require_parent(name)
            return self._add(name)
        if flags & os.O_CREAT and flags & os.O_EXCL:
            fail(errno.EEXIST)
        if stat.S_ISDIR(mode):
            fail(errno.EISDIR)
        if not stat.S_ISREG(mode):
            self.refuse("write", path)
        if is_inside(backing, self._access.scratch):
            return backing
        return self._copy(name, None if flags & os.O_TRUNC else backing)

    def names(self, path: str) -> list[str]:
        """Return a folder's contents, less what may not be read, so that a walk doesn't run into `.git`."""
        backing = self.locate(path)
        names = {
            os.path.normcase(name): name
            for name in _listdir(backing)
            if not name.startswith(".") or self._access.may_read(os.path.join(backing, name))
        }
        folder = os.path.normcase(self._full_name(path, True)) if self._changes else None
        for key, (name, place) in list(self._changes.items()):
            if os.path.dirname(key) == folder:
                names[os.path.basename(key)] = os.path.basename(name)
                if place == self._gone:
                    del names[os.path.basename(key)]
        return list(names.values())

    def enter(self, path: str) -> str:
        name, backing, mode = self._look_up(path, follow_links=True)
        if mode is None or not stat.S_ISDIR(mode):
            fail(errno.ENOENT if mode is None else errno.ENOTDIR)
        self.folder = name
        return backing

    def make_folder(self, path: str) -> None:
        name, _, mode = self._look_up(path)
        if mode is not None:
            fail(errno.EEXIST)
        self._require_parent(name)
        _mkdir(self._add(name))

    def remove(self, path: str, is_folder: bool) -> None:
        name, backing, mode = self._look_up(path)
        if mode is None:
            fail(errno.ENOENT)
        if stat.S_ISDIR(mode) != is_folder:
            fail(errno.ENOTDIR if is_folder else errno.EISDIR)
        if is_folder and self.names(name):
            fail(errno.ENOTEMPTY)
        if not is_folder and is_inside(backing, self._access.scratch):
            _unlink(backing)
        self._take_contents(name)
        self._record(name, self._gone)

    def rename(self, source: str, target: str) -> None:
        old, backing, mode = self._look_up(source)
        new, _, target_mode = self._look_up(target)
        if mode is None:
            fail(errno.ENOENT)
        self._require_parent(new)
        if os.path.normcase(old) != os.path.normcase(new):
            if is_inside(new, old):
                fail(errno.EINVAL)
            if target_mode is not None:
                self.remove(new, stat.S_ISDIR(mode))
        for name, place in self._take_contents(old):
            self._record(new + name[len(old) :], place)
        self._record(old, self._gone)
        self._record(new, backing)

    def _look_up(self, path: str, follow_links: bool = False) -> tuple[str, str, int | None]:
        """Return a path's full name, its backing path, and its file mode if it exists."""
        if not path:
            fail(errno.ENOENT)
        if self._access.is_remote(path):
            self.refuse("network", path)
        name = self._full_name(path, follow_links)
        backing = self._backing(name)
        try:
            return name, backing, (_stat if follow_links else _lstat)(backing).st_mode
        except FileNotFoundError:
            return name, backing, None

    def _full_name(self, path: str, follow_links: bool) -> str:
        path = os.path.join(self.folder, path)
        parent, last = os.path.split(path)
        if last in ("", ".", ".."):
            return self._access.resolve(path)
        name = os.path.join(self._access.resolve(parent), last)
        return self._access.resolve(name) if follow_links and self._backing(name) == name else name

    def _backing(self, name: str) -> str:
        ancestor = name
        while os.path.normcase(ancestor) not in self._changes:
            parent = os.path.dirname(ancestor)
            if parent == ancestor:
                return name
            ancestor = parent
        return self._changes[os.path.normcase(ancestor)][1] + name[len(ancestor) :]

    def _require_parent(self, name: str) -> None:
        if not stat.S_ISDIR(_stat(self._backing(os.path.dirname(name))).st_mode):
            fail(errno.ENOTDIR)

    def _add(self, name: str) -> str:
        # The extension is kept for libraries that choose a format by it.
        extension = os.path.splitext(name)[1]
        backing = os.path.join(self._access.scratch, f"{next(self._numbers)}{extension[:20]}")
        self._record(name, backing)
        return backing

    def _copy(self, name: str, original: str | None) -> str:
        contents = b""
        if original is not None:
            with open(original, "rb") as file:
                contents = file.read()
        backing = self._add(name)
        with open(_open(backing, os.O_WRONLY | os.O_CREAT | BINARY, 0o666), "wb") as copy:
            copy.write(contents)
        return backing

    def _record(self, name: str, backing: str) -> None:
        if len(self._changes) >= _MOST_CHANGES:
            self.refuse("disk", name)
        self._changes[os.path.normcase(name)] = name, backing

    def _take_contents(self, folder: str) -> list[tuple[str, str]]:
        prefix = os.path.normcase(folder) + os.sep
        return [self._changes.pop(key) for key in list(self._changes) if key.startswith(prefix)]
