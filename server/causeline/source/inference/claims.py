"""Tests as formulas about a few subjects, and whether such formulas can hold together.

A subject is what a comparison is about: `x` in `x < 10`, or the order of `a` and `b` in `a < b`. It has a
short list of representative values: the constants that it is compared with, a value between each two, and
one other. A comparison is then just the set of representatives that make it true, kept as a bit mask.
Different subjects count as independent, so "can't hold" is always right, and "can hold" may not be.
"""

import ast
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

from causeline.source.scopes import Variable

_MOST_STEPS = 60
_MOST_CONSTANTS = 40
_LONGEST_CYCLE = 400
_OTHER = object()


@dataclass(eq=False)
class Subject:
    """An expression whose value tests ask about. All its constants are added before any mask is read."""

    variables: frozenset[Variable] = frozenset()
    is_stable: bool = True
    """Whether only an assignment to one of its variables can change it."""
    limits: tuple[float, float] | None = None
    """The least and the greatest value, if it is a whole number between them."""
    constants: set[object] = field(default_factory=set)
    divisors: set[int] = field(default_factory=set)
    """For the subject that stands for a number's remainders, what the number is divided by."""

    @cached_property
    def representatives(self) -> Sequence[object]:
        """A value for each way that the tests can answer. It is empty if there would be too many."""
        if self.divisors:
            cycle = math.lcm(*self.divisors)
            return (
                [*range(cycle), *(n + 0.5 for n in range(min(cycle, 10)))] if cycle <= _LONGEST_CYCLE else []
            )
        if len(self.constants) > _MOST_CONSTANTS:
            return []
        numbers = sorted(each for each in self.constants if isinstance(each, int | float)) or [0]
        between = [numbers[0] - 1, *((low + high) / 2 for low, high in pairwise(numbers)), numbers[-1] + 1]
        if self.limits:
            least, greatest = self.limits
            near = {least, *(math.floor(number) + step for number in numbers for step in (-1, 0, 1))}
            return [number for number in near if least <= number <= greatest]
        texts = [each for each in self.constants if isinstance(each, str)]
        return [*self.constants, *between, *(text + "\0" for text in texts), "", _OTHER]


@dataclass(eq=False)
class Atom:
    """One question about one subject."""

    subject: Subject
    holds_for: Callable[[Any], object] = operator.truth

    @cached_property
    def masks(self) -> tuple[int, int]:
        """The representatives that make it false, and true. One that it fails on is in neither."""
        masks = [0, 0]
        for position, value in enumerate(self.subject.representatives):
            try:
                masks[bool(self.holds_for(value))] |= 1 << position
            except TypeError:
                continue
        return masks[0], masks[1]


@dataclass(frozen=True, eq=False)
class Junction:
    """`and` or `or` of several formulas."""

    needs_all: bool
    parts: tuple["Formula", ...]


@dataclass(frozen=True, eq=False)
class Negation:
    part: "Formula"


Formula = Atom | Junction | Negation


@dataclass(frozen=True)
class Claim:
    """That a test gave a certain answer."""

    test: ast.expr
    formula: Formula
    answer: bool

    @cached_property
    def subjects(self) -> frozenset[Subject]:
        return frozenset(_subjects(self.formula))


def can_hold(*claims: Claim) -> bool:
    """Whether some values make all the claims true. A search that takes too long counts as a yes."""
    pending: list[tuple[dict[Subject, int], list[tuple[Formula, bool]]]]
    pending = [({}, [(claim.formula, claim.answer) for claim in claims])]
    for _ in range(_MOST_STEPS):
        if not pending:
            return False
        left, goals = pending.pop()
        choices = _narrow(left, goals)
        if choices is None:
            continue
        if not choices:
            return True
        (junction, answer), *rest = choices
        pending += [(dict(left), [*rest, (part, answer)]) for part in junction.parts]
    return True


def _narrow(
    left: dict[Subject, int], goals: list[tuple[Formula, bool]]
) -> list[tuple[Junction, bool]] | None:
    """Apply the goals that leave no choice to `left`. Return the others, or None if no value is left."""
    choices = []
    while goals:
        formula, answer = goals.pop()
        if isinstance(formula, Negation):
            goals.append((formula.part, not answer))
        elif isinstance(formula, Junction):
            if formula.needs_all is answer:
                goals += [(part, answer) for part in formula.parts]
            else:
                choices.append((formula, answer))
        elif any(formula.masks):
            left[formula.subject] = left.get(formula.subject, -1) & formula.masks[answer]
            if not left[formula.subject]:
                return None
    return choices[::-1]


def _subjects(formula: Formula) -> Iterator[Subject]:
    if isinstance(formula, Atom):
        yield formula.subject
    else:
        for part in formula.parts if isinstance(formula, Junction) else (formula.part,):
            yield from _subjects(part)
