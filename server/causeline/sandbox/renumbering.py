"""An outcome as it would be if the program's lines had other numbers."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from causeline.sandbox.outcome import CaseResult, Crash, Frame, Outcome, Seen

_LINE_OF_A_FILE = re.compile(r"(?<=\.py, line )\d+(?=\)$)")
Number = Callable[[int], int]
_Ended = TypeVar("_Ended", Outcome, CaseResult)


def renumbered(outcome: Outcome, number: Number) -> Outcome:
    """Return the outcome with each line replaced by its new `number`. Recorded steps are left as they are."""
    log = tuple(
        entry._replace(place=(number(first), column, number(last), end))
        for entry in outcome.log
        for first, column, last, end in [entry.place]
    )
    suite = outcome.suite and replace(
        outcome.suite,
        lines={name: number(line) for name, line in outcome.suite.lines.items()},
        done=tuple(_ending(case, number) for case in outcome.suite.done),
        lines_of_import=frozenset(map(number, outcome.suite.lines_of_import)),
    )
    return replace(_ending(outcome, number), log=log, suite=suite)


def _ending(ended: _Ended, number: Number) -> _Ended:
    crash, check = ended.crash, ended.failed_check
    return replace(
        ended,
        frames=_frames(ended.frames, number),
        crash=crash and _crash(crash, number),
        failed_check=check and replace(check, line=number(check.line)),
        seen=_seen(ended.seen, number),
    )


def _crash(crash: Crash, number: Number) -> Crash:
    message = crash.message
    if "SyntaxError" in (crash.exception, *crash.bases):
        message = _LINE_OF_A_FILE.sub(lambda found: str(number(int(found[0]))), message)
    return replace(crash, message=message, frames=_frames(crash.frames, number))


def _frames(frames: tuple[Frame, ...], number: Number) -> tuple[Frame, ...]:
    return tuple(replace(each, line=number(each.line), end_line=number(each.end_line)) for each in frames)


def _seen(seen: Seen, number: Number) -> Seen:
    return replace(
        seen,
        lines=frozenset(map(number, seen.lines)),
        typed=tuple((number(line), text) for line, text in seen.typed),
        printed=tuple((number(line), size) for line, size in seen.printed),
        returned_from=seen.returned_from and number(seen.returned_from),
        errors=tuple(replace(each, frames=_frames(each.frames, number)) for each in seen.errors),
        caught=tuple((number(line), text) for line, text in seen.caught),
        jumps=frozenset((number(start), number(end)) for start, end in seen.jumps),
    )
