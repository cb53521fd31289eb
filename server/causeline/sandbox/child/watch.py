"""Watching a job: which lines run, which of them print, and typing guessed answers into it."""

from __future__ import annotations

import os
import sys
import threading
from contextlib import suppress
from types import FrameType, TracebackType
from typing import Any, Callable

from .frames import traceback_steps
from .job import Job
from .keyboard import type_with
from .report import Report

_MOST_ANSWERS = 60
_MOST_READS_AT_END = 3
_MOST_WRITES = 2000
_MOST_ERRORS = 30
_UNFORESEEN = 0
_NOT_ANSWERING = ("<module>", "__repr__", "__eq__")
_ERRORS_OF_CODE = (NameError, UnboundLocalError, TypeError, AttributeError)


class Watcher:
    def __init__(self, watch: dict[str, Any], report: Report) -> None:
        self._report = report
        self._steps: int = watch["steps"]
        self._answers = {int(line): texts for line, texts in (watch["answers"] or {}).items()}
        self._turns = dict.fromkeys(self._answers, 0)
        self._lines: set[int] = set()
        self._typed: list[tuple[int, str]] = []
        self._printed: list[tuple[int, int]] = []
        self._errors: dict[object, dict[str, Any]] = {}
        self._raised: dict[int, tuple[str, tuple[object, ...]]] = {}
        self._reads = self._characters = self._error_events = self._steps_in_threads = 0
        self._returned_from: int | None = None
        self._steps_left: Callable[[], int] = lambda: self._steps

    def install(self) -> None:
        self._report.exit_hooks.append(self._add_to_report)
        if self._answers:
            type_with(self._next_answer)
        self._write = sys.stdout.write
        setattr(sys.stdout, "write", self._noting_write)  # noqa: B010
        threading.settrace(self._note_thread)
        sys.settrace(self._tracer())

    def take(self) -> dict[str, Any]:
        """Return what was seen since the last time, for one test of several."""
        seen = {"lines": sorted(filter(None, self._lines)), "returned_from": self._returned_from}
        self._lines.clear()
        self._returned_from = None
        return seen

    def _next_answer(self) -> str:
        """Return the next line of input, or nothing for its end."""
        self._reads += 1
        if self._reads > _MOST_ANSWERS + _MOST_READS_AT_END:
            self._report.give_up(sys._getframe())
        line = next((line for line in self._student_lines() if line in self._answers), _UNFORESEEN)
        texts = self._answers[line]
        text = texts[self._turns[line] % len(texts)]
        self._turns[line] += 1
        if text is None or self._reads > _MOST_ANSWERS:
            return ""
        self._typed.append((line, text))
        return f"{text}\n"

    def _student_lines(self) -> list[int]:
        """Return the lines of the student's five innermost frames, innermost first."""
        lines: list[int] = []
        frame: FrameType | None = sys._getframe()
        while frame is not None and len(lines) < 5:
            if line := self._report.authors.line_of(frame):
                lines.append(line)
            frame = frame.f_back
        return lines

    def _noting_write(self, text: str) -> int:
        written = self._write(text)
        self._characters += len(text)
        if len(self._printed) < _MOST_WRITES:
            # Not through `_student_lines`: every call is traced, and every look at a frame is audited.
            frame, offsets = sys._getframe().f_back, self._report.authors.offsets
            while frame is not None and (offset := offsets.get(frame.f_code.co_filename)) is None:
                frame = frame.f_back
            self._printed.append((frame.f_lineno + (offset or 0) if frame else 0, self._characters))
        return written

    def _note_error(self, error: BaseException, traceback: TracebackType) -> None:
        """Note an exception as it enters a frame. The last note for its place says how far it got."""
        self._error_events += 1
        if self._error_events > _MOST_ERRORS:
            return
        steps = traceback_steps(traceback)
        said = error.args[0] if error.args else None
        if steps and self._report.authors.line_of(steps[-1][0]) and type(said) is str:
            self._errors[steps[-1][1:]] = {
                "exception": type(error).__name__,
                "message": said[:200].encode(errors="backslashreplace").decode(),
                "frames": self._report.authors.program_frames(steps),
            }

    def _tracer(self) -> Any:
        """Return the trace function. It runs for every line, and closures are quicker than methods."""
        report, note_line, steps_left = self._report, self._lines.add, self._steps
        raised = self._raised

        def stepper(offset: int) -> Any:
            def on_step(frame: FrameType, event: str, argument: Any) -> Any:
                nonlocal steps_left
                if event == "line":
                    note_line((frame.f_lineno or -offset) + offset)
                    steps_left -= 1
                    if steps_left < 0:
                        report.give_up(frame)
                elif event == "return" and report.phase == "test":
                    self._note_return(frame)
                elif event == "exception":
                    line = (frame.f_lineno or -offset) + offset
                    raised.pop(line, None)
                    raised[line] = argument[0].__name__, getattr(argument[1], "args", ())[:2]
                    if argument[0] in _ERRORS_OF_CODE:
                        with suppress(RecursionError):  # The program must not meet one of ours.
                            self._note_error(*argument[1:])
                return on_step

            return on_step

        self._steps_left = lambda: steps_left
        steppers = {filename: stepper(offset) for filename, offset in report.authors.offsets.items()}
        return lambda frame, event, argument: steppers.get(frame.f_code.co_filename)

    def _note_thread(self, frame: FrameType, event: str, argument: Any) -> Any:
        """Note the first lines that other threads reach. Those have no limit, and are then left to run."""
        self._steps_in_threads += 1
        if self._steps_in_threads > self._steps:
            sys.settrace(None)
        elif line := self._report.authors.line_of(frame):
            self._lines.update([line] if event == "line" else [])
            return self._note_thread
        return None

    def _note_return(self, frame: FrameType) -> None:
        code, authors = frame.f_code, self._report.authors
        with suppress(RecursionError):
            if code.co_name not in _NOT_ANSWERING and not authors.is_test(code.co_filename, frame.f_lineno):
                self._returned_from = authors.line_of(frame)

    def _add_to_report(self, error: BaseException | None) -> None:
        if self._answers and _was_descriptor_used():
            self._typed.append((_UNFORESEEN, ""))
        self._report.facts["seen"] = {
            "lines": sorted(filter(None, self._lines)),
            "steps": self._steps - self._steps_left(),
            "typed": self._typed,
            "printed": self._printed,
            "returned_from": self._returned_from,
            "errors": list(self._errors.values()),
            "caught": [(line, _in_words(*each)) for line, each in self._raised.items()][-_MOST_ERRORS:],
        }


