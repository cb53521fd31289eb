"""Keeps workers warm, and hands them jobs."""

import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

from causeline.core.cancel import Cancel, CancelledError
from causeline.sandbox.interpreter import Interpreter, InterpreterError
from causeline.sandbox.job import Batch, Job
from causeline.sandbox.job_folder import JobFolder
from causeline.sandbox.outcome import CompileError, Ending, Guards, Outcome, Reason
from causeline.sandbox.process_reuse import Process, setting_of
from causeline.sandbox.report import ChildReport, batch_outcome, conclude, parse_report
from causeline.sandbox.supervision import supervise_fork, supervise_whole_process
from causeline.sandbox.tempdir import TempDir
from causeline.sandbox.work import Work
from causeline.sandbox.worker import TICK, Checkpoint, Mode, Worker, WorkerGoneError

# A warm import runs outside the guards, so only libraries known to be harmless to import are warmed.
_HEAVY_MODULE = re.compile(
    r"(matplotlib|mpl_toolkits|networkx|numpy|openpyxl|pandas|PIL|pyarrow|scipy|seaborn|sklearn|statsmodels"
    r"|sympy)"
    r"(\.(?!backends|conftest|experimental|f2py|ImageQt|ImageTk|setup|test)[A-Za-z]\w*){0,2}"
)
_TEST_RUNNERS = frozenset({"doctest", "pytest", "unittest", "unittest.mock"})
_SECONDS_TO_COMPILE = 20
_MOST_LOST_PROCESSES = 3  # in one batch
_MOST_LISTED_FILES = 20
_LOST = Outcome(Ending.LOST)


class _Answer(NamedTuple):
    verdict: Ending | None = None  # the limit that the watchdog found exceeded
    report: bytes = b""
    stdout: str = ""


def _may_lack_room(outcome: Outcome) -> bool:
    return outcome.ending is Ending.LOST or bool(outcome.blocked and outcome.blocked.reason is Reason.DISK)


