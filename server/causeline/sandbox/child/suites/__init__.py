"""Runs a file's tests with unittest, pytest or doctest, and gives each its own result."""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ..job import Job
from ..report import Report
from ..sources import Sources
from ..watch import Watcher

RUNNERS = ("doctest", "pytest", "unittest")


def load_runner(name: str) -> Any:
    """Import our side of a runner. That is too slow for every job, and must come before the guards."""
    import_module(".with_unittest", __name__)
    return import_module(f".with_{name}", __name__)


def run_suite(job: Job, report: Report, sources: Sources, watcher: Watcher | None) -> None:
    from .results import Results

    assert job.suite
    # Many a test file starts its runner as soon as it is imported.
    setattr(import_module("unittest"), "main", lambda *_, **__: None)  # noqa: B010
    name = job.suite["runner"]
    is_missing = name == "pytest" and "pytest" not in sys.modules and not find_spec("pytest")
    results = Results(job, report, sources, watcher)
    load_runner("unittest" if is_missing else name).run(job, results)
    results.finish()
