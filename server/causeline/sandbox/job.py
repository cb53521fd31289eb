"""What to run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from causeline.core import Document, Part
from causeline.sandbox.recording import Recording
from causeline.source.project.layout import Layout


@dataclass(frozen=True)
class Limits:
    seconds: float = 2.0  # of CPU time
    memory: int = 512 << 20  # bytes, beyond what the interpreter and its warm libraries hold
    output: int = 1 << 20  # bytes
    scratch: int = 64 << 20  # bytes, in all the files that the program writes
    wall_seconds: float | None = None  # for a program that waits for ever; by default 5 + 10 × seconds

    @property
    def are_for_libraries(self) -> bool:
        return self.seconds > Limits.seconds

    @property
    def longest_run(self) -> int:
        """The seconds that the kernel must allow. All short jobs get the same, and so can share a process."""
        return math.ceil(max(self.seconds, Limits.seconds))

    @property
    def patience(self) -> float:
        return 5 + 10 * self.seconds if self.wall_seconds is None else self.wall_seconds


# Libraries do real work, such as fitting a model, even in a beginner's script.
LIBRARY_LIMITS = Limits(seconds=20, memory=2 << 30)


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
    order: int = 0  # one of the orders in which a window's buttons and keys are pressed, given `answers`


@dataclass(frozen=True)
class Suite:
    """The tests in one file. Unless it `keeps_going`, the first that fails gives the job its outcome."""

    path: Path | None  # None for the program's own file
    runner: Literal["unittest", "pytest", "doctest"]
    package: str = ""
    only: tuple[str, ...] | None = None
    keeps_going: bool = False
    is_in_program: bool = False  # the file is also a script, which may stop when it is imported
    is_main: bool = False  # it is loaded as `__main__`, though not by pytest
    not_tests: tuple[str, ...] = ()  # functions and classes that are only named like tests


@dataclass(frozen=True)
class Job:
    """In one fresh `__main__`: `prelude`, then `source` or `suite`, then the expression `call`, then `code`.

    With `parts`, `source` is a joined project. Its first file is the program, the others are loaded from it
    when they are imported, and all lines in the outcome are those of the joined text.
    """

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
    imported: bool = False  # the program gets its own name, not `__main__`
    suite: Suite | None = None
    layout: Layout | None = None
    parts: tuple[Part, ...] = ()
    test_lines: tuple[tuple[int, int], ...] = ()  # the first and last line of each stretch of test code
    recording: Recording | None = None
    random_state: tuple[int, ...] = ()  # the words that `random` starts with, in place of those of `seed`
    silent_lines: tuple[int, ...] = ()  # without `echo_prompts`, a `print` on one of these shows nothing
    only_call: bool = False  # the program only prepares for `call`: it may lack input, and shows nothing
    owner: str = ""  # the text of the file whose job it is, which tells files apart that have no `path`

    @property
    def document(self) -> Document:
        return Document(self.source, self.path, parts=self.parts)

    def is_test(self, line: int) -> bool:
        return any(first <= line <= last for first, last in self.test_lines)


@dataclass(frozen=True)
class Batch:
    """Each of the `sources`, run as each of the `jobs`, in one process: far quicker than a job at a time.

    The first job's path, root, seed, prompts, memory and scratch space hold for all. A run gets a fresh
    `__main__`, input, clock and random numbers, but finds modules and files as the runs before left them.
    """

    sources: Sequence[str]
    jobs: Sequence[Job]
    most_overruns: int | None = None  # a source that meets a limit or a guard so often is run no further
