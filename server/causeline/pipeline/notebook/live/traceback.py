"""A kernel's exception as a `Crash`, with its frames placed in the history."""

import linecache
import re
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import FrameType
from typing import Any

from causeline.pipeline.notebook.live.history import History
from causeline.sandbox import Author, Crash, Frame, Phase
from causeline.sandbox.child.frames import describe_frame, traceback_steps
from causeline.sandbox.report import merged_repeats, usable_frames

_LONGEST_MESSAGE = 2000
_INSTALLED = re.compile(r"[\\/]\w+-packages[\\/]")


@dataclass(frozen=True)
class LiveFrame:
    place: Frame
    frame: FrameType
    beyond: Sequence[FrameType] = ()
    """Of the student's last frame, the others' frames that it led to."""


def compiled_text(file: str) -> str:
    """Return a cell as IPython compiled it, by the name that it gave it."""
    return "".join(linecache.getlines(file)).rstrip()


def read_traceback(error: BaseException, history: History) -> tuple[Crash, list[LiveFrame]] | None:
    """Return the crash and the student's frames, or None if it lies in a magic or outside the cells."""
    own: list[LiveFrame] = []
    beyond: list[FrameType] = []
    # IPython 7 leaves the magic's own line out of the traceback.
    last = (history.cells[-1][1].statements or ())[-1:]
    magic_line = next((history.line_of(each.python, each.line) for each in last), None)
    for frame, line, instruction in traceback_steps(error.__traceback__):
        fields: dict[str, Any] = describe_frame(frame.f_code, line, instruction, 1, 0)
        place, file = Frame(**fields), frame.f_code.co_filename
        python = compiled_text(file)
        if file.startswith("<timed ") and magic_line:
            own.append(LiveFrame(_timed(place, magic_line, history), frame))
        elif (found := history.line_of(python, place.line)) is None:
            beyond.append(frame)
            continue
        elif re.search(r"get_ipython\(\)\.", python.split("\n")[place.line - 1]):
            magic_line, own = found, []
        else:
            own.append(LiveFrame(_moved(place, found), frame))
        beyond = []
    if not own:
        return None
    frames = merged_repeats(each.place for each in own)
    entered = next((each for each in beyond if not _is_machinery(each.f_code.co_filename)), None)
    crash = Crash(
        type(error).__name__,
        tuple(base.__name__ for base in type(error).__mro__[1:-1]),
        _message(error)[:_LONGEST_MESSAGE].encode(errors="backslashreplace").decode(),
        Phase.PROGRAM,
        _author(entered.f_code.co_filename) if entered else Author.PROGRAM,
        str(entered.f_globals.get("__name__")) if entered else None,
    )
    own[-1] = replace(own[-1], beyond=beyond)
    return replace(crash, frames=usable_frames(frames, crash, history.program.source)), own


def _message(error: BaseException) -> str:
    """Return the exception's message, without calling a `__str__` that a cell defined."""
    if getattr(type(error).__str__, "__module__", None) != "__main__":
        return str(error)
    return next((each for each in error.args if type(each) is str), "")


def _moved(place: Frame, line: int) -> Frame:
    return replace(place, line=line, end_line=line + place.end_line - place.line)


def _timed(place: Frame, magic_line: int, history: History) -> Frame:
    """Place a frame of the code that `%time` or `%%time` compiled by itself."""
    written, read = history.notebook.lines, history.program.document.lines
    if written[magic_line - 1].lstrip().startswith("%%"):
        top = next((n for n in range(magic_line, len(written)) if written[n].strip()), magic_line)
        return _moved(place, top + place.line)
    timed = re.split(r"\btime\s+", written[magic_line - 1], maxsplit=1)[-1].rstrip()
    shift = len(read[magic_line - 1].rstrip().encode()) - len(timed.encode())
    if place.column is not None and place.end_column is not None:
        place = replace(place, column=place.column + shift, end_column=place.end_column + shift)
    return _moved(place, magic_line)


def _is_machinery(file: str) -> bool:
    return file.startswith("<") and ("importlib" in file or not file.startswith("<frozen "))


def _author(file: str) -> Author:
    is_library = _INSTALLED.search(file) or file.startswith(("<frozen ", sysconfig.get_path("stdlib")))
    # A compiled library's frames name a source file that isn't there.
    return Author.LIBRARY if is_library or not file.endswith(".py") else Author.NEIGHBOUR
