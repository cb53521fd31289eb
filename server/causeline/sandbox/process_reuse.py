"""Which jobs may share a process. Making and confining one costs ten times as much as a small job does."""

from dataclasses import dataclass

from causeline.sandbox.job import Job
from causeline.sandbox.job_folder import JobFolder, largest_file
from causeline.sandbox.worker import Worker
from causeline.source.inference.libraries.disk import version_of


@dataclass(frozen=True)
class Process:
    """A process that runs the plain jobs and batches of one file, and waits between them."""

    worker: Worker
    folder: JobFolder
    setting: tuple[object, ...]
    is_fork: bool

    def can_take(self, plain: Job) -> bool:
        return self.worker.is_alive and setting_of(plain) == self.setting

    def end(self) -> None:
        """Remove its folder. A fork is killed by its worker, before that forks another."""
        if not self.is_fork:
            self.worker.kill()
        self.folder.remove()


def setting_of(job: Job) -> tuple[object, ...]:
    """Return whose job it is, and all that the guards were set up with."""
    limits = job.limits.longest_run, job.limits.memory, largest_file(job.limits)
    chance, prompts = (job.seed, job.random_state), (job.echo_prompts, job.silent_lines)
    owner = job.path or job.owner or job.source
    # A new file beside the program may hide a module that the process has imported.
    folder = job.path and version_of(job.path.parent)
    return owner, job.root, job.layout, limits, chance, prompts, folder
