"""Sleeping takes no time, but every clock moves on as if it had."""

from __future__ import annotations

import gc
import operator
import sys
import time
from typing import Any, Callable

from .imports import Adapter

_real_sleep = time.sleep


class Clock:
    def __init__(self) -> None:
        self.skipped = 0.0

    def install(self) -> None:
        functions = vars(time)
        functions["sleep"] = self.sleep
        for name in ("time", "monotonic", "perf_counter"):
            functions[name] = _Reading(self, functions[name], float).read
            functions[f"{name}_ns"] = _Reading(self, functions[f"{name}_ns"], _nanoseconds).read
        for name in ("localtime", "gmtime", "ctime"):
            functions[name] = _Defaulting(functions[name], 0, time.time).call
        functions["asctime"] = _Defaulting(time.asctime, 0, time.localtime).call
        functions["strftime"] = _Defaulting(time.strftime, 1, time.localtime).call

    def start_afresh(self) -> None:
        self.skipped = 0.0

    def adapters(self) -> dict[str, Adapter]:
        return {"datetime": adapt_datetime, "asyncio.base_events": self._adapt_asyncio}

    def sleep(self, seconds: float, /) -> None:
        if not isinstance(seconds, float):
            try:
                seconds = operator.index(seconds)
            except TypeError:
                return _real_sleep(seconds)  # fails, in Python's own words
        if not 0 <= seconds < 1e9:
            return _real_sleep(seconds)
        waking = self.skipped + seconds
        if has_other_threads():
            _real_sleep(min(seconds / 50, 0.2))  # so that threads still wake in their proper order
        self.skipped = max(self.skipped, waking)
        return None

    def _adapt_asyncio(self, base_events: Any) -> None:
        run_once = base_events.BaseEventLoop._run_once

        def skip_to_next_timer(loop: Any) -> None:
            if not (loop._ready or loop._stopping or has_other_threads()):
                timers = [timer.when() for timer in loop._scheduled if not timer.cancelled()]
                self.skipped += max(0.0, min(timers, default=0.0) - loop.time())
            run_once(loop)

        base_events.BaseEventLoop._run_once = skip_to_next_timer


# The replacements are bound methods because libraries store these functions in classes,
# where a plain function would be given a `self`.
class _Reading:
    def __init__(self, clock: Clock, real: Callable[[], float], in_units: Callable[[float], float]) -> None:
        self._clock, self._real, self._in_units = clock, real, in_units

    def read(self) -> float:
        return self._real() + self._in_units(self._clock.skipped)


class _Defaulting:
    """A function whose last argument, when left out, means now."""

    def __init__(self, real: Callable[..., object], others: int, now: Callable[[], object]) -> None:
        self._real, self._others, self._now = real, others, now

    def call(self, *arguments: object) -> object:
        return self._real(*arguments, *([self._now()] if len(arguments) == self._others else []))


def _nanoseconds(seconds: float) -> int:
    return round(seconds * 1e9)


def has_other_threads() -> bool:
    return len(getattr(sys.modules.get("threading"), "_active", ())) > 1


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
