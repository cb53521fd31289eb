"""Which files a job may read."""

from __future__ import annotations

import _thread
import os
import sys

from .job import Job

_getcwd = os.getcwd  # taken before file_calls replaces it

# Public facts that the standard library and the data science libraries look up.
SYSTEM_FILES = (
    "/dev/urandom",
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
    path, folder = os.path.normcase(path), os.path.normcase(folder).rstrip(os.sep)
    return path == folder or path.startswith(folder + os.sep)


def _is_package_folder(path: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


def _both_names(paths: list[str]) -> list[str]:
    return sorted({name for path in paths for name in (os.path.abspath(path), os.path.realpath(path))})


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
            system = list(SYSTEM_FILES)
        system += [os.path.join(sys.prefix, "share", name) for name in ("fonts", "zoneinfo")]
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
        self._installation = installation

    def is_remote(self, path: str) -> bool:
        """Whether merely looking at the path uses the network, as two backslashes do on Windows."""
        if sys.platform == "win32":
            path = os.path.abspath(path)
            known = (*self.open_folders, *self.projects, *self.shallow_folders)
            return (
                path.startswith("\\\\")
                and path.lower() != "\\\\.\\nul"
                and not any(is_inside(path, folder) for folder in known)
            )
        return False

    def may_read(self, path: str) -> bool:
        # Some installers build an environment out of links, so the interpreter's own files count by name.
        if ".." not in path and self._installation.holds(path):
            return True
        real = self.resolve(path)
        if any(is_inside(real, folder) for folder in self.open_folders):
            return True
        for project in self.projects:
            if is_inside(real, project) and os.sep + "." not in real[len(project.rstrip(os.sep)) :]:
                return True
        parent, name = os.path.split(real)
        if parent in self.shallow_folders and not name.startswith("."):
            with self.real_files:
                return os.path.isfile(real)
        return real in self.shallow_folders

    def may_write(self, path: str) -> bool:
        return is_inside(self.resolve(path), self.scratch)

    def exists(self, path: str) -> bool:
        with self.real_files:
            return os.path.exists(path)

    def resolve(self, path: str) -> str:
        with self.real_files:
            return os.path.realpath(path if os.path.isabs(path) else os.path.join(_getcwd(), path))
