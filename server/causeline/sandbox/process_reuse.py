"""Which jobs may share a process. Making and confining one costs ten times as much as a small job does.

A plain program has no way to leave anything behind for the next run. That is about getting the same answer,
not about safety: every job in the process is under the same guards.
"""

import re
import time
from dataclasses import dataclass, field
from functools import lru_cache

from causeline.sandbox.job import Job
from causeline.sandbox.job_folder import JobFolder
from causeline.sandbox.worker import Worker

# The kernel's CPU limit counts all the jobs of a process, and has this much to spare.
_LONGEST_LIFE = 1.0

_MODULE = (
    r"(?:ast|bisect|collections|copy|datetime|functools|heapq|itertools|json|math|operator|random|re|string"
    r"|time|typing)\b"
)
_OF_SYS = r"(?:argv|exit|float_info|maxsize|setrecursionlimit|stderr|stdin|stdout)\b"
_HARMLESS = re.compile(
    rf"^[ \t]*(?:import (?:(?:sys|{_MODULE}(?: as \w+)?),? *)+|from sys import (?:{_OF_SYS},? *)+)\r?$"
    rf"|^[ \t]*from {_MODULE} import\b|\bsys\.{_OF_SYS}",
    re.MULTILINE,
)
# Ways to reach the interpreter's own state, and code that runs when an object is let go.
_SUSPECT = re.compile(r"\b(?:import|sys|yield|async|globals|locals|vars|setattr|delattr|getattr)\b|__(\w+)__")
_PLAIN_DUNDERS = frozenset(
    {
        "add",
        "contains",
        "eq",
        "getitem",
        "gt",
        "hash",
        "init",
        "le",
        "len",
        "lt",
        "main",
        "name",
        "repr",
        "str",
    }
)


def is_plain(job: Job) -> bool:
    if job.suite or job.imported or job.recording or (job.layout and job.layout.package):
        return False
    return all(map(_is_plain_text, (job.prelude, job.source, job.call or "", job.code or "")))


@lru_cache(maxsize=8)  # a rehearsal asks about one program for every guess
def _is_plain_text(text: str) -> bool:
    return all(found[1] in _PLAIN_DUNDERS for found in _SUSPECT.finditer(_HARMLESS.sub("", text)))


@dataclass(frozen=True)
class Process:
    """A process that runs plain jobs, and is stopped between them."""

    worker: Worker
    folder: JobFolder
    first: Job
    born: float = field(default_factory=time.monotonic)

    def can_take(self, job: Job, worker: Worker) -> bool:
        is_young = time.monotonic() - self.born < _LONGEST_LIFE
        return worker is self.worker and is_young and _setting(job) == _setting(self.first)


def _setting(job: Job) -> tuple[object, ...]:
    """Return all that the guards were set up with. Files in one folder may import each other anyway."""
    chance, prompts = (
        (job.seed, job.random_state),
        (job.echo_prompts, job.silent_lines, job.silent_lines and job.path),
    )
    return job.path and job.path.parent, job.root, job.layout, job.limits, chance, prompts
