"""Whether a busy computer gives the same diagnoses as an idle one."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random

from bench.datasets.corpus import read_corpus
from bench.datasets.students import assignment
from causeline import Depth, Diagnosis, Document, RunLevel, Settings, diagnose

# It ends with its parent, even one that is killed.
_BUSY = """\
import os, threading
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0))).start()
while True:
    pass
"""


@dataclass(frozen=True)
class Pass:
    diagnoses: dict[str, Diagnosis]
    seconds: float


def wrong_answers(folder: Path, splits: Sequence[str], limit: int) -> dict[str, tuple[Document, Settings]]:
    """Return a seeded sample of the corpus's programs with known cause lines, each with its tests."""
    found = [
        (each, problem)
        for split in splits
        for each, problem in read_corpus(folder / split)
        if each.cause_lines and problem.tests and each.label == "LogicError"
    ]
    chosen = {}
    for each, problem in Random(0).sample(found, min(limit, len(found))):
        task = assignment(list(map(dict, problem.tests)), problem.prelude, problem.id)
        chosen[each.id] = Document(each.code), Settings(assignment=task, run=RunLevel.ALWAYS, depth=Depth.FIX)
    return chosen


def diagnose_all(programs: dict[str, tuple[Document, Settings]], busy_processes: int) -> Pass:
    with _busy(busy_processes):
        began = time.monotonic()
        return Pass({name: diagnose(*each) for name, each in programs.items()}, time.monotonic() - began)


@contextmanager
def _busy(processes: int) -> Iterator[None]:
    with ExitStack() as afterwards:
        for _ in range(processes):
            # A session each, as Linux shares the cores between sessions, and each worker has its own.
            command = [sys.executable, "-c", _BUSY]
            afterwards.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True))
        yield
