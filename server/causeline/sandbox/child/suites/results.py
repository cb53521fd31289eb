"""Keeps the results of a file's tests where the report finds them, even if the job is stopped."""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from inspect import unwrap
from types import ModuleType
from typing import Any

from ..frames import traceback_steps
from ..job import Job
from ..report import Report
from ..sources import Sources, module_name
from ..watch import Watcher

_MOST_TESTS = 1000


class Results:
    """Unless the suite `keeps_going`, the first failure ends the job as if it were the program's own."""

    def __init__(self, job: Job, report: Report, sources: Sources, watcher: Watcher | None) -> None:
        assert job.suite
        self.path: str = job.suite["path"]
        self.is_cut_short = False
        self._job, self._suite, self._report, self._sources = job, job.suite, report, sources
        self._watcher = watcher if job.suite["keeps_going"] else None
        self._lines: dict[str, int] = {}
        self._done: list[dict[str, Any]] = []
        self._facts: dict[str, Any] = {"lines": self._lines, "done": self._done}
        self._current: dict[str, Any] = {}
        self._lines_of_import: list[int] | None = None
        # These ran before the program was changed, so a change that keeps one from running is no fix.
        self._must_pass = () if job.suite["keeps_going"] else job.suite["only"] or ()
        report.facts["suite"] = self._facts
        self._printed = _kept_output() if "stdout.getvalue" in job.source else bytearray()

    def load(self) -> ModuleType:
        """Import the file. If it is the program itself, what it defined before it read input is tested."""
        folder, package = os.path.dirname(self.path), self._suite["package"]
        name = module_name(self.path, package)
        for _ in package.split(".") if package else ():
            folder = os.path.dirname(folder)
        if folder not in sys.path:
            sys.path.insert(0, folder)
        if package:
            import_module(package)
            if name in sys.modules:
                return sys.modules[name]
        name = "__main__" if self._suite["is_main"] else name
        spec = spec_from_file_location(name, self.path, loader=SourceFileLoader(name, self.path))
        assert spec and spec.loader
        module = module_from_spec(spec)
        if name == "__main__" or name not in sys.modules:
            sys.modules[name] = module
        try:
            spec.loader.exec_module(module)
        except (Exception, SystemExit) as error:
            has_run_its_tests = name == "__main__" and isinstance(error, (AssertionError, SystemExit))
            if not self._suite["is_in_program"] and not has_run_its_tests:
                raise
            self.is_cut_short = True
        return module

    def collect(self, name: str, place: Any) -> str | None:
        """Note a test, by its function or its line. Return its unique name if it is to be run."""
        if len(self._lines) >= _MOST_TESTS or re.split(r"[.\[]", name)[0] in self._suite["not_tests"]:
            return None
        name = name[:300].encode(errors="backslashreplace").decode()
        while name in self._lines:
            name += "′"
        self._lines[name] = self.line_of(place)
        return name if self._suite["only"] is None or name in self._suite["only"] else None

    def line_of(self, place: Any) -> int:
        """Return the project's line for a function, or for a line of the file. It is 0 if there is none."""
        offsets = self._report.authors.offsets
        if isinstance(place, int):
            return place + offsets[self.path] if self.path in offsets else 0
        code = getattr(unwrap(place), "__code__", None) if place else None
        return code.co_firstlineno + offsets[code.co_filename] if code and code.co_filename in offsets else 0

    def start(self, name: str) -> None:
        self._report.phase = "test"
        if self._watcher and self._lines_of_import is None:
            self._lines_of_import = self._facts["lines_of_import"] = self._watcher.take()["lines"]
        self._current = {"name": name, "verdict": "passed", "output": [_output_size()] * 2}
        self._printed.clear()
        self._facts.update(running=name, seconds_before=sum(os.times()[:2]))

    def fail(self, error: BaseException) -> None:
        self._report.stop_if_sent()
        if self.is_cut_short and isinstance(error, NameError):
            self.leave_out("not-run")
        elif self._current.get("verdict") != "failed":
            check = self._sources.comparisons.failed(error, in_detail=not self._job.watch)
            self.fail_check(check) if check else self._crash(error)

    def fail_check(self, check: dict[str, Any]) -> None:
        if not self._suite["keeps_going"]:
            self._report.fail_check(check)
        if self._current.get("verdict") != "failed":
            self._current.update(verdict="failed", failed_check=check)

    def leave_out(self, verdict: str) -> None:
        if self._must_pass:
            self.fail_check({})
        if self._current.get("verdict") == "passed":
            self._current["verdict"] = verdict

    def end(self) -> None:
        self._current["output"][1] = _output_size()
        self._done.append({**self._current, **({"seen": self._watcher.take()} if self._watcher else {})})
        self._facts["running"], self._current = None, {}

    def finish(self) -> None:
        self._report.stop_if_sent()
        if len(self._done) < len(self._must_pass):
            self.fail_check({})

    def _crash(self, error: BaseException) -> None:
        steps = traceback_steps(error.__traceback__)
        if not self._suite["keeps_going"] or not self._current or not self._report.is_plain_crash(error):
            self._report.crash(error)
        frames = self._report.authors.program_frames(steps)
        self._current.update(verdict="failed", crash=self._report.crash_facts(error, steps), frames=frames)


def _kept_output() -> bytearray:
    """Give `sys.stdout` the `getvalue` that it has under `unittest --buffer`, on which TMC's tests rely."""
    stream, kept = sys.stdout, bytearray()
    write = stream.buffer.write

    def keeping_write(data: bytes) -> int:
        kept.extend(data)
        return write(data)

    def getvalue() -> str:
        stream.flush()
        return kept.decode(errors="replace")

    setattr(stream.buffer, "write", keeping_write)  # noqa: B010
    setattr(stream, "getvalue", getvalue)  # noqa: B010
    return kept


def _output_size() -> int:
    with suppress(OSError, ValueError, AttributeError):
        sys.stdout.flush()
        return os.lseek(1, 0, os.SEEK_CUR)
    return 0
