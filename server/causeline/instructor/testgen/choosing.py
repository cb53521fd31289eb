"""Choosing few tests that catch many mutants, at little risk of breaking the exercise's rules."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from causeline.config.course.generating import MOST_TESTS
from causeline.instructor.testgen.answers import PoolInput
from causeline.instructor.testgen.risks import FAIR, HIGH, LOW, SLIGHT, UNLIKELY

_WORTH_OF_A_CASE = 2.0
_CAUTION = 3.0
_MOST_UNSTEADY = 8
_HANDY_LENGTH = 50


@dataclass(frozen=True)
class Amount:
    """How many tests to choose. One beyond `least` needs a new case or boundary, or `bar` new mutants.

    One beyond `most`, up to `most_for_lines`, needs a line of the reference that no other reaches.
    """

    least: int
    most: int
    bar: int = 1
    most_for_lines: int = MOST_TESTS
    is_wary: bool = False
    """Whether a new line is worth a risk only if the reference has a message for that case."""


@dataclass
class _Covered:
    caught: set[int] = field(default_factory=set)
    cases: set[object] = field(default_factory=set)
    traits: set[object] = field(default_factory=set)
    words: set[str] = field(default_factory=set)

    def add(self, candidate: PoolInput) -> None:
        self.caught |= candidate.caught
        self.cases |= candidate.cases
        self.traits |= _traits(candidate)
        self.words |= candidate.words

    def lacks_a_line_of(self, candidate: PoolInput) -> bool:
        return not candidate.lines <= self.cases

    def gain(self, candidate: PoolInput, bar: int, *, is_wary: bool) -> float:
        is_new_case = not candidate.cases <= self.cases
        is_new_boundary = not candidate.boundaries <= self.caught
        bearable = HIGH if is_new_case else FAIR if is_new_boundary else LOW
        if self.lacks_a_line_of(candidate):
            is_doubted = is_wary or any(
                e.if_typed >= UNLIKELY for e in candidate.broken if candidate.is_strict
            )
            bearable = LOW if is_doubted and candidate.words <= self.words else math.inf
        if candidate.risk > bearable:
            return 0
        catch, is_new = len(candidate.caught - self.caught), is_new_case or is_new_boundary
        worth = math.sqrt(catch) + _WORTH_OF_A_CASE * is_new if is_new or catch >= bar else 0
        return worth / (1 + _CAUTION * candidate.risk)

    def novelty(self, candidate: PoolInput) -> float:
        """Return how far it differs from the chosen tests, as students make mistakes that no mutant has."""
        return len(_traits(candidate) - self.traits) + 0.5 if candidate.risk <= SLIGHT else 0


def choose(
    examples: Sequence[PoolInput],
    candidates: Sequence[PoolInput],
    amount: Amount,
    is_steady: Callable[[PoolInput], bool],
) -> list[PoolInput]:
    """Return the candidates to make tests of, picked greedily: while any is a gain, then for variety."""
    covered, left, unsteady = _Covered(), list(candidates), 0
    for example in examples:
        covered.add(example)
    chosen: list[PoolInput] = []
    while len(chosen) < amount.most_for_lines and unsteady < _MOST_UNSTEADY:
        if len(chosen) >= amount.most:
            left = list(filter(covered.lacks_a_line_of, left))
        is_short = len(chosen) < amount.least
        ranks = [
            (
                covered.gain(each, 1 if is_short else amount.bar, is_wary=amount.is_wary),
                is_short * covered.novelty(each),
            )
            for each in left
        ]
        if not any(map(any, ranks)):
            break
        top = max(ranks)
        ties = (each for each, rank in zip(left, ranks, strict=True) if rank == top)
        best = max(ties, key=lambda each: (len(each.caught), -_awkwardness(each)))
        left.remove(best)
        if is_steady(best):
            chosen.append(best)
            covered.add(best)
        else:
            unsteady += 1
    return chosen


def _awkwardness(candidate: PoolInput) -> int:
    """Return how far the input is from the best length: its example's, if that can be worked on paper."""
    form = candidate.form
    usual = min(len(form.stdin + (form.call or form.code or "")) + 4, _HANDY_LENGTH)
    return abs(len(candidate.input.text) - usual)


def _traits(candidate: PoolInput) -> set[object]:
    result = candidate.result
    return {*candidate.broken, result.seen.jumps, result.seen.steps, (result.stdout, result.returned)}
