"""On Windows and macOS, has the system refuse this process every write outside the scratch folder.

It catches what the mirror misses, such as a full path inside a query. Landlock does that on Linux.
"""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress

from .job import Job

_open = os.open  # taken before file_calls replaces it


def ban_writes(job: Job) -> bool:
    """Ask for the ban, and return whether a write is then really refused."""
    with suppress(ImportError, OSError, AttributeError):
        _ask_system(job.scratch)
    try:
        os.close(_open(job.report_file, os.O_WRONLY))
    except PermissionError:
        return True
    return False


if sys.platform == "darwin":

    def _ask_system(scratch: str) -> None:
        import ctypes

        allowed = f'(subpath {json.dumps(scratch, ensure_ascii=False)}) (literal "/dev/null")'
        profile = f"(version 1) (allow default) (deny file-write*) (allow file-write* {allowed})"
        system = ctypes.CDLL("/usr/lib/libSystem.B.dylib")
        system.sandbox_init(profile.encode(), ctypes.c_uint64(0), ctypes.byref(ctypes.c_char_p()))

elif sys.platform == "win32":
    _LOW_FOLDER, _LOW_LEVEL = "S:(ML;OICI;NW;;;LW)", "S-1-16-4096"
    _LABEL_INFORMATION, _ADJUST_DEFAULT, _INTEGRITY_LEVEL, _GROUP_INTEGRITY = 0x10, 0x80, 25, 0x20
    _OWN_PROCESS = -1

    def _ask_system(scratch: str) -> None:
        """Lower the process's integrity level. It may then write only to what is labelled as low."""
        import ctypes
        from ctypes import byref, c_void_p

        security = ctypes.WinDLL("advapi32")
        label, level, token = c_void_p(), c_void_p(), c_void_p()
        if (
            security.ConvertStringSecurityDescriptorToSecurityDescriptorW(_LOW_FOLDER, 1, byref(label), None)
            and security.SetFileSecurityW(scratch, _LABEL_INFORMATION, label)
            and security.ConvertStringSidToSidW(_LOW_LEVEL, byref(level))
            and security.OpenProcessToken(c_void_p(_OWN_PROCESS), _ADJUST_DEFAULT, byref(token))
        ):
            wanted = (c_void_p * 2)(level, _GROUP_INTEGRITY)  # a TOKEN_MANDATORY_LABEL
            size = ctypes.sizeof(wanted) + security.GetLengthSid(level)
            security.SetTokenInformation(token, _INTEGRITY_LEVEL, wanted, size)

else:

    def _ask_system(scratch: str) -> None:
        raise OSError
