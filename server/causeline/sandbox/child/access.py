"""Which files a job may read."""

from __future__ import annotations

import _thread
import os
import sys
from contextlib import suppress
from itertools import islice

from .job import Job

_getcwd, _stat, _scandir = os.getcwd, os.stat, os.scandir  # taken before file_calls replaces them

_FEW_FILES = 100
_FONTS = (".afm", ".otf", ".ttc", ".ttf")
_USERS_FONTS = ("~/.fonts", "~/.local/share/fonts", "~/Library/Fonts")
_SYSTEM_FOLDERS = "/bin /dev /etc /lib /lib64 /Library /nix /proc /sys /System /usr /private/etc"

# Public facts that the standard library and the data science libraries look up.
SYSTEM_FILES = (
    "/dev/urandom",
    "/etc/apache2/mime.types",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/os-release",
    "/etc/timezone",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup",
    "/usr/lib/os-release",
    "/usr/local/share/fonts",
    "/usr/share/fonts",
    "/usr/share/locale",
    "/usr/share/zoneinfo",
    "/var/db/timezone",
    "/Library/Fonts",
    "/System/Library/CoreServices/SystemVersion.plist",
    "/System/Library/Fonts",
)


def is_inside(path: str, folder: str) -> bool:
    if os.name == "nt":
        path, folder = os.path.normcase(path), os.path.normcase(folder)
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def is_null_device(path: str) -> bool:
    return path == os.devnull or (os.name == "nt" and path.lower() in ("nul", "\\\\.\\nul"))


