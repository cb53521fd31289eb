"""Which jobs may share a process. Making and confining one costs ten times as much as a small job does."""

import time
from dataclasses import dataclass, field

from causeline.sandbox.job import Job
from causeline.sandbox.job_folder import JobFolder
from causeline.sandbox.plainness import is_plain
from causeline.sandbox.worker import Worker

# The kernel's CPU limit counts all the jobs of a fork, and has this much to spare.
_LONGEST_LIFE = 1.0


@dataclass(frozen=True)
class Process:
    """A process that runs the plain jobs of one file, and waits between them."""

    worker: Worker
    folder: JobFolder
    first: Job
    is_fork: bool
    born: float = field(default_factory=time.monotonic)

    def can_take(self, job: Job) -> bool:
        is_young = not self.is_fork or time.monotonic() - self.born < _LONGEST_LIFE
        return self.worker.is_alive and is_young and is_plain(job) and _setting(job) == _setting(self.first)

    def end(self) -> None:
        """Remove its folder. A fork is killed by its worker, before that forks another."""
        if not self.is_fork:
            self.worker.kill()
        self.folder.remove()


def _setting(job: Job) -> tuple[object, ...]:
    """Return whose job it is, and all that the guards were set up with."""
    chance, prompts = (job.seed, job.random_state), (job.echo_prompts, job.silent_lines)
    return job.path or job.source, job.root, job.layout, job.limits, chance, prompts
