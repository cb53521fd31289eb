"""The log of the values that a job handled."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Role(StrEnum):
    READ = "read"  # an expression was worked out
    BOUND = "bound"  # a variable or parameter was given a value
    CHANGED = "changed"  # a statement stored into this variable's object, or called one of its methods
    RETURNED = "returned"  # at a `return`, or at the whole function if it ran off its end


@dataclass(frozen=True)
class Snapshot:
    """A value at one moment. Texts are shortened, and so are the lists of items and columns."""

    kind: str
    text: str
    library: str = "builtins"
    length: int | None = None
    items: tuple[str, ...] = ()  # the texts of its first items, or keys
    members: tuple[str, ...] = ()  # all keys or attributes, just before a KeyError or AttributeError
    # Of arrays and tables. A Series has its name as its one column.
    shape: tuple[int, ...] | None = None
    dtype: str | None = None
    columns: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = ()
    index: tuple[str, ...] = ()
    missing: int = 0
    missing_by_column: tuple[int, ...] = ()
    selected: int | None = None  # how many are True, in a column or array of True and False
    labels: tuple[str, ...] = ()  # the first row labels, where they are text


class Entry(NamedTuple):
    """`place` is a node's, as in `ast`. `frame` is the moment at which its call began, and 0 outside any."""

    moment: int
    role: Role
    place: tuple[int, int, int, int]
    frame: int
    identity: int
    value: Snapshot


@dataclass(frozen=True)
class PackedLog:
    """As a job sends it. An entry has a moment, a probe's index, a frame, an identity and a value's index."""

    probes: tuple[tuple[Role, int, int, int, int], ...] = ()
    values: tuple[Snapshot, ...] = ()
    entries: tuple[tuple[int, int, int, int, int], ...] = ()

    def __post_init__(self) -> None:
        probes, values = range(len(self.probes)), range(len(self.values))
        if not all(entry[1] in probes and entry[4] in values for entry in self.entries):
            raise ValueError("an entry points at nothing")

    def unpacked(self) -> tuple[Entry, ...]:
        probes = [(probe[0], probe[1:]) for probe in self.probes]
        return tuple(
            Entry(moment, *probes[probe], frame, identity, self.values[value])
            for moment, probe, frame, identity, value in self.entries
        )