def _is_package_folder(path: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


def _both_names(paths: list[str]) -> list[str]:
    return sorted({name for path in paths for name in (os.path.abspath(path), os.path.realpath(path))})


def cache_folders(folders: list[str]) -> list[str]:
    """Return where the folders' compiled modules are, if this Python keeps them apart, as Apple's does."""
    if not sys.pycache_prefix:
        return []
    prefix = os.path.realpath(sys.pycache_prefix)
    return [prefix + os.path.splitdrive(folder)[1] for folder in folders]


def _identity(path: str) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        facts = _stat(path)
        return (facts.st_dev, facts.st_ino) if facts.st_ino else None
    return None


class Installation:
    """The interpreter's own files, found before the student's folder is on the path."""

    def __init__(self) -> None:
        bases = _both_names([sys.base_prefix, sys.base_exec_prefix])
        entries = _both_names([entry for entry in sys.path if entry])
        packages = [entry for entry in entries if _is_package_folder(entry)]
        self._standard = _both_names([os.path.dirname(os.__file__)]) + [
            entry
            for entry in entries
            if entry not in packages and any(is_inside(entry, base) for base in bases)
        ]
        self._code = self._standard + packages
        # Editable installs: somebody's project, in which hidden files stay hidden.
        self.linked = [entry for entry in entries if entry not in self._code]
        if sys.platform == "win32":
            system = [os.path.join(os.environ.get("SYSTEMROOT", ""), "Fonts")]
        else:
            system = [*SYSTEM_FILES, *map(os.path.expanduser, _USERS_FONTS)]
        system += [os.path.join(sys.prefix, "share", name) for name in ("fonts", "zoneinfo")]
        system += cache_folders(self._code)
        self.readable = sorted({*self._code, *_both_names([path for path in system if os.path.exists(path)])})

    def holds(self, path: str) -> bool:
        return any(is_inside(path, folder) for folder in self._code)

    def is_standard(self, path: str) -> bool:
        return not _is_package_folder(path) and any(is_inside(path, folder) for folder in self._standard)


class _RealFiles(_thread._local):
    """Inside `with`, this thread looks past the overlay at the files as they really are."""

    depth = 0

    def __enter__(self) -> None:
        self.depth += 1

    def __exit__(self, *exception: object) -> None:
        self.depth -= 1


class Access:
    def __init__(self, job: Job, installation: Installation) -> None:
        self.real_files = _RealFiles()
        self.scratch = job.scratch
        self.open_folders = [*installation.readable, job.scratch, job.worker_folder, f"/proc/{os.getpid()}"]
        self.projects = [*job.projects, *installation.linked]
        self.shallow_folders = job.shallow_folders
        self.open_folders += cache_folders(self.projects)
        self._caches_of_shallow_folders = cache_folders(self.shallow_folders)
        self._installation = installation
        self._own_folders = sorted([*job.projects, *job.shallow_folders], key=len)
        self._by_identity = {_identity(folder): folder for folder in self._own_folders}
        self._by_identity.pop(None, None)
        self._listed_files = job.listed_files
        self._granted: set[str] | None = None  # in shallow folders, if the kernel was told of only some

    def list_shallow_files(self) -> list[str]:
        """Return the files of the shallow folders that the kernel is to allow, one by one.

        Of a large folder, those are only the ones that earlier jobs asked for. See `is_unlisted`.
        """
        paths: list[str] = []
        for folder in self.shallow_folders:
            with _scandir(folder) as listing:
                most = None if self._listed_files is None else _FEW_FILES
                paths += (entry.path for entry in islice(listing, most))
        if self._listed_files is not None and len(paths) >= _FEW_FILES:
            paths = self._listed_files
            self._granted = set(paths)
        return [path for path in paths if self.may_read(path)]

    def is_unlisted(self, path: str) -> bool:
        """Whether a file may be read but the kernel wasn't told, so that the job has to start again."""
        if self._granted is None:
            return False
        real = self.resolve(path)
        return os.path.dirname(real) in self.shallow_folders and real not in self._granted

    def is_the_systems(self, path: str) -> bool:
        """Whether a path is among Python's, a library's or the system's own files."""
        if self._installation.holds(path):
            return True
        if any(is_inside(path, folder) for folder in self._own_folders):
            return False
        folders = (
            sys.prefix,
            sys.base_prefix,
            os.environ.get("SYSTEMROOT", "/usr"),
            *_SYSTEM_FOLDERS.split(),
        )
        is_binary = path.lower().endswith((".dll", ".dylib", ".so", *_FONTS)) or ".so." in path
        return is_binary or any(is_inside(path, each) for each in (*folders, *self._installation.readable))

    def is_remote(self, path: str) -> bool:
        """Whether merely looking at the path uses the network, as two backslashes do on Windows."""
        # A relative path starts at a folder that was allowed when it was entered.
        if sys.platform == "win32" and path.startswith(("\\", "/")):
            path = os.path.abspath(path)
            known = (*self.open_folders, *self.projects, *self.shallow_folders)
            return (
                path.startswith("\\\\")
                and not is_null_device(path)
                and not any(is_inside(path, folder) for folder in known)
            )
        return False

    def is_pythons(self, path: str) -> bool:
        # Some installers build an environment out of links, so the interpreter's own files count by name.
        return ".." not in path and self._installation.holds(path)

    def may_read(self, path: str) -> bool:
        if self.is_pythons(path):
            return True
        real = self.resolve(path)
        if any(is_inside(real, folder) for folder in self.open_folders) or real.lower().endswith(_FONTS):
            return True
        for project in self.projects:
            if is_inside(real, project) and os.sep + "." not in real[len(project.rstrip(os.sep)) :]:
                return True
        parent, name = os.path.split(real)
        if parent in self.shallow_folders and not name.startswith("."):
            with self.real_files:
                return os.path.isfile(real)
        return real in self.shallow_folders or parent in self._caches_of_shallow_folders

    def may_write(self, path: str) -> bool:
        return is_inside(self.resolve(path), self.scratch)

    def exists(self, path: str) -> bool:
        with self.real_files:
            return os.path.exists(path)

    def resolve(self, path: str) -> str:
        """Return a path without links, and with the student's folder spelt as it is in the job."""
        with self.real_files:
            real = os.path.realpath(path if os.path.isabs(path) else os.path.join(_getcwd(), path))
        if any((real + os.sep).startswith(each + os.sep) for each in (self.scratch, *self._own_folders)):
            return real
        # A disk may take another case or Unicode form for the same folder.
        folder = real
        while (own := self._by_identity.get(_identity(folder))) is None:
            if folder == os.path.dirname(folder):
                return real
            folder = os.path.dirname(folder)
        return own + real[len(folder) :]
