"""Runs tests with the student's own pytest, without the plugins that are installed beside it."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from ..job import Job
from .results import Results

_LEFT_OUT = """cacheprovider debugging doctest faulthandler junitxml pastebin stepwise terminal
    terminalprogress threadexception unraisableexception"""


def run(job: Job, results: Results) -> None:
    pytest = import_module("pytest")
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    root = next(
        (each for each in job.projects if results.path.startswith(each)), os.path.dirname(results.path)
    )
    folder = tempfile.mkdtemp()
    no_settings = os.path.join(folder, "pytest.ini")  # not the null device, which Windows has in no folder
    open(no_settings, "w").close()
    arguments = [
        *(results.path, "-c", no_settings, f"--rootdir={root}", f"--confcutdir={root}"),
        *("--assert=plain", "--capture=no", f"--basetemp={os.path.join(folder, 'pytest')}"),
        *(f"-pno:{name}" for name in _LEFT_OUT.split()),
    ]
    # A test file may start pytest itself. In a batch, the run before has already put the real one aside.
    main = vars(pytest).setdefault("__causeline_main__", pytest.main)
    setattr(pytest, "main", lambda *_, **__: 0)  # noqa: B010
    main(arguments, [_plugin(pytest, results)])


def _plugin(pytest: Any, results: Results) -> object:
    names: dict[int, str] = {}
    # Setting up is most of pytest's work, and is slower while the watcher hears of every call.
    tracer = sys.gettrace()
    sys.settrace(None)

    def fail_whole_file(error: BaseException) -> None:
        is_wrapped = type(error).__name__ in ("CollectError", "ConftestImportFailure")
        results.fail(error.__cause__ or error if is_wrapped else error)

    class Plugin:
        @pytest.hookimpl(hookwrapper=True)  # type: ignore[untyped-decorator]
        def pytest_load_initial_conftests(self) -> Iterator[None]:
            outcome: Any = yield
            if outcome.excinfo:
                fail_whole_file(outcome.excinfo[1])

        def pytest_collect_file(self) -> None:
            sys.settrace(tracer)

        def pytest_sessionfinish(self) -> None:
            sys.settrace(None)

        def pytest_configure(self, config: Any) -> None:
            config.option.tbstyle, config.option.verbose = "native", 0

        def pytest_exception_interact(self, call: Any) -> None:
            if call.when == "collect":
                fail_whole_file(call.excinfo.value)

        @pytest.hookimpl(trylast=True)  # type: ignore[untyped-decorator]
        def pytest_collection_modifyitems(self, items: list[Any]) -> None:
            for item in items:
                owner = getattr(item, "cls", None)
                name = f"{owner.__name__}.{item.name}" if owner else item.name
                if unique := results.collect(name, getattr(item, "function", None)):
                    names[id(item)] = unique
            items[:] = [item for item in items if id(item) in names]

        @pytest.hookimpl(hookwrapper=True)  # type: ignore[untyped-decorator]
        def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
            results.start(names[id(item)])
            yield
            results.end()

        @pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[untyped-decorator]
        def pytest_runtest_makereport(self, call: Any) -> Iterator[None]:
            outcome: Any = yield
            report, error = outcome.get_result(), call.excinfo and call.excinfo.value
            if report.skipped:
                results.leave_out("skipped")
            elif type(error).__name__ == "FixtureLookupError":  # It may be a plugin's.
                results.leave_out("not-run")
            elif report.failed and error:
                results.fail(error)
            elif report.failed:
                results.fail_check({"said": str(report.longrepr)[:200]})

    return Plugin()
