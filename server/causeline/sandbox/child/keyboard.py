"""Standard input that hands over one line at a time, as a terminal does."""

from __future__ import annotations

import io
import sys
from typing import Any, Callable


def type_with(next_line: Callable[[], str]) -> None:
    """Make the program read what `next_line` returns. An empty text is the end of the input."""
    sys.stdin = io.TextIOWrapper(io.BufferedReader(_Keyboard(next_line)), encoding="utf-8")
    setattr(sys, "__stdin__", sys.stdin)  # noqa: B010


class _Keyboard(io.RawIOBase):
    def __init__(self, next_line: Callable[[], str]) -> None:
        self._next_line = next_line
        self._unread = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._unread = self._unread or self._next_line().encode(errors="replace")
        given, self._unread = self._unread[: len(buffer)], self._unread[len(buffer) :]
        buffer[: len(given)] = given
        return len(given)