class Runner:
    """Runs jobs one at a time, for any number of threads. Syntax checks never wait for a job."""

    def __init__(self, interpreter: Interpreter, *, libraries: bool, portable: bool = False) -> None:
        self.interpreter = interpreter
        self.libraries = libraries
        portable = portable or os.environ.get("CAUSELINE_PORTABLE_RUNNER") == "1"
        self._forks = sys.platform == "linux" and not portable
        self._job_mode: Mode = "fork" if self._forks else "once"
        self._supervise = supervise_fork if self._forks else supervise_whole_process
        self._job_lock = threading.Lock()
        self._syntax_lock = threading.Lock()
        self._state_lock = threading.RLock()
        self._tempdir: TempDir | None = None
        self._workers: dict[Mode, Worker] = {}
        self._waiting: Process | None = None
        self._heavy_modules: frozenset[str] = frozenset()
        self._listed_files: list[str] | None = []
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def run(self, job: Job, cancel: Cancel | None = None) -> Outcome:
        """Run a job. Raises CancelledError if cancelled or closed, InterpreterError if Python won't start."""
        return self._run(job, cancel)[0]

    def run_batch(self, batch: Batch, cancel: Cancel | None = None) -> list[list[Outcome]]:
        """Return for each source its outcome on each job. Raises as `run` does.

        When a run ends the process, a new one takes the rest. Runs are `LOST` if they are left out, if their
        process ends without a report, or if that has happened three times before.
        """
        checkpoint, width = self._checkpoint(cancel), len(batch.jobs)
        total, lost = width * len(batch.sources), 0
        outcomes: list[Outcome] = []
        with self._turn(checkpoint):
            while len(outcomes) < total and lost < _MOST_LOST_PROCESSES:
                verdict, report, _ = self._ask(Work.rest_of(batch, outcomes), checkpoint)
                lines = report.split(b"\n")[:-1]
                for line in lines[: total - len(outcomes)]:
                    outcomes.append(batch_outcome(line, batch.sources[len(outcomes) // width]))
                if lines and self._list_file(outcomes[-1]):
                    outcomes.pop()
                elif verdict is Ending.LOST:  # the machine slept
                    continue
                elif verdict or not lines:
                    lost += 1
                    outcomes += [_LOST] * (width - len(outcomes) % width if batch.most_overruns else 1)
        outcomes += [_LOST] * (total - len(outcomes))
        return [outcomes[row * width : (row + 1) * width] for row in range(len(batch.sources))]

    def warm(self, modules: Iterable[str] = ()) -> None:
        """Starts the worker and its imports, and returns at once. Later jobs wait for them, uncharged.

        Any of a program's imports may be passed: all but test runners and well-known libraries are ignored.
        """
        with self._state_lock:
            self._heavy_modules |= {
                name
                for name in modules
                if name in _TEST_RUNNERS or (self.libraries and _HEAVY_MODULE.fullmatch(name))
            }
        if self._job_lock.acquire(blocking=False):
            try:
                self._worker(self._job_mode).warm(self._heavy_modules)
            finally:
                self._job_lock.release()

    def check_syntax(self, source: str) -> CompileError | None:
        said = "the program is too complex for Python to compile"
        error = self.ask_compiler("error", source, if_lost={"exception": "MemoryError", "message": said})
        return None if error is None else CompileError(**error)

    def ask_compiler(self, question: str, subject: str, if_lost: object = None) -> Any:
        """Return the answer to one of the questions of `child.compiler`."""
        with self._syntax_lock:
            for _ in range(2):  # the first worker may have been killed since it was last used
                worker = self._ready_worker("compile", self._checkpoint(None))
                worker.send({"question": question, "subject": subject})
                try:
                    return worker.expect("answer", _SECONDS_TO_COMPILE)
                except WorkerGoneError:
                    worker.kill()
        return if_lost

    def guards(self) -> Guards:
        """Return the guards that are in force, found by running an empty job."""
        _, report = self._run(Job(""), None)
        if report is None:
            raise InterpreterError(f"{self.interpreter.executable} couldn't run an empty program.")
        return Guards(self._forks, report.kernel.get("landlock", 0), bool(report.kernel.get("seccomp")))

    def close(self) -> None:
        self._is_closed = True  # which cancels a running job
        with self._job_lock, self._syntax_lock, self._state_lock:
            self._drop_waiting()
            while self._workers:
                self._workers.popitem()[1].kill()
            if self._tempdir is not None:
                self._tempdir.close()
                self._tempdir = None

    def _run(self, job: Job, cancel: Cancel | None) -> tuple[Outcome, ChildReport | None]:
        checkpoint = self._checkpoint(cancel)
        with self._turn(checkpoint):
            while True:
                answer = self._ask(Work(job), checkpoint)
                report = parse_report(answer.report)
                outcome = conclude(report, answer.verdict, answer.stdout, job.source)
                if not report:
                    self._drop_waiting()
                if _may_lack_room(outcome):
                    self._open_tempdir().require_room(by_writing=True)
                if not self._list_file(outcome):
                    return outcome, report

    def _ask(self, work: Work, checkpoint: Checkpoint) -> _Answer:
        """Have a process do the work. A second one does, if the first was killed just before it began."""
        return self._attempt(work, checkpoint) or self._attempt(work, checkpoint) or _Answer()

    def _attempt(self, work: Work, checkpoint: Checkpoint) -> _Answer | None:
        process, request = self._process_for(work, checkpoint)
        worker, folder = process.worker, process.folder
        try:
            verdict, waits = self._supervise(worker, request, folder, checkpoint)
            answer = _Answer(verdict, folder.report(), "" if work.batch else folder.stdout())
            self._open_tempdir().require_room(by_writing=False)
            self._waiting = process if waits else None
            return answer if "job" in request or answer.report or verdict else None
        except WorkerGoneError:
            worker.kill()
            return None
        finally:
            if self._waiting is None:
                process.end()

    def _list_file(self, outcome: Outcome) -> bool:
        """Allow the file in a large home folder that a run was stopped at. Return whether there was one.

        The kernel is told of such files one by one, which for all of them would cost more than most runs do.
        """
        if self._listed_files is None or not outcome.blocked or outcome.blocked.reason is not Reason.UNLISTED:
            return False
        listed = [*self._listed_files, outcome.blocked.subject]
        self._listed_files = listed if len(listed) <= _MOST_LISTED_FILES else None
        return True

    def _process_for(self, work: Work, checkpoint: Checkpoint) -> tuple[Process, dict[str, Any]]:
        """Return the waiting process if it will do, else one to be made; and the request for the worker."""
        worker = self._job_worker(checkpoint) if self._forks else None
        if (waiting := self._waiting) and work.is_plain and waiting.can_take(work.job):
            waiting.folder.hold_next(work)
            self._waiting = None
            return waiting, {"next_job": True}
        self._drop_waiting()
        folder = JobFolder(work, self._open_tempdir(), self._listed_files)
        try:
            process = Process(
                worker or self._job_worker(checkpoint), folder, setting_of(work.job), self._forks
            )
        except BaseException:
            folder.remove()
            raise
        return process, {"job": folder.request(self.libraries)}

    def _drop_waiting(self) -> None:
        if self._waiting:
            self._waiting.end()
            self._waiting = None

    def _job_worker(self, checkpoint: Checkpoint) -> Worker:
        worker = self._ready_worker(self._job_mode, checkpoint)
        if not self._forks:
            del self._workers["once"]
            self._worker("once").warm(self._heavy_modules)  # the spare starts while this job runs
        return worker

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
                worker = self._workers[mode] = Worker(
                    self.interpreter, mode, self._open_tempdir(), self.libraries
                )
            return worker

    def _open_tempdir(self) -> TempDir:
        with self._state_lock:
            if self._tempdir is None:
                self._checkpoint(None)()
                self._tempdir = TempDir()
            return self._tempdir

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
