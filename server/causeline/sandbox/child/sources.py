"""Compiles the student's files from the job's text, which may be unsaved or edited, and not from disk."""

from __future__ import annotations

import ast
import os
import sys
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from .comparisons import Comparisons
from .frames import TEST
from .job import Job
from .library_paths import calls_in, pass_paths
from .recorder import Recorder
from .report import Report

_code_from_disk = SourceFileLoader.get_code


class Sources:
    def __init__(self, job: Job, report: Report) -> None:
        self._job, self._report = job, report
        self._recorder = Recorder(report) if job.watch and job.watch["values"] else None
        self._texts = {job.filename: job.source}
        if job.parts:
            lines = job.source.split("\n")
            self._texts = {name: "\n".join(lines[first - 1 : last]) for name, first, last in job.parts}
        self.comparisons = Comparisons({**self._texts, TEST: job.code or ""}, report.authors)

    def serve_imports(self) -> None:
        """Make every way of importing one of the files load the job's text."""

        def get_code(loader: Any, name: str) -> CodeType | None:
            filename = self._filename(loader.path)
            return self.compiled(filename) if filename else _code_from_disk(loader, name)

        # In a batch, the run before has left its own versions.
        for name, module in list(sys.modules.items()) if self._job.batch else ():
            if (
                name != "__main__"
                and type(module) is ModuleType
                and vars(module).get("__file__") in self._texts
            ):
                del sys.modules[name]
        setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010
        if linecache := sys.modules.get("linecache"):  # from which doctest and pytest take lines
            for name, text in self._texts.items():
                linecache.cache[name] = len(text), None, [f"{line}\n" for line in text.split("\n")], name

    def compiled(self, filename: str) -> CodeType:
        """Return the code of one of the student's files, or of the test's own statements."""
        source = self._job.code or "" if filename == TEST else self._texts[filename]
        has_tests = filename == TEST or bool(self._job.suite)
        recorder = self._recorder if filename != TEST else None
        has_asserts = has_tests and not self._job.watch and "assert " in source.replace("assert(", "assert ")
        if not (recorder or has_asserts or self._job.may_load_compiled_code):
            return compiled(source, filename, "exec")
        # Rewriting takes twice as long while the watcher hears of every call.
        tracer = sys.gettrace()
        sys.settrace(None)
        try:
            tree = ast.parse(source, filename)
            calls = calls_in(tree) if self._job.may_load_compiled_code else []
            if recorder:
                tree = recorder.probed(tree, self._report.authors.offsets[filename], source)
            elif has_asserts:
                tree = self.comparisons.noting_operands(tree, filename)
            pass_paths(calls)
        finally:
            sys.settrace(tracer)
        return compile(tree, filename, "exec", dont_inherit=True)

    def _filename(self, path: str) -> str | None:
        folder, name = os.path.split(path)
        alike = (each for each in self._texts if os.path.basename(each) == name)
        return next((each for each in alike if os.path.dirname(each) == os.path.realpath(folder)), None)


def module_name(path: str, package: str) -> str:
    """Return the dotted name by which a file of that package, or of none, is imported."""
    stem = os.path.splitext(os.path.basename(path))[0]
    return package if stem == "__init__" and package else ".".join(filter(None, (package, stem)))


@lru_cache(maxsize=4)
def compiled(source: str, filename: str, mode: str) -> CodeType:
    """Compile with a cache: the next job mostly has the same text, and compiling outlasts running."""
    code: CodeType = compile(source, filename, mode, dont_inherit=True)
    return code
