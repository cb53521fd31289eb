"""`Try`: one run of a rehearsal, with where its input came from."""

from dataclasses import dataclass
from enum import StrEnum

from causeline.sandbox import Ending, Run
from causeline.stages.run.rehearsal.case import Fault


class Source(StrEnum):
    """Where an input came from. The best witness of a crash is the first in this order."""

    EXERCISE = "exercise"  # the inputs of the classic exercise that the function is named like
    GUESS = "guess"  # made to suit what the code does with it
    OWN_CALL = "own call"  # like the arguments that the program itself passes
    NAMES = "names"  # of the kinds that the function's name or its parameters' suggest
    ANY_KIND = "any kind"  # of some other kind, to see whether any suits


class Edge(StrEnum):
    """How an input lies at the edge of what a task may give. Many tasks rule these out."""

    NONE = "ordinary"
    ABSENT = "absent"
    ONE = "one"
    ZERO = "zero"
    EMPTY = "empty"
    NEGATIVE = "negative"


@dataclass(frozen=True)
class Try:
    run: Run
    fault: Fault
    source: Source = Source.GUESS
    edge: Edge = Edge.NONE
    kinds: tuple[str, ...] = ()
    """The kinds of a call's arguments."""

    @property
    def has_finished(self) -> bool:
        return self.run.outcome.ending is Ending.FINISHED

    @property
    def place(self) -> tuple[str, int | None] | None:
        """The exception and its line, which tries that crash alike have in common."""
        crash = self.run.outcome.crash
        return (crash.exception, self.run.line) if crash else None

    @property
    def rank(self) -> tuple[bool, bool, int, int]:
        """The key by which the fairest input is sorted first."""
        is_odd = self.source is Source.ANY_KIND
        is_edge = self.edge is not Edge.NONE and self.source is not Source.EXERCISE
        return is_odd, is_edge, list(Source).index(self.source), list(Edge).index(self.edge)

    def gets_past(self, line: int | None) -> bool:
        # A window's run presses many buttons, and one that fails says nothing against those before it.
        outcome = self.run.outcome
        went_on = self.has_finished or bool(outcome.window and self.run.line != line)
        return went_on and line in outcome.seen.lines
