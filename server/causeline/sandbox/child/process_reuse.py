"""Lets a process that a job has left as it was take the next one, under the guards that it already has."""

from __future__ import annotations

import json
import os
import signal
import sys

from .job import Job

# What a plain program may name there, and the next job doesn't set anew.
_LASTING_IN_SYS = ("exit", "float_info", "maxsize", "setrecursionlimit")


class ProcessReuse:
    def __init__(self, path: str) -> None:
        self._descriptor = os.open(path, os.O_RDONLY)
        self._last_request = b""
        self._path = list(sys.path)
        self._watched: list[str] = []
        self._state: list[object] = []

    def note_state(self, job: Job) -> None:
        """Record the state of just the job's imports: even reading an object makes a fork copy memory."""
        lines = "\n".join(filter(None, (job.prelude, job.source, job.code))).splitlines()
        words = " ".join(line for line in lines if "import" in line).replace(",", " ").split()
        self._watched = ["builtins", *sorted(set(words) - {"sys"})]
        self._state = _state(self._watched)

    def is_state_unchanged(self) -> bool:
        return _state(self._watched) == self._state

    def wait(self, job: Job) -> Job:
        """Return the next job. The process is stopped till then, so nothing runs while no watchdog looks."""
        assert sys.platform == "linux"
        os.kill(os.getpid(), signal.SIGSTOP)
        request = os.pread(self._descriptor, os.fstat(self._descriptor).st_size, 0)
        if request == self._last_request:  # woken by something other than the worker
            os._exit(1)
        self._last_request = request
        sys.path[:] = self._path
        return job._replace(**json.loads(request)["task"])


def _state(names: list[str]) -> list[object]:
    modules = [vars(module).copy() for module in filter(None, map(sys.modules.get, names))]
    # Built-in classes can't be changed, and come first.
    classes = (value for module in modules[1:] for value in module.values() if isinstance(value, type))
    return [
        len(sys.modules) - ("__main__" in sys.modules),
        list(map(vars(sys).get, _LASTING_IN_SYS)),
        *modules,
        *(vars(each).copy() for each in classes),
    ]
