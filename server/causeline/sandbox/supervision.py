"""Holds a running job to its limits, from outside, where nothing that the program does can interfere."""

import os
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from causeline.sandbox.job_folder import JobFolder
from causeline.sandbox.outcome import Ending
from causeline.sandbox.stopwatch import Stopwatch
from causeline.sandbox.worker import Checkpoint, Worker, WorkerGoneError

_SECONDS_TO_REPLY = 30
# What a job may still use after being asked to stop, while it reports where it is.
_GRACE_CPU_SECONDS = 0.15
_GRACE_WALL_SECONDS = 2.0
_GRACE_MEMORY_SHARE = 1.5
# A batch's own timer doesn't count the system's time, and must ring first.
_TIMERS_LEAD = 0.5
# The watchdog counts the memory in use. The system's limit is only there to refuse a single huge allocation.
_SPARE_MEMORY = 1 << 30


class Usage(NamedTuple):
    seconds: float = 0.0
    memory: int = 0
    reserved: int = 0


def usage_of(pid: int) -> Usage:
    import psutil  # here, so that the first diagnosis doesn't wait for it

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        times, memory = process.cpu_times(), process.memory_info()
        return Usage(times.user + times.system, memory.rss, memory.vms)
    return Usage()


class Watchdog:
    """In a batch, each run has the whole time. Its own timer stops it, unless it is stuck in a built-in."""

    def __init__(self, folder: JobFolder, before: Usage) -> None:
        self.verdict: Ending | None = None
        self._limits = limits = folder.work.job.limits
        self._folder = folder
        self._before = before
        self._stopwatch = Stopwatch()
        self._deadline = limits.patience
        self._seconds = self._seconds_a_run = limits.seconds + _TIMERS_LEAD * bool(folder.work.batch)
        self._progress = 0

    def should_kill(self, pid: int, ask_to_stop: Callable[[], None]) -> bool:
        """Whether the job has used up its grace, given when it exceeds a limit and is asked to stop."""
        now = usage_of(pid)
        seconds, memory = now.seconds - self._before.seconds, now.memory - self._before.memory
        if self.verdict is None and (progress := self._folder.progress()) != self._progress:
            self._progress, self._seconds = progress, seconds + self._seconds_a_run
            self._deadline = self._stopwatch.read() + self._limits.patience
        is_late = seconds > self._seconds or self._stopwatch.read() > self._deadline
        if self.verdict is not None:
            return is_late or memory > self._limits.memory * _GRACE_MEMORY_SHARE
        if self._stopwatch.has_slept:  # the program has seen its clocks jump, so the run is made again
            self.verdict = Ending.LOST
            return True
        if memory > self._limits.memory:
            self.verdict = Ending.OUT_OF_MEMORY
        elif is_late:
            self.verdict = Ending.OUT_OF_TIME
        self.verdict = _overfilled(self._folder) or self.verdict
        if self.verdict is not None:
            self._seconds = seconds + _GRACE_CPU_SECONDS
            self._deadline = self._stopwatch.read() + _GRACE_WALL_SECONDS
            ask_to_stop()
        return False


def supervise_fork(
    worker: Worker, request: dict[str, Any], folder: JobFolder, checkpoint: Checkpoint
) -> tuple[Ending | None, bool]:
    """Run a job in a fork. Return the limit that it exceeded, if any, and whether its process is kept.

    Raises WorkerGoneError only if the job never started.
    """
    worker.send(request)
    pid = worker.expect("started", _SECONDS_TO_REPLY)
    has_ended, ending, watchdog = False, None, None
    try:
        while not (has_ended := (ending := worker.poll()) is not None):
            checkpoint()
            # Most jobs end within the first tick, and are not worth measuring.
            watchdog = watchdog or Watchdog(folder, _before(worker, pid, request))
            if watchdog.should_kill(pid, lambda: _signal(pid, "SIGUSR2")):
                break
    except WorkerGoneError:
        has_ended = True
        worker.kill()
    finally:
        if not has_ended:
            _kill_fork(worker, pid)
    waits = bool(ending and ending.get("waits"))
    return _last_look(folder, watchdog.verdict if watchdog else None, waits=waits)


def _before(worker: Worker, pid: int, request: dict[str, Any]) -> Usage:
    """Return the usage that the job is not charged for: earlier jobs' time, and the worker's memory."""
    return Usage(usage_of(pid).seconds if "next_job" in request else 0.0, usage_of(worker.pid).memory)


def supervise_whole_process(
    worker: Worker, request: dict[str, Any], folder: JobFolder, checkpoint: Checkpoint
) -> tuple[Ending | None, bool]:
    """Do as `supervise_fork`, for a worker that becomes its job, and whose pipe closes if it isn't kept."""
    before = usage_of(worker.pid)
    worker.tree.limit_memory(before.reserved + folder.work.job.limits.memory + _SPARE_MEMORY)
    watchdog, ending = Watchdog(folder, before), None
    worker.send(request)
    try:
        worker.expect("started", _SECONDS_TO_REPLY)
        with suppress(WorkerGoneError):
            while (ending := worker.poll()) is None:
                checkpoint()
                if watchdog.should_kill(worker.pid, lambda: worker.send({"stop": True})):
                    break
    finally:
        if ending is None:
            worker.kill()
    return _last_look(folder, watchdog.verdict, waits=ending is not None)


def _overfilled(folder: JobFolder, *, has_files: bool = True) -> Ending | None:
    if folder.has_too_much_output():
        return Ending.TOO_MUCH_OUTPUT
    return Ending.BLOCKED if has_files and folder.is_scratch_full() else None


def _last_look(folder: JobFolder, verdict: Ending | None, *, waits: bool) -> tuple[Ending | None, bool]:
    """A job can finish between two looks. One whose process waits for the next has made no file."""
    verdict = _overfilled(folder, has_files=not waits) or verdict
    return verdict, waits and verdict is None


def _kill_fork(worker: Worker, pid: int) -> None:
    _signal(pid, "SIGKILL")
    try:
        worker.expect("ended", _SECONDS_TO_REPLY)
    except WorkerGoneError:
        worker.kill()


def _signal(pid: int, name: str) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, signal.Signals[name])
