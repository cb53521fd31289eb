"""Copies of the student's files for compiled code, which opens them without Python's help.

Such code works in the mirror, so that whatever it writes there is harmless, and is read back by both sides.
A project can be large, so only a little is copied ahead, and the rest when a library is given its path.
"""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from .access import Access
from .job import Job
from .overlay import Overlay, mode_of

_chdir, _scandir, _stat = os.chdir, os.scandir, os.stat  # taken before file_calls replaces them

_MOST_SEEN = 300  # of a folder and all below it
_MOST_UNNAMED = 20
_SMALL = 1 << 16  # bytes


class Copies:
    def __init__(self, overlay: Overlay, access: Access, job: Job, is_confined: bool) -> None:
        self._overlay, self._access = overlay, access
        self._is_confined = is_confined
        self._room = job.file_size // 2
        # What compiled code would find missing, with the reason for which it is.
        self._left_out: dict[str, str] = {}

    def move_in(self, job: Job) -> None:
        """Make the mirror the working folder, with the files that the code names, and a few small ones."""
        overlay = self._overlay
        overlay.works_in_mirror = True
        _chdir(overlay.enter(overlay.folder))
        for variable in ("TMPDIR", "TEMP", "TMP"):
            os.putenv(variable, overlay.mirror_folder(job.worker_folder))
        code, unnamed = "\n".join((job.prelude, job.source, job.code or "", job.call or "")), 0
        for entry in islice(self._below(overlay.folder), _MOST_SEEN):
            with suppress(OSError):
                if entry.is_dir():
                    overlay.mirror_folder(entry.path)
                elif entry.name in code:
                    self._copy(entry.path, entry.path)
                elif unnamed < _MOST_UNNAMED and not entry.name.endswith(".py"):
                    unnamed += entry.stat().st_size <= _SMALL and self._copy(entry.path, entry.path)
        self._left_out.clear()

    def lend(self, path: str) -> str:
        """Return the path to give to a library instead, having put in the mirror what it leads to."""
        overlay = self._overlay
        if self._access.real_files.depth or (os.path.isabs(path) and not self._is_the_users(path)):
            return path
        try:
            name, backing, mode = overlay.look_up(path, follow_links=True)
            overlay.mirror_folder(self._nearest_folder(name))
            is_whole = mode is None or self._bring(name, backing, mode)
        except (OSError, ValueError):  # the library will fail on it too, in its own words
            return overlay.mirror.place_of(os.path.abspath(path)) if os.path.isabs(path) else path
        if not is_whole and self._is_confined:
            if self._left_out.get(name) != "read":
                self._left_out.pop(name, None)
            return backing  # it can be read there, and the kernel refuses a write
        is_direct = not os.path.isabs(path) and os.path.normpath(os.path.join(overlay.folder, path)) == name
        if is_direct or (mode is None and not os.path.isabs(path)):
            return path
        return overlay.mirror.place_of(name) + (os.sep if path.endswith(("/", os.sep)) else "")

    def excuse(self, message: str) -> tuple[str, str] | None:
        """Return the reason and the path of something left out that may be behind a crash.

        Compiled code may take a missing file for an empty one, and fail much later. But libraries also look
        at folders and hidden files for their own sake, so those count only if the message names them.
        """
        for name, reason in self._left_out.items():
            is_data = stat.S_ISREG(mode_of(name)) and os.sep + "." not in name
            if name not in self._overlay.opened and (is_data or _is_named(os.path.basename(name), message)):
                return reason, name
        return None

    def _is_the_users(self, path: str) -> bool:
        """Whether text is a full path, unlike "/help", and doesn't lead to the system's own files."""
        if os.sep == "/":
            top, _, rest = path[1:].partition("/")
            if not (mode_of(f"/{top}") if rest else os.path.splitext(top)[1]):
                return False
        elif not os.path.splitdrive(path)[0]:
            return False
        return not self._access.is_the_systems(path)

    def _nearest_folder(self, name: str) -> str:
        parent = os.path.dirname(name)
        is_folder = stat.S_ISDIR(self._overlay.look_up(parent, follow_links=True)[2] or 0)
        return parent if is_folder or parent == name else self._nearest_folder(parent)

    def _bring(self, name: str, backing: str, mode: int) -> bool:
        """Copy a file or a folder's contents, and return whether that could be done."""
        if backing == self._overlay.mirror.place_of(name):
            return True
        if not stat.S_ISDIR(mode):
            return self._copy(name, backing)
        self._overlay.mirror_folder(name)
        entries = list(islice(self._below(backing), _MOST_SEEN))
        if len(entries) == _MOST_SEEN or not self._access.may_read(backing):
            self._left_out[name] = "disk" if entries else "read"
            return False
        inside = (self._overlay.look_up(name + entry.path[len(backing) :], True) for entry in entries)
        # Each folder comes before its contents, and a list lets the rest be copied after one that can't be.
        return all([self._bring_one(*found) for found in inside])  # noqa: C419

    def _bring_one(self, name: str, backing: str, mode: int | None) -> bool:
        if mode is not None and stat.S_ISDIR(mode):
            return bool(self._overlay.mirror_folder(name))
        return mode is None or self._bring(name, backing, mode)

    def _copy(self, name: str, backing: str) -> bool:
        facts = _stat(backing)
        if not (stat.S_ISREG(facts.st_mode) and self._access.may_read(backing)):
            self._left_out[name] = "read"
        elif facts.st_size > self._room:
            self._left_out[name] = "disk"
        else:
            self._room -= facts.st_size
            return bool(self._overlay.copy_up(name, backing))
        return False

    def _below(self, top: str) -> Iterator[os.DirEntry[str]]:
        """Yield what may be read in a folder, level by level. Links are left until they are asked for."""
        folders = [top] if self._access.may_read(top) else []
        for folder in folders:
            with suppress(OSError), _scandir(folder) as listing:
                for entry in listing:
                    if entry.name.startswith((".", "__pycache__")) or entry.is_symlink():
                        continue
                    if not entry.is_dir():
                        yield entry
                    elif self._access.may_read(entry.path) and not _is_environment(entry.path):
                        folders.append(entry.path)
                        yield entry


def _is_environment(folder: str) -> bool:
    return bool(mode_of(os.path.join(folder, "pyvenv.cfg")))


def _is_named(name: str, message: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){re.escape(name)}(?![\w/\\])", message))
