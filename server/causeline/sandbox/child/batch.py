"""Executes the runs of a batch one after another, and reports each on a line of its own."""

from __future__ import annotations

import gc
import json
import os
import sys
from contextlib import suppress
from itertools import islice, product
from typing import Any

from . import streams
from .audit import AuditHook
from .execute import execute, free_main
from .guards import Guards
from .job import Job
from .process_reuse import is_worn_out
from .report import Report, SentError
from .run_timer import RunTimer
from .waiting import has_other_threads

_OVERRUNS = ("out-of-time", "out-of-memory")


class Batches:
    def __init__(self, job: Job, report: Report) -> None:
        """Opens the files behind stdin and stdout, which can't be done once the guards are up."""
        self._report = report
        self._stdin, self._stdout = (
            os.open(path, os.O_RDWR | streams.BINARY) for path in (job.stdin_file, job.stdout_file)
        )
        self._most_output = self._overruns = 0
        self._timer = RunTimer(report.run_out_of_time)

    def run(self, first: Job, guards: Guards, hook: AuditHook) -> None:
        """Make the runs of a job's batch, or as many as the process has time for."""
        assert first.batch
        runs, report, path = first.batch, self._report, list(sys.path)
        tasks, self._overruns = runs["tasks"], runs["overruns"]
        report.deliver, report.may_go_on = self._deliver, _may_go_on
        for source, task in islice(product(runs["sources"], tasks), runs["start"], None):
            if task is tasks[0]:
                self._overruns = 0
            if self._overruns >= runs["most_overruns"]:
                report.write("\n")
                continue
            fields, stdin, self._most_output = task
            job = first._replace(**fields, source=source)
            guards.start_afresh()
            report.start_afresh(job)
            was_needed = hook.was_needed  # Opening the streams is none of the program's doing.
            self._connect(stdin.encode(errors="replace"))
            hook.was_needed = was_needed
            if not job.next_job_file:  # Or every run would collect among all that libraries hold.
                gc.freeze()
            with suppress(SentError):
                self._timer.set(job.seconds)
                execute(job, report)
                report.finish()
            if "__main__" in sys.modules:
                free_main()
            self._timer.set(0)
            sys.path[:] = path
            if is_worn_out():
                return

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


def _may_go_on(ending: str) -> bool:
    """A refusal ends the process, as ever. So does a thread that would run on into the next run."""
    return ending in ("finished", "crashed", *_OVERRUNS) and not has_other_threads()
