"""Linux's own guards, each used where the kernel and the interpreter offer it."""

from __future__ import annotations

import os
import signal
import sys
from contextlib import suppress

from .access import Access
from .job import Job
from .process_reuse import LONGEST_LIFE
from .report import Report

assert sys.platform == "linux"

import resource

try:
    from . import landlock, seccomp, syscalls
except ImportError:  # a Python built without ctypes
    _CAN_CALL_KERNEL = False
else:
    _CAN_CALL_KERNEL = True

# The parent watches the memory in use. Address space is also taken by thread stacks and shared libraries,
# so its limit is only there to refuse a single huge allocation.
_SPARE_ADDRESS_SPACE = 1 << 30
_STACK, _MOST_THREADS = 16 << 20, 4096


class Kernel:
    def __init__(self) -> None:
        self._worker = os.getpid()
        self._landlock = landlock.Landlock() if _CAN_CALL_KERNEL else None
        self._seccomp = seccomp.Seccomp() if _CAN_CALL_KERNEL else None

    def confine(self, job: Job, access: Access, report: Report) -> dict[str, int]:
        """Confines this process for good, and says what is in force."""
        _limit_resources(job)
        signal.signal(signal.SIGXFSZ, lambda _, frame: report.stop(frame))
        if self._landlock is None or self._seccomp is None:
            return {}
        syscalls.die_with_parent()
        if os.getppid() != self._worker:
            os._exit(1)
        syscalls.forgo_new_privileges()
        return {"landlock": self._landlock.restrict(access), "seccomp": self._seccomp.restrict()}

    def make_room_for_thread(self) -> None:
        """Add a stack's worth of address space, of which a thread touches next to nothing."""
        limit, most = resource.getrlimit(resource.RLIMIT_AS)
        if 0 < limit <= most - _STACK:
            resource.setrlimit(resource.RLIMIT_AS, (limit + _STACK, most))


def _limit_resources(job: Job) -> None:
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: job.longest_run + 2 + LONGEST_LIFE * bool(job.batch or job.next_job_file),
        resource.RLIMIT_FSIZE: job.file_size,
        resource.RLIMIT_NOFILE: 1024,
    }
    with suppress(OSError), open("/proc/self/statm", "rb", buffering=0) as statistics:
        in_use = int(statistics.read().split()[0]) * resource.getpagesize()
        limits[resource.RLIMIT_AS] = in_use + job.memory + _SPARE_ADDRESS_SPACE
    for kind, limit in limits.items():
        stacks = _STACK * _MOST_THREADS if kind == resource.RLIMIT_AS else 0
        with suppress(ValueError, OSError):  # a tighter limit is in force already
            resource.setrlimit(kind, (limit, limit + stacks))
