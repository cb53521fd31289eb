"""What a run looked like in a terminal, and its steps."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Value = str | int
"""A text, or the number of an object."""


@dataclass(frozen=True)
class Recording:
    """Asks for `Outcome.console`, and with `windows` for `Outcome.steps`."""

    windows: tuple[tuple[int, int], ...] | None = None  # the first and last step of each stretch to picture
    screen: str | None = None  # what a real terminal showed, from which to take the input


@dataclass(frozen=True)
class Console:
    pieces: tuple[tuple[Literal["output", "error", "typed"], str], ...] = ()
    is_cut: bool = False
    typed: str = ""


class Call(NamedTuple):
    """`number` tells one call of a function from the next. It is -1 for a file's own variables."""

    name: str
    number: int
    line: int
    variables: tuple[tuple[str, Value], ...]


class Object(NamedTuple):
    number: int
    kind: str
    items: tuple[tuple[str, Value], ...]
    more: int
    text: str


@dataclass(frozen=True)
class Step:
    """The moment before a line runs, or at which it returns, raises or ends the program."""

    number: int
    event: Literal["line", "return", "raise", "end"]
    line: int
    calls: tuple[int, ...]  # indexes of `Steps.calls`, outermost first
    hidden_calls: int
    objects: tuple[int, ...]  # indexes of `Steps.objects`
    output: int  # how many of the console's pieces have been shown
    returned: Value | None = None
    raised: str | None = None


@dataclass(frozen=True)
class Steps:
    total: int = 0
    visits: Mapping[int, tuple[int, int]] = field(default_factory=dict)  # each line's first and last step
    steps: tuple[Step, ...] = ()
    calls: tuple[Call, ...] = ()
    objects: tuple[Object, ...] = ()
