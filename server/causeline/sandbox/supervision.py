"""Sees one job through on a worker that is ready for it."""

import os
import signal
from contextlib import suppress
from typing import Any

from causeline.sandbox.job import Limits
from causeline.sandbox.job_folder import JobFolder
from causeline.sandbox.outcome import Ending
from causeline.sandbox.watchdog import Usage, Watchdog, usage_of
from causeline.sandbox.worker import Checkpoint, Worker, WorkerGoneError

_SECONDS_TO_REPLY = 30


def supervise_fork(
    worker: Worker, request: dict[str, Any], limits: Limits, folder: JobFolder, checkpoint: Checkpoint
) -> tuple[Ending | None, bool]:
    """The limit that the job exceeded, if any, and whether its process waits for a sequel.

    Raises WorkerGoneError only if the job never started.
    """
    worker.send(request)
    pid = worker.expect("started", _SECONDS_TO_REPLY)
    has_ended, ending, watchdog = False, None, None
    try:
        while not (has_ended := (ending := worker.poll()) is not None):
            checkpoint()
            # Most jobs end within the first tick, and are not worth measuring.
            watchdog = watchdog or Watchdog(limits, folder, _before(worker, pid, request))
            if watchdog.verdict is None:
                if watchdog.should_stop(pid):
                    _signal(pid, "SIGUSR2")
            elif watchdog.should_kill(pid):
                break
    except WorkerGoneError:
        has_ended = True
        worker.kill()
    finally:
        if not has_ended:
            _kill_fork(worker, pid)
    watchdog = watchdog or Watchdog(limits, folder, Usage())
    watchdog.check_files()
    return watchdog.verdict, bool(ending and ending.get("waits")) and watchdog.verdict is None


def _before(worker: Worker, pid: int, request: dict[str, Any]) -> Usage:
    """A sequel is not charged for the time of the jobs before it."""
    return Usage(usage_of(pid).seconds if "next_job" in request else 0.0, usage_of(worker.pid).memory)


def supervise_whole_process(
    worker: Worker, request: dict[str, Any], limits: Limits, folder: JobFolder, checkpoint: Checkpoint
) -> tuple[Ending | None, bool]:
    """The same for a worker that becomes its job, and whose pipe closes when that ends."""
    watchdog = Watchdog(limits, folder, usage_of(worker.pid))
    worker.send(request)
    try:
        worker.expect("started", _SECONDS_TO_REPLY)
        with suppress(WorkerGoneError):
            while worker.poll() is None:
                checkpoint()
                if watchdog.verdict is None:
                    if watchdog.should_stop(worker.pid):
                        worker.send({"stop": True})
                elif watchdog.should_kill(worker.pid):
                    break
    finally:
        worker.kill()
    watchdog.check_files()
    return watchdog.verdict, False


def _kill_fork(worker: Worker, pid: int) -> None:
    _signal(pid, "SIGKILL")
    try:
        worker.expect("ended", _SECONDS_TO_REPLY)
    except WorkerGoneError:
        worker.kill()


def _signal(pid: int, name: str) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, signal.Signals[name])
