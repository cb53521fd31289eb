"""Waiting that a closed laptop doesn't count against."""

import time

_LONGEST_STEP = 0.5  # seconds; a longer one is the machine's doing, not that of what is waited for
_SLEEP = 5.0


class Stopwatch:
    """Counts the seconds in which Causeline itself was running. It has to be read many times a second."""

    def __init__(self) -> None:
        self.has_slept = False
        self._seconds = 0.0
        self._last = time.monotonic(), time.time()

    def read(self) -> float:
        # Whether the monotonic clock runs on during sleep differs between systems.
        now = time.monotonic(), time.time()
        step = now[0] - self._last[0]
        self.has_slept |= max(step, now[1] - self._last[1]) > _SLEEP
        self._seconds, self._last = self._seconds + min(step, _LONGEST_STEP), now
        return self._seconds
