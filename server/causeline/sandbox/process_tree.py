"""A process that is ended together with all that it has started."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from causeline.sandbox.reaper import kill_worker

# Without it, Windows opens a console window for each child of a server that has none.
NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_SUSPENDED = 0x4 if sys.platform == "win32" else 0


class ProcessTree:
    """A process group, or on Windows a Job Object. The process's input and output are pipes."""

    def __init__(self, command: Sequence[str | Path], **options: Any) -> None:
        self.process: subprocess.Popen[bytes] = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=NO_WINDOW | _SUSPENDED,
            **options,
        )
        if sys.platform == "win32":
            from causeline.sandbox.job_object import JobObject

            self._job = JobObject(int(self.process._handle))

    def limit_memory(self, size: int) -> None:
        """Have Windows refuse more bytes than these. Linux's jobs set their own limit; macOS has none."""
        if sys.platform == "win32":
            self._job.limit_memory(size)

    def kill(self) -> None:
        """End them all. Call it once."""
        if sys.platform == "win32":
            self._job.close()
        elif self.process.returncode is None:  # not yet waited for, so the number can't have passed on
            kill_worker(self.process.pid)
        self.process.kill()
        self.process.wait()
