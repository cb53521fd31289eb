"""Runs tests with unittest, which also takes pytest's plain `test_` functions and classes."""

from __future__ import annotations

import inspect
import sys
import unittest
from collections.abc import Iterator
from importlib.util import find_spec
from types import ModuleType
from typing import Any, NoReturn

from ..job import Job
from .results import Results

_NEEDS_PYTEST = "needs pytest"


def run(job: Job, results: Results) -> None:
    if "pytest" not in sys.modules and not find_spec("pytest"):
        sys.modules["pytest"] = _MissingPytest("pytest")
    elif "pytest" in sys.modules:
        setattr(sys.modules["pytest"], "main", lambda *_, **__: 0)  # noqa: B010
    module = results.load()
    chosen = {}
    for name, function, test in (*_test_cases(module), *_plain_tests(module)):
        if unique := results.collect(name, function):
            chosen[id(test)] = unique, test
    names = {key: name for key, (name, _) in chosen.items()}
    unittest.TestSuite(test for _, test in chosen.values()).run(_Listener(results, names))


def _test_cases(module: ModuleType) -> list[tuple[str, Any, Any]]:
    found = []
    for test in _flattened(unittest.TestLoader().loadTestsFromModule(module)):
        method = test._testMethodName
        found.append((f"{type(test).__name__}.{method}", getattr(type(test), method, None), test))
    return found


def _flattened(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from _flattened(test) if isinstance(test, unittest.TestSuite) else [test]


def _plain_tests(module: ModuleType) -> Iterator[tuple[str, Any, Any]]:
    for name, value in list(vars(module).items()):
        if getattr(value, "__module__", None) != module.__name__:
            continue
        if name.startswith("test") and inspect.isfunction(value):
            yield name, value, unittest.FunctionTestCase(_runnable(value))
        elif name.startswith("Test") and inspect.isclass(value) and not issubclass(value, unittest.TestCase):
            for method, function in vars(value).items():
                if method.startswith("test") and inspect.isfunction(function):
                    yield f"{name}.{method}", function, unittest.FunctionTestCase(_runnable(function, value))


def _runnable(function: Any, owner: Any = None) -> Any:
    def test() -> None:
        instance = [owner()] if owner else []
        is_patched = hasattr(function, "patchings")
        parameters = inspect.signature(function).parameters.values()
        if sum(each.default is each.empty for each in parameters) > len(instance) and not is_patched:
            raise unittest.SkipTest(_NEEDS_PYTEST)
        if hasattr(owner, "setup_method"):
            owner.setup_method(*[*instance, function][: owner.setup_method.__code__.co_argcount])
        function(*instance)

    return test


class _Listener(unittest.TestResult):
    def __init__(self, results: Results, names: dict[int, str]) -> None:
        super().__init__()
        self._results, self._names = results, names

    def startTest(self, test: Any) -> None:  # noqa: N802
        self._results.start(self._names[id(test)])

    def stopTest(self, test: Any) -> None:  # noqa: N802
        self._results.end()

    def addError(self, test: Any, err: Any) -> None:  # noqa: N802
        if type(err[1]).__name__ == "Skipped":  # by `pytest.skip()`
            self._results.leave_out("skipped")
        else:
            self._results.fail(err[1])

    addFailure = addError  # noqa: N815

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:  # noqa: N802
        if err:
            self._results.fail(err[1])

    def addSkip(self, test: Any, reason: str) -> None:  # noqa: N802
        self._results.leave_out("not-run" if reason == _NEEDS_PYTEST else "skipped")

    def addExpectedFailure(self, test: Any, err: Any) -> None:  # noqa: N802
        self._results.leave_out("skipped")


class _MissingPytest(ModuleType):
    """Stands for pytest and all its parts where it isn't installed, so that the other tests still run."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _MissingPytest(name)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if self.__name__ in ("approx", "raises", "warns", "skip", "fail", "xfail"):
            is_in_a_test = sys._getframe(1).f_code.co_name.startswith("test")
            if is_in_a_test:
                self._refuse()
        if len(arguments) != 1 or not (inspect.isfunction(arguments[0]) or inspect.isclass(arguments[0])):
            return self
        changes_the_test = self.__name__ in ("skip", "skipif", "xfail", "usefixtures")
        return unittest.skip(_NEEDS_PYTEST)(arguments[0]) if changes_the_test else arguments[0]

    def _refuse(self) -> NoReturn:
        raise unittest.SkipTest(_NEEDS_PYTEST)
