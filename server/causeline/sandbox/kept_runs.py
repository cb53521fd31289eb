"""Keeps outcomes from one version of a file to the next, so that a mere comment repeats no run."""

import os
import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from causeline.sandbox.job import Batch, Job
from causeline.sandbox.job_folder import readable_folders
from causeline.sandbox.outcome import Ending, Outcome, Reason
from causeline.sandbox.renumbering import renumbered
from causeline.sandbox.work import Work
from causeline.source.bare_code import BareCode, bare_code
from causeline.source.project.layout import real_path
from causeline.source.reading import TOOLS_FOLDERS

_MOST_BYTES = 16 << 20
_MOST_FILES = 1000  # Looking at more would cost as much as the runs.
_WITH_LINES = frozenset({"source", "owner", "parts", "test_lines", "silent_lines", "watch"})
# Even a standard module's import reads a file of that name beside the program.
_OPENS = re.compile(r"\b(?:open|eval|exec|import)\b")

Rows = list[list[Outcome]]
"""For each source, its outcome on each job."""


@dataclass(frozen=True)
class _Kept:
    codes: Sequence[BareCode]
    rows: Rows
    size: int


class KeptRuns:
    """The latest outcomes of all files, for any number of threads."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, _Kept] = OrderedDict()
        self._size, self._lock = 0, threading.Lock()

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()
            self._size = 0

    def find(self, key: Hashable, codes: Sequence[BareCode]) -> Rows | None:
        """Return the outcomes that are kept under a key, on the lines that their code now has."""
        with self._lock:
            if not (kept := self._kept.get(key)):
                return None
            self._kept.move_to_end(key)
        return [_moved(*each) for each in zip(kept.rows, kept.codes, codes, strict=True)]

    def keep(self, key: Hashable, codes: Sequence[BareCode], rows: Rows) -> None:
        size = sum(2 * len(each.text) + 36 * len(each.lines) for each in codes)
        size += sum(map(_rough_size, chain(*rows)))
        with self._lock:
            if key not in self._kept:
                self._kept[key] = _Kept(codes, rows, size)
                self._size += size
            while self._size > _MOST_BYTES:
                self._size -= self._kept.popitem(last=False)[1].size


@dataclass(frozen=True)
class Recall:
    """One analysis's use of the kept runs. It looks at the files that they may have read only once."""

    kept: KeptRuns
    runner: Hashable
    """What tells runners apart that may give a job different outcomes."""
    _stamps: dict[Hashable, int | None] = field(default_factory=dict)

    def outcomes(self, batch: Batch, run: Callable[[], Rows]) -> Rows:
        """Return the outcomes of a batch, which are `run` unless they are kept."""
        codes = [bare_code(source) for source in batch.sources]
        if any(job.recording for job in batch.jobs) or (files := self._files_for(batch, codes)) is None:
            return run()
        jobs = tuple(_essence(job, code) for code in codes for job in batch.jobs)
        texts = tuple(each.text for each in codes)
        key = self.runner, files, texts, jobs, batch.most_overruns
        if (rows := self.kept.find(key, codes)) is None:
            rows = run()
            if all(map(_will_last, chain(*rows))) and not any(map(_was_killed, rows)):
                self.kept.keep(key, codes, rows)
        return rows

    def _files_for(self, batch: Batch, codes: Sequence[BareCode]) -> int | None:
        """Return a number that changes with any file that the runs can read, or None for too many."""
        job = batch.jobs[0]
        others = [text for each in batch.jobs for text in (each.prelude, each.call, each.code) if text]
        opens = any(map(_OPENS.search, (*(each.text for each in codes), *others)))
        if not opens and Work(job, batch).is_plain:
            return 0
        reads_itself = any(each.reads_itself for each in codes) or any(".py" in each for each in others)
        # These files' texts are in the job, and saving them changes nothing.
        given = () if reads_itself else (job.path, *(part.path for part in job.parts))
        if (asked := (job.path, job.root, given)) not in self._stamps:
            self._stamps[asked] = _stamp(job, {real_path(each) for each in given if each})
        return self._stamps[asked]


def _essence(job: Job, code: BareCode) -> tuple[object, ...]:
    """Return all of a job but its source, with lines named so that no comment or blank line moves them."""
    answers = (job.watch and job.watch.answers) or {}
    return (
        tuple(value for name, value in vars(job).items() if name not in _WITH_LINES),
        job.watch and tuple(value for name, value in vars(job.watch).items() if name != "answers"),
        tuple((code.name_of(line), tuple(texts)) for line, texts in answers.items()),
        tuple((part.path, code.rank(part.first_line), code.rank(part.last_line + 1)) for part in job.parts),
        tuple((code.rank(first), code.rank(last + 1)) for first, last in job.test_lines),
        tuple(map(code.name_of, job.silent_lines)),
    )


def _will_last(outcome: Outcome) -> bool:
    """A missing library may be installed at any time, and a disk may be full or slow only for now."""
    if outcome.blocked and outcome.blocked.reason in (Reason.DISK, Reason.SLOWED):
        return False
    crashes = (outcome.crash, *(case.crash for case in (outcome.suite.done if outcome.suite else ())))
    return not any("ImportError" in (each.exception, *each.bases) for each in crashes if each)


def _was_killed(row: Sequence[Outcome]) -> bool:
    """Whether a run is lost, and not merely left out after others that met a limit."""
    endings = {each.ending for each in row}
    return endings - {Ending.FINISHED, Ending.CRASHED} == {Ending.LOST}


def _moved(outcomes: list[Outcome], old: BareCode, new: BareCode) -> list[Outcome]:
    if old.lines == new.lines:
        return outcomes
    numbers = dict(zip(old.lines, new.lines, strict=True))
    return [renumbered(each, lambda line: numbers.get(line, line)) for each in outcomes]


def _rough_size(outcome: Outcome) -> int:
    seen, tests = outcome.seen, len(outcome.suite.done) if outcome.suite else 0
    figures = len(outcome.window.drawing.figures) if outcome.window and outcome.window.drawing else 0
    items = len(seen.lines) + len(seen.printed) + 4 * (len(outcome.log) + figures) + 20 * tests
    return 3000 + len(outcome.stdout) + 100 * items


def _stamp(job: Job, left_out: set[Path]) -> int | None:
    if not job.path:
        return None if job.root else 0
    deep, shallow = readable_folders(job.path.absolute().parent.resolve(), job.root)
    tops = [each for each in deep if not any(other in each.parents for other in deep)]
    entries = chain(*(_entries(str(each), is_deep=each in tops) for each in (*tops, *shallow)))
    names = set(map(str, left_out))
    found = list(islice((each for each in entries if each[0] not in names), _MOST_FILES))
    return hash(frozenset(found)) if len(found) < _MOST_FILES else None


def _entries(folder: str, *, is_deep: bool) -> Iterator[tuple[str, int, int, int]]:
    """Yield the path, the size and the times of the last change of all that a job may read in a folder."""
    with suppress(OSError), os.scandir(folder) as listing:
        for entry in listing:
            if entry.name.startswith(".") or entry.name in TOOLS_FOLDERS:
                continue
            if entry.is_dir(follow_symlinks=False):
                yield entry.path, 0, 0, 0
                yield from _entries(entry.path, is_deep=True) if is_deep else ()
                continue
            with suppress(OSError):  # A link may lead nowhere.
                facts = entry.stat()
                yield entry.path, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
