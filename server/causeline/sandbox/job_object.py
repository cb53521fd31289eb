"""A Windows Job Object, which limits its processes' memory, and ends them even if Causeline is killed."""

import ctypes
import sys
from ctypes import c_size_t, c_uint32, c_uint64, c_void_p

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32")
_kernel.CreateJobObjectW.restype = c_void_p

_EXTENDED_LIMITS = 9
_PROCESS_MEMORY, _NO_CRASH_DIALOG, _KILL_ON_CLOSE = 0x100, 0x400, 0x2000


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with names for the fields that are used."""

    _fields_ = (
        ("times", c_uint64 * 2),
        ("flags", c_uint32),
        ("working_set", c_size_t * 2),
        ("processes", c_uint32),
        ("affinity", c_size_t),
        ("scheduling", c_uint32 * 2),
        ("io", c_uint64 * 6),
        ("process_memory", c_size_t),
        ("other_memory", c_size_t * 3),
    )


class JobObject:
    def __init__(self, suspended_process: int) -> None:
        """Take in a process, by its handle, and only then let it run, so that no child of it gets away."""
        self._handle = c_void_p(_kernel.CreateJobObjectW(None, None))
        self.limit_memory(0)
        _kernel.AssignProcessToJobObject(self._handle, c_void_p(suspended_process))
        ctypes.WinDLL("ntdll").NtResumeProcess(c_void_p(suspended_process))

    def limit_memory(self, size: int) -> None:
        """Refuse each process more than so many bytes, or nothing if they are 0."""
        flags = _KILL_ON_CLOSE | _NO_CRASH_DIALOG | (_PROCESS_MEMORY if size else 0)
        limits = _Limits(flags=flags, process_memory=size)
        _kernel.SetInformationJobObject(
            self._handle, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
        )

    def close(self) -> None:
        _kernel.TerminateJobObject(self._handle, 1)
        _kernel.CloseHandle(self._handle)
