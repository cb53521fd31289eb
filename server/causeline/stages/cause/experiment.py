"""Running changed copies of a program within a budget, for both trial edits and repairs.

The budget counts work and not time, so that a busy computer is slower but comes to the same answer. Each run
has a price, which is about the seconds that it takes on an idle laptop that can fork.
"""

from collections.abc import Sequence

from causeline.sandbox import Batch, Ending, Job, Outcome, Run, Session
from causeline.sandbox.plainness import is_plain

# The price of a run in a process that is ready, and that of making one ready.
_A_RUN, _A_REQUEST, _A_PROCESS = 0.0003, 0.0005, 0.01
_A_TEST_RUNNER = {"doctest": 0.002, "unittest": 0.002, "pytest": 0.025}
_WITH_LIBRARIES = 0.05
_A_CHARACTER, _A_STEP = 0.6e-6, 0.4e-6
_UNWATCHED_STEPS = 10_000
# Time in compiled code has no price. Only a program that lives there uses so many times its budget.
_MOST_OVERSPENT = 5


class InconclusiveError(Exception):
    """The experiment can tell no more: its budget is spent, or the program doesn't fail every time."""


class Experiment:
    def __init__(self, session: Session, runs: int, seconds: float, most_cpu: float | None = None) -> None:
        """Allow so many `runs`, and work at the price of so many `seconds`."""
        self.session = session
        self.runs_left = runs
        self._work_left = seconds
        self._cpu_left = most_cpu or _MOST_OVERSPENT * max(seconds, 1)

    def check_budget(self) -> None:
        """Raise InconclusiveError once the budget is spent."""
        if min(self.runs_left, self._work_left, self._cpu_left) <= 0:
            raise InconclusiveError

    def run_each(self, job: Job, sources: Sequence[str]) -> list[Outcome]:
        """Return a job's outcome on each source. They share a process, so they count as one run."""
        self.check_budget()
        outcomes = [outcome for [outcome] in self.session.run_batch(Batch(sources, [job]))]
        self._pay(job, outcomes)
        return outcomes

    def run(self, job: Job) -> Run:
        self.check_budget()
        run = self.session.run(job)
        self._pay(job, [run.outcome])
        return run

    def _pay(self, job: Job, outcomes: Sequence[Outcome]) -> None:
        self.runs_left -= 1
        is_heavy = self.session.job.limits.are_for_libraries
        self._work_left -= _A_REQUEST if is_plain(job) else _A_PROCESS
        for outcome in outcomes:
            self._work_left -= _price(job, outcome) + _WITH_LIBRARIES * is_heavy
            self._cpu_left -= job.limits.seconds if outcome.seconds is None else outcome.seconds


def _price(job: Job, outcome: Outcome) -> float:
    price = _A_RUN + _A_CHARACTER * len(job.source) + (_A_TEST_RUNNER[job.suite.runner] if job.suite else 0)
    if outcome.ending in (Ending.FINISHED, Ending.CRASHED, Ending.BLOCKED):
        return price + _A_STEP * (outcome.seen.steps if job.watch else _UNWATCHED_STEPS)
    # Which limit an endless run meets first, and how far it has come by then, is a matter of luck.
    return price + min(_A_STEP * job.watch.steps if job.watch else job.limits.seconds, job.limits.seconds)
