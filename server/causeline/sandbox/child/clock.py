"""Sleeping takes no time, but every clock moves on as if it had."""

from __future__ import annotations

import gc
import operator
import sys
import time
from typing import Any, Callable

from .imports import Adapter
from .waiting import Waiting

_real_sleep = time.sleep


class Clock:
    def __init__(self) -> None:
        self.waiting = Waiting()

    def install(self) -> None:
        functions = vars(time)
        functions["sleep"] = self.sleep
        for name in ("time", "monotonic", "perf_counter"):
            functions[name] = _Reading(self.waiting, functions[name], float).read
            functions[f"{name}_ns"] = _Reading(self.waiting, functions[f"{name}_ns"], _nanoseconds).read
        for name in ("localtime", "gmtime", "ctime"):
            functions[name] = _Defaulting(functions[name], 0, time.time).call
        functions["asctime"] = _Defaulting(time.asctime, 0, time.localtime).call
        functions["strftime"] = _Defaulting(time.strftime, 1, time.localtime).call
        self.waiting.install()

    def adapters(self) -> dict[str, Adapter]:
        return {"datetime": adapt_datetime, **self.waiting.adapters()}

    def sleep(self, seconds: float, /) -> None:
        if not isinstance(seconds, float):
            try:
                seconds = operator.index(seconds)
            except TypeError:
                return _real_sleep(seconds)  # fails, in Python's own words
        if not 0 <= seconds < 1e9:
            return _real_sleep(seconds)
        return self.waiting.sleep(seconds)


# The replacements are bound methods because libraries store these functions in classes,
# where a plain function would be given a `self`.
class _Reading:
    def __init__(
        self, waiting: Waiting, real: Callable[[], float], in_units: Callable[[float], float]
    ) -> None:
        self._waiting, self._real, self._in_units = waiting, real, in_units

    def read(self) -> float:
        return self._real() + self._in_units(self._waiting.skipped)


class _Defaulting:
    """A function whose last argument, when left out, means now."""

    def __init__(self, real: Callable[..., object], others: int, now: Callable[[], object]) -> None:
        self._real, self._others, self._now = real, others, now

    def call(self, *arguments: object) -> object:
        return self._real(*arguments, *([self._now()] if len(arguments) == self._others else []))


def _nanoseconds(seconds: float) -> int:
    return round(seconds * 1e9)


def adapt_datetime(module: Any) -> None:
    methods = gc.get_referents(vars(module.datetime))[0]
    if isinstance(methods["now"], classmethod):
        return

    def now(cls: Any, tz: Any = None) -> Any:
        return cls.fromtimestamp(time.time(), tz)

    def utcnow(cls: Any) -> Any:
        return cls.now(module.timezone.utc).replace(tzinfo=None)

    # A subclass would show in reprs and confuse compiled libraries, so the type's own dictionary is changed.
    methods.update(now=classmethod(now), utcnow=classmethod(utcnow))
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
