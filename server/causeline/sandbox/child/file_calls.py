"""Python's file functions, replaced by ones that go through the overlay.

They are replaced when the worker starts, because libraries copy them as they are imported,
and they behave like the originals until a job sets `overlay`.
"""

from __future__ import annotations

import _imp
import builtins
import errno
import genericpath
import io
import os
import stat
import sys
import time
from collections.abc import Iterator
from typing import Any, Callable

from .audit import Exemptions
from .overlay import Overlay, fail

_STREAMS = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}
# Copying a file sets these, and no beginner's program depends on them.
_IGNORED = ("chflags", "chown", "lchmod", "lchown", "removexattr", "setxattr")
_LOOKING = ("access", "getxattr", "listxattr", "lstat", "readlink", "stat", "statvfs")
_PATH_KEYWORDS = ("path", "src")

_fspath, _now = os.fspath, time.perf_counter  # taken before they are replaced

Function = Callable[..., Any]


class _Replacement:
    """Like a built-in function, and unlike a Python one, this isn't bound when stored in a class."""

    def __init__(self, calls: FileCalls, real: Function, redirected: Function) -> None:
        self._calls, self._real, self._redirected = calls, real, redirected
        self.__name__ = self.__qualname__ = real.__name__

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        overlay = self._calls.overlay
        for keyword in _PATH_KEYWORDS:
            if keyword in options and not arguments:
                arguments = (options.pop(keyword),)
        if not arguments and self.__name__ in ("listdir", "scandir"):
            arguments = (".",)
        if (
            overlay is None
            or not arguments
            or not isinstance(arguments[0], (str, bytes, os.PathLike))
            or (options.get("dir_fd") is not None and self.__name__ != "open")
        ):
            return self._real(*arguments, **options)
        path, start = _fspath(arguments[0]), _now()
        try:
            return self._redirected(overlay, self._real, path, *arguments[1:], **options)
        except OSError as error:
            if type(error).__module__ == "builtins":
                # The name that the program used, not the backing path, nor the one that a library was given.
                error.filename = overlay.mirror.real_name(path) if isinstance(path, str) else path
            raise
        finally:
            # The lock is held while an import looks for its module.
            self._calls.charge(0 if _imp.lock_held() else _now() - start)


class FileCalls:
    def __init__(self, exemptions: Exemptions) -> None:
        self.overlay: Overlay | None = None
        self.charge: Callable[[float], None] = lambda seconds: None
        self._exemptions = exemptions
        self._real_open: Function = io.open
        self._real_getcwd = os.getcwd

    def install(self) -> None:
        redirections: dict[str, Function] = {
            **dict.fromkeys(_IGNORED, _ignore),
            **dict.fromkeys(_LOOKING, _look),
            **dict.fromkeys(("remove", "unlink", "rmdir"), _remove),
            **dict.fromkeys(("rename", "replace"), _rename),
            "open": _open_descriptor,
            "chmod": _set_mode,
            "utime": _set_time,
            "truncate": _truncate,
            "mkdir": _make_folder,
            "chdir": _change_folder,
            "listdir": _list,
            "scandir": _scan,
        }
        for name, redirected in redirections.items():
            if hasattr(os, name):
                # importlib uses posix or nt directly, and should find a module that the program wrote.
                replacement = _Replacement(self, getattr(os, name), redirected)
                for module in (os, sys.modules[os.name]):
                    setattr(module, name, replacement)
        os.getcwd = self.getcwd
        for module in (builtins, io, sys.modules["_io"]):
            vars(module)["open"] = self.open
        # Windows has shortcuts for these that never call os.stat.
        for name in ("exists", "isdir", "isfile", "islink", "lexists"):
            if hasattr(genericpath, name):
                setattr(os.path, name, getattr(genericpath, name))
        if sys.platform == "win32":  # where these ask the system, which knows nothing of the overlay
            for name, redirected in (("_getfullpathname", _full_name), ("_getfinalpathname", _final_name)):
                setattr(os.path, name, _Replacement(self, getattr(os.path, name), redirected))
        # If a .pth file has imported these, they hold the originals.
        for name in ("glob", "pathlib", "shutil", "tempfile"):
            for loaded in [each for each in sys.modules if each.partition(".")[0] == name]:
                del sys.modules[loaded]

    def getcwd(self) -> str:
        return self._real_getcwd() if self.overlay is None else self.overlay.folder

    def open(self, *arguments: Any, **options: Any) -> Any:
        if self.overlay is None:
            return self._real_open(*arguments, **options)
        if len(arguments) < 8 and options.get("opener") is None:
            options["opener"] = _opener
        self._exemptions.next_open = True
        try:
            return self._real_open(*arguments, **options)
        finally:
            self._exemptions.next_open = False


def _opener(path: str, flags: int) -> int:
    return os.open(path, flags, 0o666)


