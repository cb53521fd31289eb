"""What to run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Limits:
    seconds: float = 2.0  # of CPU time
    memory: int = 512 << 20  # bytes, beyond what the interpreter and its warm libraries hold
    output: int = 1 << 20  # bytes
    scratch: int = 64 << 20  # bytes, in all the files that the program writes
    wall_seconds: float | None = None  # for a program that waits for ever; by default 5 + 10 × seconds

    @property
    def patience(self) -> float:
        return 5 + 10 * self.seconds if self.wall_seconds is None else self.wall_seconds


@dataclass(frozen=True)
class Watch:
    """Asks for `Outcome.seen`. A watched job is out of time once it has run `steps` of the student's lines.

    `answers` replace stdin: for each line that reads, what is typed there in turn, with None for the end of
    the input. Line 0 serves every other line.
    """

    answers: Mapping[int, Sequence[str | None]] | None = None
    steps: int = 100_000
    values: bool = False  # whether to fill `Outcome.log`, which slows the program down
    coverage: bool = False  # whether to fill `steps`, `jumps` and `unread`, and not the rest of `Seen`


@dataclass(frozen=True)
class Job:
    """In one fresh `__main__`: `prelude`, then `source`, then the expression `call`, then `code`."""

    source: str
    path: Path | None = None  # where the program lives; its saved text is not used
    root: Path | None = None  # the project that it may read; by default its own folder
    prelude: str = ""
    stdin: str = ""
    call: str | None = None
    returns: str | None = None  # a Python literal, compared with the value of `call`
    code: str | None = None
    echo_prompts: bool = True
    seed: int = 0
    watch: Watch | None = None
    limits: Limits = Limits()
    tolerance: float = 0  # how far a float in the value of `call` may be from that in `returns`
    arguments: tuple[str, ...] = ()  # on its command line


@dataclass(frozen=True)
class Batch:
    """Each of the `sources`, run as each of the `jobs`, in one process: far quicker than a job at a time.

    The first job's path, root, seed, prompts, memory and scratch space hold for all. A run gets a fresh
    `__main__`, input, clock and random numbers, but finds modules and files as the runs before left them.
    """

    sources: Sequence[str]
    jobs: Sequence[Job]
    most_overruns: int | None = None  # a source that meets a limit or a guard so often is run no further
