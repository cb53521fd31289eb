"""The timers of `after` and `ontimer`, on a clock that never waits."""

from __future__ import annotations

import time
from typing import Callable

from .tcl import TclError


class Timers:
    def __init__(self) -> None:
        self._now = 0.0
        self._made = 0
        self._waiting: dict[str, tuple[float, str, Callable[[], None]]] = {}

    def add(self, seconds: float, command: str, run: Callable[[], None]) -> str:
        self._made += 1
        self._waiting[f"after#{self._made}"] = self._now + seconds, command, run
        return f"after#{self._made}"

    def cancel(self, name: str) -> None:
        self._waiting.pop(name, None)

    def command_of(self, name: str) -> str:
        if name not in self._waiting:
            raise TclError(f'event "{name}" doesn\'t exist')
        return self._waiting[name][1]

    def sleep(self, seconds: float) -> None:
        self._now += seconds
        time.sleep(seconds)

    def take_next(self, within: float) -> Callable[[], None] | None:
        """Move on to the next timer, if it is due within so many seconds, and return what runs it."""
        name = min(self._waiting, key=lambda each: self._waiting[each][0], default=None)
        if name is None or self._waiting[name][0] > self._now + within:
            return None
        due, _, run = self._waiting.pop(name)
        self.sleep(max(due - self._now, 0))
        return run
