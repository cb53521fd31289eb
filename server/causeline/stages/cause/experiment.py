"""Running changed copies of a program within a budget, for both trial edits and repairs."""

import time
from collections.abc import Sequence
from dataclasses import replace

from causeline.core import CancelledError, raise_if_cancelled
from causeline.sandbox import Batch, Ending, Job, Outcome, Run, Session

LEAST_SECONDS = 0.1


class InconclusiveError(Exception):
    """The experiment can tell no more: its budget is spent, or the program doesn't fail every time."""


class Experiment:
    """Bounds the runs as well as the time, so that a program gets the same answer on any fast machine."""

    def __init__(self, session: Session, runs: int, seconds: float) -> None:
        self.session = session
        self.runs_left = runs
        self._deadline = time.monotonic() + seconds

    def check_budget(self) -> float:
        """Return the seconds that are left. Raises InconclusiveError once the budget is spent."""
        seconds_left = self._deadline - time.monotonic()
        if self.runs_left <= 0 or seconds_left <= 0:
            raise InconclusiveError
        return seconds_left

    def run_each(self, job: Job, sources: Sequence[str]) -> list[Outcome]:
        """Return a job's outcome on each source. They share a process, so they count as one run."""
        self.check_budget()
        self.runs_left -= 1
        try:
            return [row[0] for row in self.session.runner.run_batch(Batch(sources, [job]), self)]
        except CancelledError:
            raise_if_cancelled(self.session.cancel)
            self.check_budget()
            raise

    def is_set(self) -> bool:
        """Whether a batch must stop. Its own limits can't end a run that is stuck in a built-in function."""
        cancel = self.session.cancel
        return time.monotonic() > self._deadline + LEAST_SECONDS or (cancel is not None and cancel.is_set())

    def run(self, job: Job) -> Run:
        wall_seconds = min(job.limits.patience, self.check_budget() + LEAST_SECONDS)
        self.runs_left -= 1
        outcome = self.session.run(job, limits=replace(job.limits, wall_seconds=wall_seconds)).outcome
        if outcome.ending is Ending.OUT_OF_TIME:
            self.check_budget()  # It may be our time that ran out, which says nothing of the change.
        return Run(job, outcome)
