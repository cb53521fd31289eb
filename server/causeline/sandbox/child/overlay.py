"""The files as the program believes them to be, after its writes, renames and deletions.

It has two layers. The upper one is the mirror in the scratch folder, which holds all that was written, by
Python or by compiled code. The lower one is the real disk, less what was deleted or renamed.
A path's *backing* is where its contents are, in either layer.
"""

from __future__ import annotations

import errno
import os
import stat
from contextlib import suppress
from typing import NoReturn

from .access import Access, is_inside, is_null_device
from .audit import WRITING
from .file_facts import FileFacts
from .mirror import Mirror
from .spelling import Spellings, folded, ignores_case
from .streams import BINARY
from .violation import Refuse

# Taken before file_calls replaces them.
_stat, _lstat, _open, _listdir = os.stat, os.lstat, os.open, os.listdir
_mkdir, _rmdir, _unlink, _rename, _open_file = os.mkdir, os.rmdir, os.unlink, os.rename, open

_MOST_CHANGES = 2000
_CHUNK = 1 << 20


def fail(code: int) -> NoReturn:
    raise OSError(code, os.strerror(code))


def mode_of(path: str) -> int:
    """Return the file mode of what really lies at a path, or 0."""
    try:
        return _lstat(path).st_mode
    except OSError:
        return 0


