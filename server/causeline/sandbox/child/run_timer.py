"""Limits the CPU time of one run in a batch, whose process the watchdog sees only as a whole."""

from __future__ import annotations

import _thread
import math
import signal
import sys
import time
from contextlib import suppress
from types import FrameType
from typing import Callable

from .waiting import start_own_thread

_sleep = time.sleep  # taken before the clock replaces it
_TICK = 0.01


class RunTimer:
    """Calls `when_late` in the main thread, again and again until it is set anew."""

    def __init__(self, when_late: Callable[[FrameType], None]) -> None:
        self._when_late = when_late
        self._deadline = math.inf
        self._is_watched = False
        # Released for the watching thread, which must cost nothing while the process waits for a job.
        self._is_set = _thread.allocate_lock()

    def set(self, seconds: float) -> None:
        """Allow so many seconds from now, or any number if they are 0."""
        if sys.platform == "win32":  # which has no timer for CPU time
            # Its CPU clock moves in steps of 16 ms.
            self._deadline = time.process_time() + seconds + 0.016 if seconds else math.inf
            if not self._is_watched:
                signal.signal(signal.SIGBREAK, self._ring)
                start_own_thread(self._watch, (signal.SIGBREAK,))
            with suppress(RuntimeError):
                self._is_set.release()
        else:
            if not self._is_watched:
                signal.signal(signal.SIGVTALRM, self._ring)
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)
        self._is_watched = True

    def _watch(self, number: int) -> None:
        while self._is_set.acquire():
            while self._deadline < math.inf:
                _sleep(_TICK)
                if time.process_time() > self._deadline:
                    signal.raise_signal(number)

    def _ring(self, number: int, frame: FrameType | None) -> None:
        if sys.platform == "win32":
            if time.process_time() <= self._deadline:  # meant for the run before
                return
            self.set(10 * _TICK)
        self._when_late(frame or sys._getframe())
