"""Records a run step by step, for the student to move through."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from types import FrameType
from typing import Any

from .console import Console
from .frames import TEST
from .memory import Memory
from .report import Report

_MOST_STEPS = 100_000
_LARGEST = 2_500_000  # characters, which the report has room for
_OUTER_CALLS, _INNER_CALLS = 2, 10
_CO_OPTIMIZED = 1  # the flag of a function's code, which a module's or a class's lacks
_HIDDEN = ("<listcomp>", "<setcomp>", "<dictcomp>")


class Stepper:
    """Counts all the steps, and takes a picture of those whose numbers lie in one of the `windows`."""

    def __init__(self, windows: list[tuple[int, int]], console: Console, report: Report) -> None:
        self._wanted = {number for first, last in windows for number in range(first, last + 1)}
        self._console, self._report = console, report
        self._offsets = report.authors.offsets
        self._memory = Memory(set(self._offsets))
        self._steps: list[dict[str, Any]] = []
        self._visits: dict[int, list[int]] = {}
        self._call_numbers: dict[int, int] = {}
        self._count = 0
        self._raised: object = None
        self._is_unwinding = False

    def install(self) -> None:
        self._report.exit_hooks.append(self._add_to_report)
        sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if code.co_filename not in self._offsets or code.co_name in _HIDDEN:
            return None
        if not code.co_flags & _CO_OPTIMIZED and code.co_name != "<module>":
            return None  # Stepping over each `def` of a class shows nothing.
        self._call_numbers[id(frame)] = self._count
        return self._on_step

    def _on_step(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "exception":
            is_news = argument[1] is not self._raised and argument[0] not in (StopIteration, GeneratorExit)
            self._raised, self._is_unwinding = argument[1], argument[0] is not StopIteration
            if is_news:
                self._take(frame, "end" if argument[0] is SystemExit else "raise", argument[1])
        elif event == "line":
            self._is_unwinding = False
            self._take(frame, "line", None)
        elif not self._is_unwinding and frame.f_code.co_name != "<module>":
            self._take(frame, "return", argument)
        elif not self._is_unwinding and not self._stack(frame)[:-1]:
            self._take(frame, "end", None)
        return self._on_step

    def _take(self, frame: FrameType, event: str, argument: Any) -> None:
        self._count += 1
        line = self._report.authors.line_of(frame)
        if event == "line":
            self._visits.setdefault(line, [self._count, 0])[1] = self._count
        if self._count in self._wanted and self._memory.size < _LARGEST:
            with suppress(RecursionError):  # The program must not meet one of ours.
                self._steps.append(self._picture(frame, line, event, argument))
        if self._count >= _MOST_STEPS:
            self._report.give_up(frame)

    def _picture(self, frame: FrameType, line: int, event: str, argument: Any) -> dict[str, Any]:
        memory, stack = self._memory, self._stack(frame)
        hidden = max(len(stack) - _OUTER_CALLS - _INNER_CALLS, 0)
        if hidden:
            del stack[_OUTER_CALLS:-_INNER_CALLS]
        # A module that is not itself running still has variables that its functions use.
        running = [each.f_globals for each in stack if each.f_code.co_name == "<module>"]
        is_outside = not any(each is frame.f_globals for each in running)
        calls = [memory.call(_file_of(frame), -1, 0, frame.f_globals)] if is_outside else []
        for each in stack:
            is_module = each.f_code.co_name == "<module>"
            name = _file_of(each) if is_module else each.f_code.co_name
            number = -1 if is_module else self._call_numbers.get(id(each), 0)
            calls.append(memory.call(name, number, self._report.authors.line_of(each), dict(each.f_locals)))
        return {
            "number": self._count,
            "event": event,
            "line": line,
            "calls": calls,
            "hidden_calls": hidden,
            "returned": memory.value(argument) if event == "return" else None,
            "raised": type(argument).__name__ if event == "raise" else None,
            "objects": memory.finish_picture(),
            "output": len(self._console.pieces),
        }

    def _stack(self, innermost: FrameType) -> list[FrameType]:
        frames = []
        frame: FrameType | None = innermost
        while frame is not None and frame.f_code.co_filename != TEST:
            if frame.f_trace is not None and frame.f_code.co_filename in self._offsets:
                frames.append(frame)
            frame = frame.f_back
        return frames[::-1]

    def _add_to_report(self, error: BaseException | None) -> None:
        self._report.facts["steps"] = {
            "total": self._count,
            "visits": self._visits,
            "steps": self._steps,
            "calls": list(self._memory.calls),
            "objects": list(self._memory.objects),
        }


def _file_of(frame: FrameType) -> str:
    return os.path.basename(frame.f_code.co_filename)
