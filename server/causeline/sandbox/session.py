"""Running one document again and again, with different input."""

import atexit
import threading
from dataclasses import dataclass, replace
from typing import Any

from causeline.core.cancel import Cancel
from causeline.sandbox.interpreter import Interpreter
from causeline.sandbox.job import Job
from causeline.sandbox.outcome import Ending, Outcome
from causeline.sandbox.runner import Runner

_MOST_RUNNERS = 4
_MOST_TRIES = 3
_runners: dict[tuple[Interpreter, bool], Runner] = {}
_runners_lock = threading.Lock()


def shared_runner(interpreter: Interpreter, *, libraries: bool) -> Runner:
    """Return this process's runner for an interpreter, whose workers stay warm between analyses."""
    with _runners_lock:
        runner = _runners.pop((interpreter, libraries), None) or Runner(interpreter, libraries=libraries)
        _runners[interpreter, libraries] = runner
        if len(_runners) > _MOST_RUNNERS:
            _runners.pop(next(iter(_runners))).close()
        return runner


@atexit.register
def _close_runners() -> None:
    while _runners:
        _runners.popitem()[1].close()


@dataclass(frozen=True)
class Run:
    job: Job
    outcome: Outcome

    @property
    def line(self) -> int | None:
        """The student's line on which it crashed or was stopped."""
        return self.outcome.frames[-1].line if self.outcome.frames else None


@dataclass(frozen=True)
class Session:
    runner: Runner
    job: Job
    cancel: Cancel | None

    def run(self, like: Job | None = None, /, **changes: Any) -> Run:
        job = replace(like or self.job, **changes)
        # A process may be killed from outside, as when memory is short. That says nothing of the program.
        for _ in range(_MOST_TRIES):
            if (outcome := self.runner.run(job, self.cancel)).ending is not Ending.LOST:
                break
        return Run(job, outcome)