def _in_words(exception: str, arguments: tuple[object, ...]) -> str:
    """Describe an exception by its first text, as `str` could run the student's code."""
    said = next((each for each in arguments if type(each) is str), "").strip().partition("\n")[0][:200]
    said = repr(said) if said and exception == "KeyError" and " " not in said else said
    return (f"{exception}: {said}" if said else exception).encode(errors="backslashreplace").decode()


def measure_coverage(job: Job, most_steps: int, report: Report) -> None:
    """Trace the jumps from line to line. This is apart from `Watcher`, which it would slow down."""
    filename, line, steps = job.filename, 0, 0
    jumps: set[tuple[int, int]] = set()

    def on_call(frame: FrameType, event: str, argument: object) -> Any:
        return on_step if frame.f_code.co_filename == filename else None

    def on_step(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal line, steps
        if event == "line":
            jumps.add((line, line := frame.f_lineno))
            steps += 1
            if steps > most_steps:
                report.give_up(frame)
        return on_step

    def add_to_report(error: BaseException | None) -> None:
        seen = report.facts["seen"] = {"steps": steps, "jumps": list(jumps)}
        with suppress(OSError, ValueError):  # the program has closed it
            seen["unread"] = len(stdin.read().split())

    stdin = sys.stdin
    report.exit_hooks.append(add_to_report)
    sys.settrace(on_call)


def _was_descriptor_used() -> bool:
    try:
        return os.lseek(0, 0, os.SEEK_CUR) > 0
    except OSError:
        return True  # `open(0)` closes it afterwards
