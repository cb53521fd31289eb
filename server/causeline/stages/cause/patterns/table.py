"""The tables of Python's messages. Each `[[crash]]` of a file in `tables/` is one `Entry`."""

import ast
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Literal

from causeline.sandbox import Crash
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.patterns.clues import Clues
from causeline.stages.cause.patterns.modules import full_name_called

# From the most particular messages to the most general.
_FILES = ("libraries", "modules", "formatting", "classes", "values")

Rank = Literal["first", "usual", "last", "data-first", "data-last"]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One kind of crash. It applies only where every gap of its message can be filled: see `Clues`."""

    message: str
    """A rule of the catalogue, with any variant after a dot."""
    exception: str
    """A pattern for the whole name of the exception or of one of its bases."""
    said: str = ""
    """A pattern to search for in Python's message, from 3.9 on. Its named groups become facts."""
    rank: Rank = "usual"
    """`first` outranks the trail of values, `usual` only a general explanation, and `last` none.

    The `data-` ranks come before and after the mechanisms of `dataframes/`, and may come from a library.
    """
    node: Sequence[str] = ()
    """The classes of node that may have failed."""
    call: str = ""
    """A pattern for what the failing call calls: `len`, `math.sqrt`, or `.pop` for a method."""
    library: bool = False
    """Whether the exception may also come from inside a library's Python code."""
    value: str = ""
    """The place that `{value}` stands for, and whose history is shown."""
    cause: str = ""
    """The place to blame, if not the failing one. With `?` after it, the entry applies without that too."""
    where: Mapping[str, str] = field(default_factory=dict)
    """Patterns that facts must match."""
    unless: Mapping[str, str] = field(default_factory=dict)
    facts: Mapping[str, str] = field(default_factory=dict)
    shows_values: bool = True
    lacks: str = ""
    """The fact that names a method which the `class` lacks. One with nearly that name is blamed instead."""

    def is_about(self, context: CrashContext, node: ast.AST) -> bool:
        if self.call:
            return re.fullmatch(self.call, full_name_called(context.scopes, node)) is not None
        return not self.node or type(node).__name__ in self.node

    def fits(self, clues: Clues) -> bool:
        def holds(name: str, pattern: str) -> bool:
            fact = clues.fact(name)
            return fact is not None and re.fullmatch(pattern, str(fact)) is not None

        return all(holds(*each) for each in self.where.items()) and not any(
            holds(*each) for each in self.unless.items()
        )


@cache
def entries() -> Sequence[Entry]:
    texts = ((files(__package__) / "tables" / f"{name}.toml").read_text(encoding="utf-8") for name in _FILES)
    return [Entry(**table) for text in texts for table in tomllib.loads(text)["crash"]]


def entries_for(crash: Crash, rank: Rank) -> Iterator[tuple[Entry, dict[str, str]]]:
    """Yield the entries for an exception and its message, each with the groups of its pattern."""
    names = (crash.exception, *crash.bases)
    for entry in entries():
        is_its_kind = entry.rank == rank and any(re.fullmatch(entry.exception, name) for name in names)
        if is_its_kind and (found := re.search(entry.said, crash.message)):
            # A name can't be used twice in a pattern, so another version's wording has `name2`.
            yield entry, {name.rstrip("2"): text for name, text in found.groupdict().items() if text}