def _open_descriptor(
    overlay: Overlay, real: Function, path: str | bytes, flags: int, mode: int = 0o777, *, dir_fd: Any = None
) -> Any:
    name = os.fsdecode(path)
    if name in _STREAMS:
        return os.dup(_STREAMS[name])
    if dir_fd is not None:
        overlay.refuse("system", "os.open")  # the audit hook can't tell what such a path is relative to
    return real(overlay.for_opening(name, flags), flags, mode)


def _look(overlay: Overlay, real: Function, path: str | bytes, *arguments: Any, **options: Any) -> Any:
    follow_links = real.__name__ not in ("lstat", "readlink") and options.get("follow_symlinks", True)
    backing = overlay.locate(os.fsdecode(path), follow_links)
    found = real(backing, *arguments, **options)
    if real.__name__ == "access" and arguments:
        return found if (allows := overlay.facts.allows(backing, arguments[0])) is None else allows
    return overlay.facts.shown(backing, found) if isinstance(found, os.stat_result) else found


def _set_mode(overlay: Overlay, real: Function, path: str | bytes, mode: int, **options: Any) -> None:
    overlay.facts.set_mode(overlay.for_new_facts(os.fsdecode(path)), mode)


def _set_time(
    overlay: Overlay, real: Function, path: str | bytes, times: Any = None, *, ns: Any = None, **options: Any
) -> None:
    changed = ns[1] if ns else round(times[1] * 10**9) if times else time.time_ns()
    overlay.facts.set_time(overlay.for_new_facts(os.fsdecode(path)), changed)


def _full_name(overlay: Overlay, real: Function, path: str | bytes) -> Any:
    folder: Any = os.fsencode(overlay.folder) if isinstance(path, bytes) else overlay.folder
    return real(os.path.join(folder, path))


def _final_name(overlay: Overlay, real: Function, path: str | bytes) -> Any:
    if isinstance(path, bytes) or (backing := overlay.locate(path)) == path:
        return real(path)
    name = real(backing)
    return name[:4] + overlay.mirror.real_name(name[4:])  # it starts with \\?\


def _ignore(overlay: Overlay, real: Function, path: str | bytes, *arguments: Any, **options: Any) -> None:
    os.lstat(path)


def _truncate(overlay: Overlay, real: Function, path: str | bytes, length: int) -> None:
    real(overlay.for_opening(os.fsdecode(path), os.O_WRONLY), length)


def _make_folder(overlay: Overlay, real: Function, path: str | bytes, mode: int = 0, **options: Any) -> None:
    overlay.make_folder(os.fsdecode(path))


def _change_folder(overlay: Overlay, real: Function, path: str | bytes) -> None:
    real(overlay.enter(os.fsdecode(path)))


def _remove(overlay: Overlay, real: Function, path: str | bytes, **options: Any) -> None:
    overlay.remove(os.fsdecode(path), is_folder=real.__name__ == "rmdir")


def _rename(overlay: Overlay, real: Function, src: str | bytes, dst: str | bytes, **options: Any) -> None:
    if any(descriptor is not None for descriptor in options.values()):
        overlay.refuse("system", "os.rename")
    try:
        if sys.platform == "win32" and real.__name__ == "rename" and os.path.lexists(dst):
            if os.path.normcase(os.path.abspath(src)) != os.path.normcase(os.path.abspath(dst)):
                fail(errno.EEXIST)
        overlay.rename(os.fsdecode(src), os.fsdecode(dst))
    except OSError as error:
        error.filename2 = os.fspath(dst)
        raise


def _list(overlay: Overlay, real: Function, path: str | bytes) -> list[Any]:
    names = overlay.names(os.fsdecode(path))
    return [os.fsencode(name) for name in names] if isinstance(path, bytes) else names


def _scan(overlay: Overlay, real: Function, path: str | bytes) -> _Scan:
    return _Scan([_Entry(path, name) for name in _list(overlay, real, path)])


class _Entry:
    """Stands in for os.DirEntry."""

    def __init__(self, folder: Any, name: Any) -> None:
        self.name = name
        self.path = os.path.join(folder, name)

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, follow_symlinks=follow_symlinks)

    def inode(self) -> int:
        return self.stat(follow_symlinks=False).st_ino

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return self._is(stat.S_ISDIR, follow_symlinks)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return self._is(stat.S_ISREG, follow_symlinks)

    def is_symlink(self) -> bool:
        return self._is(stat.S_ISLNK, False)

    def is_junction(self) -> bool:
        return False

    def _is(self, kind: Callable[[int], bool], follow_symlinks: bool) -> bool:
        try:
            return kind(self.stat(follow_symlinks=follow_symlinks).st_mode)
        except OSError:
            return False


class _Scan(Iterator[_Entry]):
    def __init__(self, entries: list[_Entry]) -> None:
        self._entries = iter(entries)

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> _Scan:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())
