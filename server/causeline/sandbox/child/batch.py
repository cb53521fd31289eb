"""Executes the runs of a batch one after another, and reports each on a line of its own."""

from __future__ import annotations

import gc
import json
import os
import sys
from contextlib import suppress
from itertools import islice, product
from typing import Any, NoReturn

from . import streams
from .execute import execute, free_main
from .guards import Guards
from .job import Job
from .report import Report, SentError
from .run_timer import RunTimer
from .waiting import has_other_threads

_OVERRUNS = ("out-of-time", "out-of-memory")


class Batch:
    def __init__(self, job: Job, runs: dict[str, Any], report: Report) -> None:
        """Opens the files behind stdin and stdout, which can't be done once the guards are up."""
        self._job, self._runs, self._report = job, runs, report
        self._stdin, self._stdout = (
            os.open(path, os.O_RDWR | streams.BINARY) for path in (job.stdin_file, job.stdout_file)
        )
        self._most_output, self._overruns = 0, runs["overruns"]
        report.deliver = self._deliver
        # A refusal ends the process, as ever. So does a thread that would run on into the next run.
        report.may_go_on = lambda ending: (
            ending in ("finished", "crashed", *_OVERRUNS) and not has_other_threads()
        )
        self._timer = RunTimer(report.run_out_of_time)

    def run(self, guards: Guards) -> NoReturn:
        path, tasks = list(sys.path), self._runs["tasks"]
        every = product(self._runs["sources"], tasks)
        for source, task in islice(every, self._runs["start"], None):
            if task is tasks[0]:
                self._overruns = 0
            if self._overruns >= self._runs["most_overruns"]:
                self._report.write("\n")
                continue
            fields, stdin, seconds, self._most_output = task
            job = self._job._replace(**{**fields, "source": source})
            self._connect(stdin.encode(errors="replace"))
            # Or every run would collect among all that the batch holds, libraries included.
            gc.freeze()
            with suppress(SentError):
                self._timer.set(seconds)
                execute(job, self._report)
                self._report.finish()
            if "__main__" in sys.modules:
                free_main()
            self._timer.set(0)
            sys.path[:] = path
            guards.start_afresh()
            self._report.start_afresh(job)
        os._exit(0)

    def _connect(self, stdin: bytes) -> None:
        os.lseek(self._stdin, 0, os.SEEK_SET)
        os.ftruncate(self._stdin, os.write(self._stdin, stdin))
        # The run before may have closed them, as `open(0)` does.
        os.dup2(self._stdin, 0)
        os.dup2(self._stdout, 1)
        streams.rewind()

    def _deliver(self, report: dict[str, Any]) -> None:
        if report["ending"] == "stopped":  # by a limit of the whole process, which says nothing of this run
            return
        size = os.lseek(self._stdout, 0, os.SEEK_CUR)
        os.lseek(self._stdout, 0, os.SEEK_SET)
        report["stdout"] = os.read(self._stdout, min(size, self._most_output)).decode(errors="replace")
        report["has_too_much_output"] = size > self._most_output
        self._overruns += size > self._most_output or report["ending"] in _OVERRUNS
        self._report.write(json.dumps(report) + "\n")
