"""Labels a program by running it on its tests, by PyMETA's rule.

The limits here stop accidents, not attacks: give it only programs that you trust. It needs `os.fork`.
"""

import ast
import contextlib
import importlib
import json
import os
import re
import resource
import signal
import sys
import tempfile
import traceback
import types
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from causeline.taxonomy import Label

Test = Mapping[str, str]

SECONDS = 0.3
_MEMORY_BYTES = 256 << 20
_OUTPUT_BYTES = 1 << 18
_STUDENT_FILE = "<student>"
_IMPORT = re.compile(r"(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)
_PLAIN_MODULES = (
    *("array", "bisect", "cmath", "collections", "copy", "decimal", "fractions", "functools", "heapq"),
    *("itertools", "math", "operator", "queue", "re", "statistics", "string", "sys", "typing"),
)


@dataclass(frozen=True)
class Verdict:
    """`line` is the student's line that fails. `outputs` has what each finished test printed or returned."""

    label: Label
    line: int | None = None
    outputs: tuple[str, ...] = ()


def imports_only_plain_modules(code: str) -> bool:
    """Whether all its imports are standard modules that only compute, so that a mutant can do no harm."""
    return all(
        re.split(r"[. \t]", name.strip())[0] in _PLAIN_MODULES
        for package, names in _IMPORT.findall(code)
        for name in (package or names).split(",")
    )


def label_program(code: str, tests: Sequence[Test], prelude: str = "", seconds: float = SECONDS) -> Verdict:
    """The first error met. All tests share `seconds` of CPU time; one that expects nothing can't fail."""
    try:
        with warnings.catch_warnings(action="ignore"):
            program = compile(code, _STUDENT_FILE, "exec", dont_inherit=True)
    except SyntaxError as error:
        return Verdict(Label.of_exception(type(error).__name__), error.lineno)
    # Loaded before the fork, so that no program spends its time limit on an import.
    for name in _PLAIN_MODULES:
        importlib.import_module(name)
    with tempfile.TemporaryDirectory(prefix="causeline-") as scratch:
        reading, writing = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                os.chdir(scratch)
                _limit_resources(seconds)
                verdict = _run_tests(program, tests, prelude)
                with os.fdopen(writing, "w") as pipe:
                    json.dump([verdict.label, verdict.line, verdict.outputs], pipe)
            finally:
                os._exit(0)
        os.close(writing)
        with os.fdopen(reading) as pipe:
            report = pipe.read()
        _, status = os.waitpid(child, 0)
    if status != 0 or not report:
        return Verdict(Label.LOGIC_ERROR)
    label, line, outputs = json.loads(report)
    return Verdict(Label(label), line, tuple(outputs))


def _limit_resources(seconds: float) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (_OUTPUT_BYTES, _OUTPUT_BYTES))
    with contextlib.suppress(FileNotFoundError):  # Only Linux has this file, or enforces this limit.
        inherited = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (inherited + _MEMORY_BYTES,) * 2)
    # These signals kill outright, so that a bare `except` can't swallow them.
    for number in (signal.SIGPROF, signal.SIGALRM, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, 5 + 10 * seconds)


def _run_tests(program: types.CodeType, tests: Sequence[Test], prelude: str) -> Verdict:
    outputs, label = [], Label.NO_ERROR
    for test in tests:
        try:
            output, passed = _run_test(program, test, prelude)
        except MemoryError:
            return Verdict(Label.LOGIC_ERROR)
        except Exception as error:
            frames = traceback.walk_tb(error.__traceback__)
            lines = [line for frame, line in frames if frame.f_code.co_filename == _STUDENT_FILE]
            return Verdict(Label.of_exception(type(error).__name__), lines[-1] if lines else None)
        outputs.append(output)
        if not passed:
            label = Label.LOGIC_ERROR
    return Verdict(label, None, tuple(outputs))


def _run_test(program: types.CodeType, test: Test, prelude: str) -> tuple[str, bool]:
    Path("stdin").write_text(test.get("stdin", ""), encoding="utf-8")
    sys.stdin = _redirect(0, "stdin", "r")
    sys.stdout = stdout = _redirect(1, "stdout", "w")
    sys.stderr = _redirect(2, os.devnull, "w")
    sys.setrecursionlimit(1000)
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    value = None
    with contextlib.suppress(SystemExit):
        exec(prelude, vars(main))
        exec(program, vars(main))
    with contextlib.suppress(SystemExit):
        exec(test.get("code", ""), vars(main))
        value = eval(test.get("call", "None"), vars(main))
    if not stdout.closed:
        stdout.flush()
    printed = Path("stdout").read_text(encoding="utf-8", errors="replace")
    passed = "stdout" not in test or _trimmed(printed) == _trimmed(test["stdout"])
    if "returns" in test:
        passed = passed and bool(value == ast.literal_eval(test["returns"]))
    return (_shown(value) if "call" in test else printed), passed


def _redirect(descriptor: int, path: str, mode: str) -> Any:
    """Real descriptors, since programs also read through `open(0)` and `sys.stdin.buffer`."""
    opened = os.open(path, os.O_RDONLY if mode == "r" else os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    if opened != descriptor:
        os.dup2(opened, descriptor)
        os.close(opened)
    return os.fdopen(descriptor, mode, encoding="utf-8", closefd=False)


def _shown(value: object) -> str:
    try:
        return repr(value)
    except (ValueError, RecursionError):  # Too big to show, which is no crash of the student's.
        return "..."


def _trimmed(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().split("\n")]
