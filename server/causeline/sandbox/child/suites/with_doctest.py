"""Runs the examples in a file's docstrings. Each docstring is one test."""

from __future__ import annotations

import doctest
import re
from typing import Any

from ..job import Job
from ..report import shortened
from .results import Results


def run(job: Job, results: Results) -> None:
    given: dict[str, Any] = {}

    def testmod(*_: Any, **options: Any) -> doctest.TestResults:
        given.update(options)
        return doctest.TestResults(0, 0)

    setattr(doctest, "testmod", testmod)  # noqa: B010
    module = results.load()
    flags = doctest.FAIL_FAST
    for name in re.findall(r"\bdoctest\.([A-Z_]+)", job.source):
        flags |= doctest.OPTIONFLAGS_BY_NAME.get(name, 0)
    try:
        tests = doctest.DocTestFinder().find(
            module, globs=given.get("globs"), extraglobs=given.get("extraglobs")
        )
    except ValueError:  # An example is laid out wrongly, so it can't be told what any should give.
        return
    chosen = []
    for test in sorted((each for each in tests if each.examples), key=lambda each: each.lineno or 0):
        name = test.name.removeprefix(f"{module.__name__}.")
        if unique := results.collect(name, _line(test, test.examples[0])):
            chosen.append((unique, test))
    for name, test in chosen:
        results.start(name)
        _Runner(results, flags).run(test, out=len)
        results.end()


def _line(test: Any, example: Any) -> int | None:
    return None if test.lineno is None else test.lineno + example.lineno + 1


class _Runner(doctest.DocTestRunner):
    def __init__(self, results: Results, flags: int) -> None:
        super().__init__(verbose=False, optionflags=flags)
        self._results = results

    def report_start(self, out: Any, test: Any, example: Any) -> None:
        # After each example, doctest's debugger would switch off all tracing, the watcher's too.
        setattr(vars(self)["debugger"], "set_continue", lambda: None)  # noqa: B010

    def report_failure(self, out: Any, test: Any, example: Any, got: str) -> None:
        expected = example.exc_msg or example.want
        if example.exc_msg and got.startswith("Traceback"):
            got = got.strip().rpartition("\n")[2]
        check = {
            "line": self._results.line_of(_line(test, example)),
            "code": shortened(" ⏎ ".join(example.source.strip().split("\n"))),
            "expected": shortened(expected.removesuffix("\n").replace("<BLANKLINE>", "")),
            "got": shortened(got.removesuffix("\n")),
            "is_output": True,
        }
        self._results.fail_check(check)

    def report_unexpected_exception(self, out: Any, test: Any, example: Any, exc_info: Any) -> None:
        # An example can't say what is typed, so one that needs input was not written to be run.
        if isinstance(exc_info[1], EOFError):
            self._results.leave_out("not-run")
        else:
            self._results.fail(exc_info[1])
