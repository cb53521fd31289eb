"""Landlock: the kernel lets a job read a few folders, and write only its scratch folder."""

from __future__ import annotations

import os
import stat
import struct
import sys
from contextlib import suppress

assert sys.platform == "linux"

from .access import Access
from .syscalls import MACHINE, syscall

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = 1
_PATH_BENEATH = 1

_WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_REFER, _TRUNCATE = 1 << 13, 1 << 14
_FILE_RIGHTS = _WRITE_FILE | _READ_FILE | _TRUNCATE
_READ = _READ_FILE | _READ_DIR
_CHANGE = _FILE_RIGHTS | _READ_DIR | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER

# How many rights over files each version knows; from version 5 on, the first 16 are used.
_RIGHTS_KNOWN = {1: 13, 2: 14, 3: 15, 4: 15}
_TCP_BIND_AND_CONNECT = 0b11  # version 4
_ABSTRACT_SOCKETS_AND_SIGNALS = 0b11  # version 6

# Where the dynamic linker finds what compiled modules need.
_LIBRARY_FOLDERS = (
    "/etc/ld.so.cache",
    "/lib",
    "/lib64",
    "/nix/store",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
)


class Landlock:
    def __init__(self) -> None:
        is_known = MACHINE in ("x86_64", "aarch64")
        self._version = max(0, syscall(_CREATE_RULESET, None, 0, _ASK_VERSION)) if is_known else 0
        self._handled = (1 << _RIGHTS_KNOWN.get(self._version, 16)) - 1
        # Homebrew keeps each library in a folder of its own, beside Python's.
        cellar, found, _ = os.path.realpath(sys.base_prefix).partition("/Cellar/")
        folders = [
            *_LIBRARY_FOLDERS,
            *(os.path.join(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)),
            *os.environ.get("LD_LIBRARY_PATH", "").split(":"),
            *([cellar] if found else []),
        ]
        self._libraries = {os.path.realpath(each) for each in folders if os.path.exists(each)}

    def restrict(self, access: Access) -> int:
        """Confine this process, and return the version of Landlock that is now in force, or 0."""
        if not self._version:
            return 0
        attributes = struct.pack(
            "=QQQ",
            self._handled,
            _TCP_BIND_AND_CONNECT if self._version >= 4 else 0,
            _ABSTRACT_SOCKETS_AND_SIGNALS if self._version >= 6 else 0,
        )
        ruleset = syscall(_CREATE_RULESET, attributes, len(attributes), 0)
        if ruleset < 0:
            return 0
        for path in (*self._libraries, *access.open_folders, *access.projects):
            self._allow(ruleset, path, _READ)
        for folder in access.shallow_folders:
            self._allow(ruleset, folder, _READ_DIR)
        for path in access.list_shallow_files():
            self._allow(ruleset, path, _READ_FILE)
        for path in (access.scratch, os.devnull):
            self._allow(ruleset, path, _CHANGE)
        failed = syscall(_RESTRICT_SELF, ruleset, 0)
        os.close(ruleset)
        return 0 if failed else self._version

    def _allow(self, ruleset: int, path: str, rights: int) -> None:
        with suppress(OSError):
            descriptor = os.open(path, os.O_PATH)
            if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
                rights &= _FILE_RIGHTS
            rule = struct.pack("=Qi", rights & self._handled, descriptor)
            syscall(_ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
            os.close(descriptor)
