"""The worker's loop: forks a process for one or more jobs, or, without fork, becomes that process."""

from __future__ import annotations

import _thread
import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Callable, NoReturn

from . import streams
from .batch import Batches
from .channel import Channel
from .clock import adapt_datetime
from .execute import execute, free_main
from .guards import Guards
from .job import Job
from .process_reuse import ProcessReuse, is_worn_out
from .report import Report, SentError
from .suites import RUNNERS, load_runner
from .waiting import start_own_thread

_chdir = os.chdir  # taken before file_calls replaces it

# Importing one of these anew would cost more than all the rest of a small job.
_COMMON_MODULES = ("bisect", "copy", "datetime", "heapq", "math", "random", "string")


def serve(forks: bool, libraries: bool, startup_modules: frozenset[str]) -> None:
    channel = Channel()
    sys.dont_write_bytecode = True
    guards = Guards(startup_modules, use_kernel=forks, libraries=libraries)
    _warm(_COMMON_MODULES)
    adapt_datetime(sys.modules["datetime"])  # once here, since it makes a fork copy much of its memory
    channel.send(ready=os.getpid())
    waiting = None  # a process that has stopped, and can take another job
    while request := channel.receive():
        if "warm" in request:
            _warm(tuple(request["warm"]))
            channel.send(ready=os.getpid())
        elif "next_job" in request and waiting:
            os.kill(waiting, signal.SIGCONT)
            waiting = _await_end(waiting, channel, may_wait=True)
        elif forks:
            _kill(waiting)
            job = Job(**request["job"])
            guards.prepare(job)
            waiting = _await_end(_fork(job, guards, channel), channel, may_wait=bool(job.next_job_file))
        else:
            _become(Job(**request["job"]), guards, channel)


def _warm(modules: tuple[str, ...]) -> None:
    for name in modules:
        # A failure is met again, and reported, when the program itself imports the module.
        with suppress(Exception):
            import_module(name)
            if name in RUNNERS:
                load_runner(name)
    gc.freeze()


def _fork(job: Job, guards: Guards, channel: Channel) -> int:
    assert sys.platform == "linux"
    pid = os.fork()
    if pid == 0:
        try:
            channel.close()
            report = Report(job, guards.authors(job))
            signal.signal(signal.SIGUSR2, lambda _, frame: report.stop(frame))
            _run(job, guards, report, lambda: os.kill(os.getpid(), signal.SIGSTOP))
        finally:
            os._exit(1)
    return pid


def _await_end(pid: int, channel: Channel, may_wait: bool) -> int | None:
    """Wait for the job to end. Return the process if it has only stopped, and can take another."""
    assert sys.platform == "linux"
    channel.send(started=pid)
    _, status = os.waitpid(pid, os.WUNTRACED if may_wait else 0)
    channel.send(ended=pid, waits=os.WIFSTOPPED(status))
    return pid if os.WIFSTOPPED(status) else None


def _kill(pid: int | None) -> None:
    assert sys.platform == "linux"
    if pid:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def _become(job: Job, guards: Guards, channel: Channel) -> NoReturn:
    try:
        channel.send(started=os.getpid())
        guards.prepare(job)
        report = Report(job, guards.authors(job))
        main_thread, next_job = _thread.get_ident(), _thread.allocate_lock()

        def listen() -> None:
            # If the program closed the pipe, printing this thread's traceback would set off a guard.
            with suppress(OSError):
                while "next_job" in (channel.receive() or os._exit(1)):
                    next_job.release()
            report.stop(sys._current_frames().get(main_thread))

        def pause() -> None:
            _chdir(job.worker_folder)  # Windows lets nobody rename a folder that a process is in
            channel.send(ended=os.getpid(), waits=True)
            next_job.acquire()
            _chdir(job.folder)
            channel.send(started=os.getpid())

        next_job.acquire()
        start_own_thread(listen, ())
        _run(job, guards, report, pause)
    finally:
        os._exit(1)


def _run(job: Job, guards: Guards, report: Report, pause: Callable[[], None]) -> NoReturn:
    """Run the job, and any that follow it in this process. `pause` returns when the next one is ready."""
    if job.suite:
        load_runner(job.suite["runner"])
    streams.connect(job)
    os.chdir(job.folder)
    batches = Batches(job, report) if job.batch or job.next_job_file else None
    reuse = ProcessReuse(job.next_job_file) if job.next_job_file else None
    hook = guards.enforce(job, report)
    gc.freeze()  # Or the end of every run would collect among the guards' objects.

    def may_go_on(ending: str) -> bool:
        return bool(reuse and not hook.was_needed and not is_worn_out() and reuse.may_follow(ending))

    while True:
        hook.was_needed = False
        if reuse:
            reuse.note_state(job)
        if batches and job.batch:
            batches.run(job, guards, hook)
            if not may_go_on("finished"):
                os._exit(0)
        else:
            report.deliver, report.may_go_on = report.write_whole, may_go_on
            with suppress(SentError):
                execute(job, report)
                report.finish()
        assert reuse
        pause()
        job = reuse.next_job(job)
        streams.rewind()
        report.rewind()
        if not job.batch:  # A batch does this before each of its runs.
            guards.start_afresh()
            report.start_afresh(job)
        if "__main__" in sys.modules:  # left by a crash, and its memory would count against this job
            free_main()
