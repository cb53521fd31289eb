"""A function that the program has handed to tkinter, to be called when something happens."""

from __future__ import annotations

import sys
from functools import cached_property
from types import FunctionType, MethodType
from typing import Any

from ..frames import stack_steps, traceback_steps
from ..report import Report, SentError

_CLOSING = frozenset({"bye", "destroy", "exit", "quit"})


class Callback:
    def __init__(self, function: Any, report: Report) -> None:
        # Without tkinter's wrapper, which would print a crash and carry on.
        wrapper = getattr(function, "__self__", None)
        self._wrapper: Any = wrapper if type(wrapper).__name__ == "CallWrapper" else None
        self._function = self._wrapper.func if self._wrapper else function
        self._report = report
        self._handed_over_at = stack_steps(sys._getframe())
        self.is_running = False

    @cached_property
    def may_close(self) -> bool:
        """Whether it looks as if it closes a window, and so is best called last."""
        return _mentions_closing(self._function, 2)

    def __call__(self, *arguments: Any) -> Any:
        was_running, self.is_running = self.is_running, True
        try:
            if self._wrapper and self._wrapper.subst:
                arguments = self._wrapper.subst(*arguments)
            return self._function(*arguments)
        except (SystemExit, SentError):
            raise
        except BaseException as error:
            return self._crash(error)
        finally:
            self.is_running = was_running

    def _crash(self, error: BaseException) -> Any:
        widget = self._wrapper and self._wrapper.widget
        if widget and getattr(widget._root().report_callback_exception, "__module__", "") != "tkinter":
            return widget._report_exception()  # The program deals with its own errors.
        authors = self._report.authors
        # A function that doesn't take these arguments never starts, so the place is where it was handed over.
        if not authors.program_frames(traceback_steps(error.__traceback__)):
            self._report.facts["frames"] = authors.program_frames(self._handed_over_at)
        return self._report.crash(error)


def _mentions_closing(function: Any, depth: int) -> bool:
    function = function.__func__ if isinstance(function, MethodType) else function
    if not isinstance(function, FunctionType):
        return type(function).__name__ == "Quitter" or function is sys.exit
    if not _CLOSING.isdisjoint((function.__name__, *function.__code__.co_names)):
        return True
    inner = [function.__globals__.get(name) for name in function.__code__.co_names]
    if function.__module__ == "turtle":  # which wraps each handler
        inner += [cell.cell_contents for cell in function.__closure__ or ()]
    return depth > 0 and any(_mentions_closing(each, depth - 1) for each in inner)