class Overlay:
    def __init__(self, access: Access, refuse: Refuse, folder: str) -> None:
        self.folder = folder  # the current one, which need not exist outside the overlay
        self.refuse = refuse
        self.mirror = Mirror(access.scratch)
        self.works_in_mirror = False  # the process's own working folder is there, for compiled code
        self.opened: set[str] = set()  # by Python, while it does
        self.facts = FileFacts()
        self._access = access
        self._changed: set[str] = set()
        self._is_python_unchanged = True
        self._moved: dict[str, str] = {}  # a path, and the real file or folder that it now leads to
        self._gone = os.path.join(access.scratch, ".gone")
        self._names: dict[tuple[str, str], str] = {}
        self._resolved: dict[str, str] = {}
        self._spellings = Spellings(self._names_if_readable) if ignores_case(folder) else None

    def locate(self, path: str, follow_links: bool = True) -> str:
        """Return where the contents of a path really are."""
        if self._access.is_remote(path):
            self.refuse("network", path)
        is_used = self._changed or self.works_in_mirror
        if not is_used or self._access.real_files.depth or not path or is_null_device(path):
            return path
        return path if self._is_untouched(path) else self._find(path, follow_links)[1]

    def for_opening(self, path: str, flags: int) -> str:
        """Return the path to open instead. For writing, that is a copy in the scratch folder."""
        if self.works_in_mirror and not (self._is_untouched(path) or self._access.is_remote(path)):
            self.opened.add(self._find(path, True)[0])
        if not flags & WRITING or is_null_device(path):
            return self.locate(path)
        place = self._for_writing(path, flags)
        self.facts.note_writing(place)
        return place

    def for_new_facts(self, path: str) -> str:
        """Return the backing of a file whose time or permissions are to be set."""
        name, backing, mode = self.look_up(path, follow_links=True)
        if mode is None:
            fail(errno.ENOENT)
        self._note_change(name)
        return backing

    def _for_writing(self, path: str, flags: int) -> str:
        name, backing, mode = self.look_up(path, follow_links=True)
        if mode is None:
            if not flags & os.O_CREAT:
                fail(errno.ENOENT)
            return self._add(name)
        if flags & os.O_CREAT and flags & os.O_EXCL:
            fail(errno.EEXIST)
        if stat.S_ISDIR(mode):
            fail(errno.EACCES if os.name == "nt" else errno.EISDIR)
        if not stat.S_ISREG(mode):
            self.refuse("write", path)
        if backing == self.mirror.place_of(name):
            return backing
        return self.copy_up(name, None if flags & os.O_TRUNC else backing)

    def names(self, path: str) -> list[str]:
        """Return a folder's contents, less what may not be read, so that a walk doesn't run into `.git`."""
        backing = self.locate(path)
        names = [
            name
            for name in _listdir(backing)
            if not name.startswith(".") or self._access.may_read(os.path.join(backing, name))
        ]
        if not (self._changed or self.works_in_mirror) or self._is_untouched(path):
            return names
        folder, key = self._find(path, True)[0], folded if self._spellings else str
        found = {key(name): name for name in names}
        for moved, place in list(self._moved.items()):
            parent, name = os.path.split(moved)
            if parent == folder and place != self._gone:
                found[key(name)] = name
            elif parent == folder and found.get(key(name)) == name:
                del found[key(name)]
        with suppress(OSError):
            for name in _listdir(self.mirror.place_of(folder)):
                spelt = self._spellings.of(os.path.join(folder, name)) if self._spellings else name
                found[key(name)] = os.path.basename(spelt)
        return list(found.values())

    def enter(self, path: str) -> str:
        """Change the current folder, and return the one that the process itself should change to."""
        name, backing, mode = self.look_up(path, follow_links=True)
        if mode is None or not stat.S_ISDIR(mode):
            fail(errno.ENOENT if mode is None else errno.ENOTDIR)
        self.folder = name
        return self.mirror_folder(name) if self.works_in_mirror else backing

    def make_folder(self, path: str) -> None:
        name, _, mode = self.look_up(path)
        if mode is not None:
            fail(errno.EEXIST)
        _mkdir(self._add(name))

    def remove(self, path: str, is_folder: bool) -> None:
        name, _, mode = self.look_up(path)
        if mode is None:
            fail(errno.ENOENT)
        if stat.S_ISDIR(mode) != is_folder:
            fail(errno.ENOTDIR if is_folder else errno.EACCES if os.name == "nt" else errno.EISDIR)
        if is_folder and self.names(name):
            fail(errno.ENOTEMPTY)
        with suppress(FileNotFoundError):
            (_rmdir if is_folder else _unlink)(self.mirror.place_of(name))
        self.facts.move(self.mirror.place_of(name), None)
        self._take_contents(name)
        self._hide(name)
        if self._spellings:
            self._spellings.remove(name)

    def rename(self, source: str, target: str) -> None:
        old, _, mode = self.look_up(source)
        new, _, target_mode = self.look_up(target)
        if mode is None:
            fail(errno.ENOENT)
        if old == new:  # only its spelling can change
            new = os.path.join(os.path.dirname(old), os.path.basename(os.path.normpath(target)))
        elif is_inside(new, old):
            fail(errno.EINVAL)
        elif target_mode is not None:
            self.remove(new, stat.S_ISDIR(mode))
        place, lower = self._add(new), self._lower(old)
        if mode_of(self.mirror.place_of(old)):
            _rename(self.mirror.place_of(old), place)
            self.facts.move(self.mirror.place_of(old), place)
        contents = self._take_contents(old)
        self._moved.update((new + name[len(old) :], real) for name, real in contents)
        self._hide(old)
        if mode_of(lower):
            self._moved[new] = lower
        if self._spellings:
            self._spellings.remove(old)
            self._spellings.add(new)

    def look_up(self, path: str, follow_links: bool = False) -> tuple[str, str, int | None]:
        """Return a path's full name, its backing, and its file mode if it exists."""
        if not path:
            fail(errno.ENOENT)
        if self._access.is_remote(path):
            self.refuse("network", path)
        name, backing = self._find(path, follow_links)
        try:
            return name, backing, (_stat if follow_links else _lstat)(backing).st_mode
        except FileNotFoundError:
            return name, backing, None

    def mirror_folder(self, name: str) -> str:
        """Make a folder's place in the mirror, and return it."""
        place = self.mirror.place_of(name)
        if not mode_of(place):
            if os.path.dirname(name) != name:
                self.mirror_folder(os.path.dirname(name))
            _make_folders(place)
        return place

    def copy_up(self, name: str, original: str | None) -> str:
        """Put a copy of a real file, or else an empty one, in its place in the mirror. Return that place."""
        with _open_file(original or os.devnull, "rb") as file:
            place = self._add(name)
            with _open_file(_open(place, os.O_WRONLY | os.O_CREAT | BINARY, 0o666), "wb") as copy:
                while chunk := file.read(_CHUNK):
                    copy.write(chunk)
        if original:
            self.facts.copy(original, place)
        self._hide(name)  # or it would come back if compiled code deleted the copy
        return place

    def _is_untouched(self, path: str) -> bool:
        """Whether a path is one of Python's own files, and all those are unchanged. Imports ask often."""
        return self._is_python_unchanged and self._access.is_pythons(path)

    def _find(self, path: str, follow_links: bool) -> tuple[str, str]:
        name = self._names.get((self.folder, path)) or self._full_name(path)
        name = self._spellings.of(name) if self._spellings else name
        place = self.mirror.place_of(name)
        mode = mode_of(place)
        if mode and not stat.S_ISDIR(mode):
            return name, place
        lower = self._lower(name)
        if mode:
            return name, lower if stat.S_ISDIR(mode_of(lower)) else place
        if follow_links and lower == name and stat.S_ISLNK(mode_of(name)):
            return self._find(self._resolve(name), False)
        return name, lower

    def _full_name(self, path: str) -> str:
        parent, last = os.path.split(os.path.join(self.folder, path))
        if last in ("", ".", ".."):
            parent, last = os.path.split(self._resolve(os.path.join(parent, last)))
        name = self._names[self.folder, path] = os.path.join(self._resolve(parent), last)
        return name

    def _resolve(self, path: str) -> str:
        # The real disk's links don't change during a job, and following them costs most of a look-up.
        if path not in self._resolved:
            self._resolved[path] = self._access.resolve(self.mirror.real_name(self._access.resolve(path)))
        return self._resolved[path]

    def _lower(self, name: str) -> str:
        ancestor = name if self._moved else ""
        while ancestor and ancestor not in self._moved:
            ancestor = ancestor.rpartition(os.sep)[0]
        return self._moved[ancestor] + name[len(ancestor) :] if ancestor else name

    def _names_if_readable(self, folder: str) -> list[str]:
        names = []
        for place in (self._lower(folder), self.mirror.place_of(folder)):
            with suppress(OSError):
                names += _listdir(place) if self._access.may_read(place) else []
        return names

    def _add(self, name: str) -> str:
        """Return the place for a new file or folder."""
        parent = os.path.dirname(name)
        if not stat.S_ISDIR(_stat(self._find(parent, True)[1]).st_mode):
            fail(errno.ENOTDIR)
        self._note_change(name)
        if self._spellings:
            self._spellings.add(name)
        self.mirror_folder(parent)
        return self.mirror.place_of(name)

    def _hide(self, name: str) -> None:
        if mode_of(self._lower(name)):
            self._note_change(name)
            self._moved[name] = self._gone

    def _note_change(self, name: str) -> None:
        self._changed.add(name)
        self._is_python_unchanged &= not self._access.is_pythons(name)
        if len(self._changed) > _MOST_CHANGES:
            self.refuse("disk", name)

    def _take_contents(self, folder: str) -> list[tuple[str, str]]:
        inside = [name for name in self._moved if name.startswith(folder + os.sep)]
        return [(name, self._moved.pop(name)) for name in inside]


def _make_folders(place: str) -> None:
    try:
        _mkdir(place)
    except FileNotFoundError:  # a network share has no folder above it, but its place does
        _make_folders(os.path.dirname(place.rstrip(os.sep)))
        _mkdir(place)
    except FileExistsError:  # made by another thread
        pass
