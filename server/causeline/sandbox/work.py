"""What one request asks of a process: a job, or what is left of a batch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from causeline.sandbox.job import Batch, Job
from causeline.sandbox.outcome import Outcome
from causeline.sandbox.plainness import is_plain, is_plain_text
from causeline.sandbox.report import BATCH_OUTPUT


@dataclass(frozen=True)
class Work:
    """The process is set up for `job`. With a `batch`, it makes the runs that follow those `done`."""

    job: Job
    batch: Batch | None = None
    done: Sequence[Outcome] = ()

    @classmethod
    def rest_of(cls, batch: Batch, done: Sequence[Outcome]) -> "Work":
        first, seconds = batch.jobs[0], max(job.limits.seconds for job in batch.jobs)
        limits = replace(first.limits, seconds=seconds, output=BATCH_OUTPUT, wall_seconds=None)
        return cls(replace(first, limits=limits), batch, done)

    @cached_property
    def is_plain(self) -> bool:
        if not self.batch:
            return is_plain(self.job)
        return all(map(is_plain, self.batch.jobs)) and all(map(is_plain_text, self.batch.sources))
