"""Finds the lines of an example that the reference reads in a loop until a closing line, a sentinel.

The reference itself is asked: it takes more of such lines with no count changed, and reads nothing further.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from causeline.instructor.testgen.example import Input
from causeline.sandbox import Ending, Outcome

_LONGEST_RECORD = 3
_MOST_LINES = 40
_SPARE_LINE = "1"

Answer = Callable[[Sequence[Input]], list[Outcome]]
"""Runs the reference on each input."""


@dataclass(frozen=True)
class Loop:
    """The lines from `start` are records of `period` lines each, and the line `stop` closes them."""

    start: int
    stop: int
    period: int
    has_sentinel: bool
    """Whether only that closing line will do. A loop that asks until it gets a valid value takes many."""


def typed_lines(given: Input) -> list[str]:
    """Return the lines, also an empty last one, which may be a sentinel."""
    return [line.rstrip() for line in given.stdin.removesuffix("\n").split("\n")]


def find_loop(given: Input, usual: Outcome, answer: Answer) -> Loop | None:
    """Return the first such loop in an input, whose own outcome is `usual`."""
    lines = typed_lines(given)

    def are_taken(versions: Sequence[list[str]]) -> list[bool]:
        inputs = [replace(given, stdin="\n".join((*each, _SPARE_LINE, ""))) for each in versions]
        return [
            each.ending is Ending.FINISHED and each.seen.unread == usual.seen.unread + 1
            for each in answer(inputs)
        ]

    stretches = [
        (period, start) for period in range(1, _LONGEST_RECORD + 1) for start in range(len(lines) - period)
    ]
    if not stretches or len(lines) > _MOST_LINES:
        return None
    # One more record alone could be taken by luck, and two could be one longer record.
    taken = are_taken(
        [
            lines[:start] + lines[start : start + period] * more + lines[start:]
            for period, start in stretches
            for more in (1, 2)
        ]
    )
    repeatable = [each for index, each in enumerate(stretches) if all(taken[2 * index : 2 * index + 2])]
    if not repeatable:
        return None
    period, start = repeatable[0]
    stop = start
    while (period, stop) in repeatable:
        stop += period
    others = [[*lines[:stop], other, *lines[stop + 1 :]] for other in _neighbours(lines[stop])]
    return Loop(start, stop, period, has_sentinel=not all(are_taken(others)))


def _neighbours(line: str) -> list[str]:
    try:
        return [str(int(line) + step) for step in (-1, 1)]
    except ValueError:
        return [line + (line[-1:] or "1")]
