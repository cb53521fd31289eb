"""How much analysis typing may cost. Most keystrokes change nothing on show, and laptops have batteries."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SHARE = 0.01  # of the time that passes
_MOST_SAVED, _MOST_OWED = 0.5, 0.5  # seconds


class Allowance:
    """Seconds of analysis, which are saved up as time passes."""

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now = now
        self._left, self._counted = _MOST_SAVED, now()

    @property
    def is_ample(self) -> bool:
        """Whether a keystroke may be analysed at once. The rest is kept for pauses and the ends of lines."""
        return self._seconds() > _MOST_SAVED / 2

    @property
    def is_spent(self) -> bool:
        return self._seconds() <= 0

    @contextmanager
    def paying(self) -> Iterator[None]:
        began = self._now()
        try:
            yield
        finally:
            self._left = max(self._seconds() - (self._now() - began), -_MOST_OWED)

    def _seconds(self) -> float:
        before, self._counted = self._counted, self._now()
        self._left = min(self._left + _SHARE * (self._counted - before), _MOST_SAVED)
        return self._left
