"""Executes one job in a fresh `__main__`: the prelude, the program, then the test."""

from __future__ import annotations

import atexit
import builtins
import gc
import io
import sys
from ast import literal_eval
from contextlib import suppress
from functools import lru_cache
from types import CodeType
from typing import Any

from .clock import has_other_threads
from .frames import PRELUDE, TEST
from .job import Job
from .recorder import Recorder
from .report import Report, SentError, bounded_repr
from .watch import Watcher, measure_coverage


def execute(job: Job, report: Report) -> None:
    """Run the job, and record what happens in `report.facts`, which are sent even if it is stopped."""
    namespace = _fresh_main(job)
    if job.watch and job.watch["coverage"]:
        measure_coverage(job, job.watch["steps"], report)
    elif job.watch:
        Watcher(job, job.watch, report).install()
    for phase, source, filename, mode in (
        ("prelude", job.prelude, PRELUDE, "exec"),
        ("program", job.source, job.filename, "exec"),
        ("test", job.call and job.call.strip(), TEST, "eval"),
        ("test", job.code, TEST, "exec"),
    ):
        if not source:
            continue
        report.phase = phase
        try:
            if phase == "program" and job.watch and job.watch["values"]:
                code = _probed(source, filename, report)
            else:
                code = _compiled(source, filename, mode)
            value = eval(code, namespace)
            if mode == "eval":
                _record_result(value, job, report)
        except SystemExit:
            pass
        except SentError:
            raise
        except BaseException as error:
            report.crash(error)
    _wait_for_end(namespace)
    namespace = value = {}
    free_main()


def free_main() -> None:
    """Free the program's objects, so that their __del__ methods run as at a real exit."""
    sys.modules.pop("__main__", None)
    gc.collect()


@lru_cache(maxsize=4)
def _compiled(source: str, filename: str, mode: str) -> CodeType:
    """Compile with a cache: the next job mostly has the same text, and compiling outlasts running."""
    code: CodeType = compile(source, filename, mode, dont_inherit=True)
    return code


def _probed(source: str, filename: str, report: Report) -> CodeType:
    # Rewriting takes twice as long while the watcher hears of every call.
    tracer = sys.gettrace()
    sys.settrace(None)
    code = compile(Recorder(report).probed(source, filename), filename, "exec", dont_inherit=True)
    sys.settrace(tracer)
    return code


def _fresh_main(job: Job) -> dict[str, Any]:
    main = type(sys)("__main__")
    vars(main).update(__file__=job.filename, __builtins__=builtins, __annotations__={}, __cached__=None)
    sys.modules["__main__"] = main
    sys.argv = [job.filename, *job.arguments]
    sys.path.insert(0, job.folder)
    atexit._clear()
    # The runner's own frames must not use up the program's recursion depth.
    depth, frame = 0, sys._getframe()
    while frame.f_back is not None:
        depth, frame = depth + 1, frame.f_back
    sys.setrecursionlimit(1000 + depth + 1)
    return vars(main)


def _record_result(value: object, job: Job, report: Report) -> None:
    report.facts["returned"] = bounded_repr(value)
    if job.returns is not None:
        try:
            matches = _matches(value, literal_eval(job.returns.strip()), job.tolerance)
        except Exception:
            matches = False  # an array's ==, for one, has no truth value
        report.facts["returned_matches"] = matches


def _matches(value: Any, expected: Any, tolerance: float) -> bool:
    if not tolerance:
        return bool(value == expected)
    if isinstance(expected, (list, tuple)) and isinstance(value, type(expected)):
        pairs = zip(value, expected)
        return len(value) == len(expected) and all(_matches(*pair, tolerance) for pair in pairs)
    if isinstance(expected, dict) and isinstance(value, dict):
        has_keys = value.keys() == expected.keys()
        return has_keys and all(_matches(value[key], expected[key], tolerance) for key in expected)
    if value == expected:
        return True
    is_inexact = isinstance(value, (float, complex)) or isinstance(expected, (float, complex))
    if not is_inexact or isinstance(value, bool) or isinstance(expected, bool):
        return False
    # The subtraction rounds too: 0.31 - 0.3 is a little over 0.01.
    return bool(abs(value - expected) <= tolerance + 4 * sys.float_info.epsilon * abs(expected))


def _wait_for_end(namespace: dict[str, Any]) -> None:
    if has_other_threads():
        threading = sys.modules["threading"]
        with suppress(Exception):
            threading._shutdown()
            for thread in threading.enumerate():  # `_shutdown` waits only in the first run of a batch
                if not thread.daemon and thread is not threading.current_thread():
                    thread.join()
    with suppress(Exception, SystemExit):
        atexit._run_exitfuncs()
    for value in list(namespace.values()):
        if issubclass(type(value), io.IOBase):
            with suppress(Exception):
                value.flush()
