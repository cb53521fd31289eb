"""Stopping an analysis from another thread."""

from typing import Protocol


class Cancel(Protocol):
    """Anything that says whether to stop, such as a `threading.Event`."""

    def is_set(self) -> bool: ...


class CancelledError(Exception):
    """The analysis was cancelled before it had an answer."""


def raise_if_cancelled(cancel: Cancel | None) -> None:
    if cancel is not None and cancel.is_set():
        raise CancelledError
