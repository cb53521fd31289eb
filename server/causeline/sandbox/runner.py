"""Keeps workers warm, and hands them jobs."""

import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from causeline.core.cancel import Cancel, CancelledError
from causeline.sandbox.interpreter import Interpreter, InterpreterError
from causeline.sandbox.job import Job
from causeline.sandbox.job_folder import JobFolder
from causeline.sandbox.outcome import CompileError, Guards, Outcome
from causeline.sandbox.process_reuse import Process, is_plain
from causeline.sandbox.report import ChildReport, conclude, parse_report
from causeline.sandbox.supervision import supervise_fork, supervise_whole_process
from causeline.sandbox.tempdir import TempDir
from causeline.sandbox.worker import TICK, Checkpoint, Mode, Worker, WorkerGoneError

# A warm import runs outside the guards, so only libraries known to be harmless to import are warmed.
_HEAVY_MODULE = re.compile(
    r"(matplotlib|mpl_toolkits|networkx|numpy|pandas|PIL|scipy|seaborn|sklearn|statsmodels|sympy)"
    r"(\.(?!backends|conftest|experimental|f2py|ImageQt|ImageTk|setup|test)[A-Za-z]\w*){0,2}"
)
_SECONDS_TO_COMPILE = 20


class Runner:
    """Runs jobs one at a time, for any number of threads. Syntax checks never wait for a job."""

    def __init__(self, interpreter: Interpreter, *, libraries: bool, portable: bool = False) -> None:
        self.interpreter = interpreter
        self.libraries = libraries
        portable = portable or os.environ.get("CAUSELINE_PORTABLE_RUNNER") == "1"
        self._forks = sys.platform == "linux" and not portable
        self._job_mode: Mode = "fork" if self._forks else "once"
        self._job_lock = threading.Lock()
        self._syntax_lock = threading.Lock()
        self._state_lock = threading.RLock()
        self._premises: TempDir | None = None
        self._workers: dict[Mode, Worker] = {}
        self._waiting: Process | None = None
        self._heavy_modules: frozenset[str] = frozenset()
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def run(self, job: Job, cancel: Cancel | None = None) -> Outcome:
        """Raises CancelledError if cancelled or closed, and InterpreterError if Python won't start."""
        return self._run(job, cancel)[0]

    def warm(self, modules: Iterable[str] = ()) -> None:
        """Starts the worker and its imports, and returns at once. Later jobs wait for them, uncharged.

        Any of a program's imports may be passed: all but the well-known heavy libraries are ignored.
        """
        if self.libraries:
            with self._state_lock:
                self._heavy_modules |= set(filter(_HEAVY_MODULE.fullmatch, modules))
        if self._job_lock.acquire(blocking=False):
            try:
                self._worker(self._job_mode).warm(self._heavy_modules)
            finally:
                self._job_lock.release()

    def check_syntax(self, source: str) -> CompileError | None:
        with self._syntax_lock:
            for _ in range(2):  # the first worker may have been killed since it was last used
                worker = self._ready_worker("compile", self._checkpoint(None))
                worker.send({"source": source})
                try:
                    error = worker.expect("error", _SECONDS_TO_COMPILE)
                except WorkerGoneError:
                    worker.kill()
                else:
                    return None if error is None else CompileError(**error)
        return CompileError("MemoryError", "the program is too complex for Python to compile")

    def guards(self) -> Guards:
        """Found by running an empty job."""
        _, report = self._run(Job(""), None)
        if report is None:
            raise InterpreterError(f"{self.interpreter.executable} couldn't run an empty program.")
        return Guards(self._forks, report.kernel.get("landlock", 0), bool(report.kernel.get("seccomp")))

    def close(self) -> None:
        self._is_closed = True  # which cancels a running job
        with self._job_lock, self._syntax_lock, self._state_lock:
            while self._workers:
                self._workers.popitem()[1].kill()
            if self._premises is not None:
                self._premises.close()
                self._premises = None

    def _run(self, job: Job, cancel: Cancel | None) -> tuple[Outcome, ChildReport | None]:
        checkpoint = self._checkpoint(cancel)
        with self._turn(checkpoint):
            outcome, report, has_started = self._attempt(job, checkpoint)
            if not has_started:  # the worker was killed just before it was given the job
                outcome, report, _ = self._attempt(job, checkpoint)
            return outcome, report

    def _attempt(self, job: Job, checkpoint: Checkpoint) -> tuple[Outcome, ChildReport | None, bool]:
        worker = self._ready_worker(self._job_mode, checkpoint)
        if not self._forks:
            del self._workers["once"]
            self._worker("once").warm(self._heavy_modules)  # the spare starts while this job runs
        supervise = supervise_fork if self._forks else supervise_whole_process
        process, request = self._process_for(job, worker)
        folder = process.folder
        try:
            verdict, waits = supervise(worker, request, job.limits, folder, checkpoint)
            report = parse_report(folder.report())
            self._waiting = process if waits and report else None
            # A process may be killed while it waits.
            has_started = "job" in request or bool(report or verdict)
            return conclude(report, verdict, folder.stdout(), job.source), report, has_started
        except WorkerGoneError:
            worker.kill()
            return conclude(None, None, "", job.source), None, False
        finally:
            if self._waiting is None:
                folder.remove()

    def _process_for(self, job: Job, worker: Worker) -> tuple[Process, dict[str, Any]]:
        """The waiting one if it will do, else one to be made; and what to ask of the worker."""
        may_share = self._forks and is_plain(job)
        waiting, self._waiting = self._waiting, None
        if waiting and may_share and waiting.can_take(job, worker):
            waiting.folder.hold_sequel(job)
            return waiting, {"sequel": True}
        if waiting:
            waiting.folder.remove()
        folder = JobFolder(job, self._open_premises())
        return Process(worker, folder, job), {"job": folder.request(self.libraries, has_sequels=may_share)}

    def _ready_worker(self, mode: Mode, checkpoint: Checkpoint) -> Worker:
        # The last try is made cold, in case it is a library's import that kills the worker.
        for is_warm in (True, True, False):
            if not is_warm and mode != "compile":
                self._heavy_modules = frozenset()
            worker = self._worker(mode)
            if mode != "compile":
                worker.warm(self._heavy_modules)
            try:
                worker.wait_until_ready(checkpoint)
            except WorkerGoneError:
                worker.kill()
            else:
                return worker
        raise InterpreterError(f"{self.interpreter.executable} stops as soon as it is started.")

    def _worker(self, mode: Mode) -> Worker:
        with self._state_lock:
            worker = self._workers.get(mode)
            if worker is None or not worker.is_alive:
                if worker is not None:
                    worker.kill()
                worker = self._workers[mode] = Worker(self.interpreter, mode, self._open_premises())
            return worker

    def _open_premises(self) -> TempDir:
        with self._state_lock:
            if self._premises is None:
                self._checkpoint(None)()
                self._premises = TempDir()
            return self._premises

    def _checkpoint(self, cancel: Cancel | None) -> Checkpoint:
        def checkpoint() -> None:
            if self._is_closed or (cancel is not None and cancel.is_set()):
                raise CancelledError

        return checkpoint

    @contextmanager
    def _turn(self, checkpoint: Checkpoint) -> Iterator[None]:
        while not self._job_lock.acquire(timeout=TICK):
            checkpoint()
        try:
            checkpoint()
            yield
        finally:
            self._job_lock.release()
