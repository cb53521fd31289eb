"""Executes one job in a fresh `__main__`: the prelude, the program, then the test."""

from __future__ import annotations

import atexit
import builtins
import gc
import io
import sys
from ast import literal_eval
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from importlib import import_module
from typing import Any

from .console import Console
from .frames import PRELUDE, TEST, traceback_steps
from .job import Job
from .report import Report, SentError, bounded_repr, message_of
from .sources import Sources, compiled, module_name
from .stepping import Stepper
from .suites import run_suite
from .waiting import has_other_threads, wait_for_threads
from .watch import Watcher, measure_coverage


def execute(job: Job, report: Report) -> None:
    """Run the job, and record what happens in `report.facts`, which are sent even if it is stopped."""
    report.watch = job.watch
    sources, watcher = Sources(job, report), None
    own_name = module_name(job.filename, job.package)
    # Python loads a package from the outside in, which matters where its modules import each other.
    is_loaded_by_package = bool(job.package) and (job.imported or own_name == job.package)
    if job.parts or job.code or job.suite or is_loaded_by_package:
        sources.serve_imports()
    namespace = _fresh_main(job)
    if job.watch and job.watch["coverage"]:
        measure_coverage(job, job.watch["steps"], report)
    elif job.watch:
        watcher = Watcher(job.watch, report)
        watcher.install()
    if job.recording:
        _record(job.recording, report)
    if job.prelude:
        with _phase("prelude", report):
            exec(compiled(job.prelude, PRELUDE, "exec"), namespace)
    if job.suite or is_loaded_by_package:
        # The program then has a namespace of its own, in which the prelude's names are to be found too.
        vars(builtins).update({name: value for name, value in namespace.items() if name[:2] != "__"})
        with _phase("program", report), _preparing(job):
            if job.suite:
                run_suite(job, report, sources, watcher)
            else:
                namespace = vars(import_module(own_name))
    elif job.source:
        with _phase("program", report), _preparing(job):
            exec(sources.compiled(job.filename), namespace)
    if job.call and job.call.strip():
        with _phase("test", report):
            _record_result(eval(compiled(job.call.strip(), TEST, "eval"), namespace), job, report)
    if job.code:
        with _phase("test", report), _judging(job, report, sources):
            exec(sources.compiled(TEST), namespace)
    _wait_for_end(namespace)
    namespace = {}
    free_main()


@contextmanager
def _phase(name: str, report: Report) -> Iterator[None]:
    report.phase = name
    try:
        yield
    except SystemExit as stop:
        report.facts["has_exited"] = True
        if stop.code is not None and not isinstance(stop.code, int):
            with suppress(Exception):
                print(message_of(stop), file=sys.stderr)
    except SentError:
        raise
    except BaseException as error:
        report.crash(error)


def _record(recording: dict[str, Any], report: Report) -> None:
    console = Console(report, recording["screen"])
    console.install()
    if recording["windows"] is not None:
        Stepper(recording["windows"], console, report).install()


@contextmanager
def _preparing(job: Job) -> Iterator[None]:
    """Where only a call is to be tried, hide what the program prints, and let it stop for lack of input."""
    if not job.only_call:
        yield
        return
    with redirect_stdout(io.StringIO()), suppress(EOFError):
        yield


@contextmanager
def _judging(job: Job, report: Report, sources: Sources) -> Iterator[None]:
    """End the job as a failed test if a comparison in the test's code fails, or that exits with a failure."""
    errors = _errors_of_unittest() if "unittest" in (job.code or "") else []
    try:
        yield
    except SystemExit as stop:
        author, _ = report.authors.innermost(traceback_steps(stop.__traceback__))
        if not stop.code or author == "program":
            raise
        if not errors:
            report.fail_check(
                {"has_exited": True, "message": "" if isinstance(stop.code, int) else message_of(stop)}
            )
        _fail(errors[0], job, report, sources)
    except AssertionError as error:
        _fail(error, job, report, sources)


def _fail(error: BaseException, job: Job, report: Report, sources: Sources) -> None:
    check = sources.comparisons.failed(error, in_detail=not job.watch)
    report.fail_check(check) if check else report.crash(error)


def _errors_of_unittest() -> list[BaseException]:
    """Return the list that will hold the errors of unittest's tests, which its runner would only print."""
    import unittest

    errors: list[BaseException] = []

    def note(result: object, information: Any, test: object) -> str:
        errors.append(information[1])
        return ""

    setattr(unittest.TestResult, "_exc_info_to_string", note)  # noqa: B010
    return errors


def free_main() -> None:
    """Free the program's objects, so that their __del__ methods run as at a real exit."""
    sys.modules.pop("__main__", None)
    gc.collect()


def _fresh_main(job: Job) -> dict[str, Any]:
    name = module_name(job.filename, job.package) if job.imported else "__main__"
    main = type(sys)(name)
    vars(main).update(__file__=job.filename, __builtins__=builtins, __annotations__={}, __cached__=None)
    vars(main).update({"__package__": job.package} if job.package else {})
    sys.modules["__main__"] = main
    if job.imported and not job.package and not _is_pythons_own(name):
        sys.modules[name] = main
    sys.argv = [job.filename, *job.arguments]
    sys.path[:0] = job.import_paths
    atexit._clear()
    # The runner's own frames must not use up the program's recursion depth.
    depth, frame = 0, sys._getframe()
    while frame.f_back is not None:
        depth, frame = depth + 1, frame.f_back
    sys.setrecursionlimit(1000 + depth + 1)
    return vars(main)


def _is_pythons_own(name: str) -> bool:
    return name in sys.modules and hasattr(sys.modules[name].__spec__, "name")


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
        with suppress(Exception):
            wait_for_threads()
    with suppress(Exception, SystemExit):
        atexit._run_exitfuncs()
    for value in list(namespace.values()):
        if issubclass(type(value), io.IOBase):
            with suppress(Exception):
                value.flush()
