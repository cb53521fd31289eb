"""Whose code a frame runs, and where in the student's file it stands."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from types import CodeType, FrameType, TracebackType

from .access import Installation, is_inside
from .job import Job

PRELUDE = "<prelude>"
TEST = "<test>"

# A frame, and the line and instruction at which it stood.
Step = tuple[FrameType, int, int]

_RUNNER_FOLDER = os.path.dirname(__file__)
_FRAMES_AT_EACH_END = 20


class Authors:
    def __init__(self, job: Job, installation: Installation) -> None:
        self._student_folders = [*job.shallow_folders, *job.import_paths, *job.projects]
        self._installation = installation
        self.follow(job)

    def follow(self, job: Job) -> None:
        # For each of the program's files, how many lines of the joined text come before it.
        self.offsets = {name: first - 1 for name, first, _ in job.parts} or {job.filename: 0}
        self._test_lines = job.test_lines

    def is_test(self, filename: str, line: int) -> bool:
        if filename not in self.offsets:
            return filename == TEST
        return any(first <= line + self.offsets[filename] <= last for first, last in self._test_lines)

    def line_of(self, frame: FrameType) -> int:
        """Return the line of the joined text at which a frame stands, or 0 if it isn't the program's."""
        offset = self.offsets.get(frame.f_code.co_filename)
        return 0 if offset is None else (frame.f_lineno or 0) + offset

    def of(self, filename: str) -> str | None:
        """Return `program`, `neighbour`, `course` or `library`; None for the runner, importlib and eval."""
        if filename in self.offsets:
            return "program"
        if filename in (PRELUDE, TEST):
            return "course"
        if filename.startswith("<"):
            return "library" if filename.startswith("<frozen ") and "importlib" not in filename else None
        if is_inside(filename, _RUNNER_FOLDER):
            return None
        if self._installation.holds(filename):
            return "library"
        return "neighbour" if any(is_inside(filename, each) for each in self._student_folders) else "library"

    def innermost(self, steps: list[Step]) -> tuple[str, str | None]:
        """Return whose code ran last and, for a library or neighbour, the module it was entered by."""
        author = module = None
        for frame, _, _ in reversed(steps):
            found = self.of(frame.f_code.co_filename)
            if found is None:
                continue
            if author not in (None, found):
                break
            author = found
            if author in ("program", "course"):
                break
            module = str(frame.f_globals.get("__name__"))[:200]
        return author or "program", module

    def call_at(self, steps: list[Step]) -> str:
        """Return the library function that the student's code is inside, such as `subprocess.run`, or ""."""
        entered = None
        for frame, _, _ in reversed(steps):
            author = self.of(frame.f_code.co_filename)
            if author not in (None, "library"):
                break
            entered = frame if author else entered
        return public_name(f"{entered.f_globals.get('__name__')}.{entered.f_code.co_name}") if entered else ""

    def program_frames(self, steps: Iterable[Step]) -> list[dict[str, object]]:
        """Return the student's frames, outermost first. Of a deep recursion, only both ends are kept."""
        runs = self._runs(steps)
        kept = [*islice(runs, _FRAMES_AT_EACH_END), *deque(runs, _FRAMES_AT_EACH_END)]
        return [describe_frame(*run, self.offsets[run[0].co_filename]) for run in kept]

    def _runs(self, steps: Iterable[Step]) -> Iterator[tuple[CodeType, int, int, int]]:
        place: tuple[CodeType, int, int] | None = None
        repeats = 0
        for frame, line, instruction in steps:
            code = frame.f_code
            if code.co_filename not in self.offsets:
                continue
            if place is not None and (place[0] is not code or place[2] != instruction):
                yield *place, repeats
                repeats = 0
            place = code, line, instruction
            repeats += 1
        if place is not None:
            yield *place, repeats


def public_name(name: str) -> str:
    """Return a dotted name without its private parts: `socket` for `socket.__new__`."""
    words = ["os" if word in ("posix", "nt") else word for word in name.split(".")]
    return ".".join(takewhile(lambda word: word[:1].isalpha(), words)) or "os"


def traceback_steps(traceback: TracebackType | None) -> list[Step]:
    steps = []
    while traceback is not None:
        steps.append((traceback.tb_frame, traceback.tb_lineno, traceback.tb_lasti))
        traceback = traceback.tb_next
    return steps


def stack_steps(frame: FrameType | None) -> list[Step]:
    steps = []
    while frame is not None:
        steps.append((frame, frame.f_lineno, frame.f_lasti))
        frame = frame.f_back
    return steps[::-1]


def describe_frame(
    code: CodeType, line: int | None, instruction: int, repeats: int, offset: int
) -> dict[str, object]:
    end_line = column = end_column = None
    if hasattr(code, "co_positions") and instruction >= 0:
        _, end_line, column, end_column = next(islice(code.co_positions(), instruction // 2, None))
    if not line or line < 1:
        line = _nearest_line(code, instruction)
    return {
        "line": line + offset,
        "end_line": max(end_line or line, line) + offset,
        "column": column,
        "end_column": end_column,
        "function": code.co_name[:200],
        "repeats": repeats,
    }


def _nearest_line(code: CodeType, instruction: int) -> int:
    # The jump back to the top of a loop, where stops are noticed, may belong to no line.
    spans = code.co_lines() if hasattr(code, "co_lines") else ()
    lines = [line for start, _, line in spans if line and start <= instruction]
    return lines[-1] if lines else code.co_firstlineno
