"""Running one document again and again, with different input."""

import atexit
import threading
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from causeline.core import Cancel, Part
from causeline.sandbox.interpreter import Interpreter
from causeline.sandbox.job import Batch, Job
from causeline.sandbox.kept_runs import Recall
from causeline.sandbox.outcome import Ending, Frame, Outcome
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

    def within(self, part: Part | None) -> "Run":
        """Return the run as one file of a project saw it, with that file's own line numbers."""
        if not part:
            return self
        lines, above, outcome, seen = part.lines, part.first_line - 1, self.outcome, self.outcome.seen

        def own(frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
            kept = (frame for frame in frames if frame.line in lines)
            return tuple(replace(f, line=f.line - above, end_line=f.end_line - above) for f in kept)

        seen = replace(
            seen,
            lines=frozenset(line - above for line in seen.lines if line in lines),
            typed=tuple((line - above if line in lines else -line, text) for line, text in seen.typed),
            printed=tuple((line - above if line in lines else 0, size) for line, size in seen.printed),
            caught=tuple((line - above, text) for line, text in seen.caught if line in lines),
            errors=tuple(
                replace(e, frames=own(e.frames)) for e in seen.errors if len(own(e.frames)) == len(e.frames)
            ),
        )
        log = tuple(
            entry._replace(place=(first - above, column, last - above, end))
            for entry in outcome.log
            for first, column, last, end in [entry.place]
        )
        crash = outcome.crash and replace(outcome.crash, frames=own(outcome.frames))
        return Run(self.job, replace(outcome, frames=own(outcome.frames), crash=crash, seen=seen, log=log))


@dataclass(frozen=True)
class Session:
    runner: Runner
    job: Job
    cancel: Cancel | None
    recall: Recall | None = None
    """Gives the outcomes that earlier versions of the document have left."""

    def run(self, like: Job | None = None, /, **changes: Any) -> Run:
        job = replace(like or self.job, **changes) if changes else like or self.job
        if not self.recall:
            return Run(job, self._outcome_of(job))
        [[outcome]] = self.recall.outcomes(Batch([job.source], [job]), lambda: [[self._outcome_of(job)]])
        return Run(job, outcome)

    def run_batch(self, batch: Batch) -> list[list[Outcome]]:
        run = partial(self.runner.run_batch, batch, self.cancel)
        return self.recall.outcomes(batch, run) if self.recall else run()

    def _outcome_of(self, job: Job) -> Outcome:
        # A process may be killed from outside, as when memory is short. That says nothing of the program.
        for _ in range(_MOST_TRIES):
            if (outcome := self.runner.run(job, self.cancel)).ending is not Ending.LOST:
                break
        return outcome
