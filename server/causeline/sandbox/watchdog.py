"""Holds a running job to its limits, from outside, where nothing that the program does can interfere."""

import time
from contextlib import suppress
from typing import NamedTuple

from causeline.sandbox.job import Limits
from causeline.sandbox.job_folder import JobFolder
from causeline.sandbox.outcome import Ending

# What a job may still use after being asked to stop, while it reports where it is.
_GRACE_CPU_SECONDS = 0.15
_GRACE_WALL_SECONDS = 2.0
_GRACE_MEMORY_SHARE = 1.5


class Usage(NamedTuple):
    seconds: float = 0.0
    memory: int = 0


def usage_of(pid: int) -> Usage:
    import psutil  # here, so that the first diagnosis doesn't wait for it

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        times = process.cpu_times()
        return Usage(times.user + times.system, process.memory_info().rss)
    return Usage()


class Watchdog:
    def __init__(self, limits: Limits, folder: JobFolder, before: Usage) -> None:
        self.verdict: Ending | None = None
        self._limits = limits
        self._folder = folder
        self._before = before
        self._deadline = time.monotonic() + limits.patience
        self._seconds = limits.seconds

    def should_stop(self, pid: int) -> bool:
        """Looks for an exceeded limit, and makes the first one its verdict."""
        used = self._used(pid)
        if used.memory > self._limits.memory:
            self.verdict = Ending.OUT_OF_MEMORY
        elif used.seconds > self._seconds or time.monotonic() > self._deadline:
            self.verdict = Ending.OUT_OF_TIME
        self.check_files()
        if self.verdict is not None:
            self._seconds = used.seconds + _GRACE_CPU_SECONDS
            self._deadline = time.monotonic() + _GRACE_WALL_SECONDS
        return self.verdict is not None

    def should_kill(self, pid: int) -> bool:
        used = self._used(pid)
        return (
            used.seconds > self._seconds
            or used.memory > self._limits.memory * _GRACE_MEMORY_SHARE
            or time.monotonic() > self._deadline
        )

    def check_files(self) -> None:
        """Needed once more after the end, since a job can flood and finish between two looks."""
        if self._folder.has_too_much_output():
            self.verdict = Ending.TOO_MUCH_OUTPUT
        elif self._folder.is_scratch_full():
            self.verdict = Ending.BLOCKED

    def _used(self, pid: int) -> Usage:
        now = usage_of(pid)
        return Usage(now.seconds - self._before.seconds, now.memory - self._before.memory)
