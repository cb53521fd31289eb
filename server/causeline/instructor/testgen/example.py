"""An input as a tree of values, in which tuples have fixed parts and lists may grow and shrink."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Value = Any
Place = tuple[int, ...]
"""The way down to one value. With EACH for every position in a list, it names a whole column of values."""
Columns = dict[Place, list[Value]]

EACH = -1


@dataclass(frozen=True)
class Name:
    """A function that is passed by its name."""

    text: str


@dataclass(frozen=True)
class Input:
    stdin: str = ""
    call: str | None = None
    code: str | None = None
    arguments: tuple[str, ...] = ()
    imported: bool | None = None

    @property
    def text(self) -> str:
        return self.stdin + (self.call or self.code or "") + " ".join(self.arguments)

    @property
    def function(self) -> str:
        """The text before the first bracket, by which tests of the same thing are known."""
        return (self.call or self.code or "").partition("(")[0].strip()


@dataclass(frozen=True)
class Size:
    """Lists or texts that grow together, and the numbers that count them."""

    counted: tuple[Place, ...]
    counts: tuple[Place, ...] = ()


@dataclass(frozen=True)
class Example:
    """One way to read an example's input. The columns in `made_up` were empty, and hold values of ours."""

    value: Value
    write: Callable[[Value], Input]
    sizes: tuple[Size, ...] = ()
    is_typed: bool = False
    made_up: frozenset[Place] = frozenset()
    keys: frozenset[Place] = frozenset()
    """The columns of a set, or of a dictionary's keys."""
    looped: Place | None = None
    """The list that is typed until a closing line, and so may have any length."""

    @property
    def counts(self) -> set[Place]:
        return {place for size in self.sizes for place in size.counts}

    @property
    def as_given(self) -> Value:
        value = self.value
        for column in self.made_up:
            value = changed(value, column, lambda filled: filled[:0])
        return value


def nodes(value: Value, place: Place = (), column: Place = ()) -> Iterator[tuple[Place, Place, Value]]:
    """Yield every value in the tree, with its place and its column."""
    yield place, column, value
    if isinstance(value, list | tuple):
        is_list = isinstance(value, list)
        for index, part in enumerate(value):
            yield from nodes(part, (*place, index), (*column, EACH if is_list else index))


def columns_of(value: Value) -> Columns:
    columns: Columns = {}
    level: list[tuple[Place, list[Value]]] = [((), [value])]
    for column, values in level:
        columns[column] = values
        if isinstance(values[0], tuple):
            level += [((*column, index), list(part)) for index, part in enumerate(zip(*values, strict=True))]
        elif isinstance(values[0], list) and (items := [item for each in values for item in each]):
            level.append(((*column, EACH), items))
    return dict(sorted(columns.items()))


def changed(value: Value, place: Place, change: Callable[[Value], Value]) -> Value:
    """Return a copy, with `change` applied at one place or all through a column."""
    if not place:
        return change(value)
    return type(value)(
        changed(part, place[1:], change) if place[0] in (index, EACH) else part
        for index, part in enumerate(value)
    )


def is_number(value: Value) -> bool:
    return type(value) in (int, float)


def outline(value: Value) -> object:
    """Return a key that is equal for values of the same form."""
    if isinstance(value, tuple):
        return tuple(map(outline, value))
    if isinstance(value, list):
        return frozenset(map(outline, value))
    return float if is_number(value) else type(value)
