"""The worker's loop: forks for every job, or, without fork, becomes its one job."""

from __future__ import annotations

import _thread
import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from . import streams
from .channel import Channel
from .execute import execute
from .guards import Guards
from .job import Job
from .report import Report

# Importing one of these anew would cost more than all the rest of a small job.
_COMMON_MODULES = ("bisect", "copy", "datetime", "heapq", "math", "random", "string", "threading")


def serve(forks: bool, startup_modules: frozenset[str]) -> None:
    channel = Channel()
    sys.dont_write_bytecode = True
    guards = Guards(startup_modules, use_kernel=forks)
    _warm(_COMMON_MODULES if forks else ())
    channel.send(ready=os.getpid())
    while request := channel.receive():
        if "warm" in request:
            _warm(tuple(request["warm"]))
            channel.send(ready=os.getpid())
        elif forks:
            _fork(Job(**request["job"]), guards, channel)
        else:
            _become(Job(**request["job"]), guards, channel)


def _warm(modules: tuple[str, ...]) -> None:
    for name in modules:
        # A failure is met again, and reported, when the program itself imports the module.
        with suppress(Exception):
            import_module(name)
    gc.freeze()


def _fork(job: Job, guards: Guards, channel: Channel) -> None:
    if sys.platform != "win32":
        pid = os.fork()
        if pid == 0:
            try:
                channel.close()
                report = Report(job, guards.authors(job))
                signal.signal(signal.SIGUSR2, lambda _, frame: report.stop(frame))
                _run(job, guards, report)
            finally:
                os._exit(1)
        channel.send(started=pid)
        os.waitpid(pid, 0)
        channel.send(ended=pid)


def _become(job: Job, guards: Guards, channel: Channel) -> NoReturn:
    try:
        channel.send(started=os.getpid())
        report = Report(job, guards.authors(job))
        main_thread = _thread.get_ident()

        def stop_when_asked() -> None:
            channel.receive()
            report.stop(sys._current_frames().get(main_thread))

        _thread.start_new_thread(stop_when_asked, ())
        _run(job, guards, report)
    finally:
        os._exit(1)


def _run(job: Job, guards: Guards, report: Report) -> NoReturn:
    streams.connect(job)
    os.chdir(job.folder)
    guards.enforce(job, report)
    execute(job, report)
    report.finish()
