"""Choosing few tests that catch many mutants, at little risk of breaking the exercise's rules."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from causeline.generation.risks import FAIR, HIGH, LOW, SLIGHT
from causeline.generation.survey import Candidate

_WORTH_OF_A_CASE = 2.0
_CAUTION = 3.0
_MOST_UNSTEADY = 8
_HANDY_LENGTH = 50


@dataclass
class _Covered:
    caught: set[int] = field(default_factory=set)
    cases: set[object] = field(default_factory=set)
    traits: set[object] = field(default_factory=set)

    def add(self, candidate: Candidate) -> None:
        self.caught |= candidate.caught
        self.cases |= candidate.cases
        self.traits |= _traits(candidate)

    def gain(self, candidate: Candidate) -> float:
        is_new_case = not candidate.cases <= self.cases
        is_new_boundary = not candidate.boundaries <= self.caught
        if candidate.risk > (HIGH if is_new_case else FAIR if is_new_boundary else LOW):
            return 0
        worth = math.sqrt(len(candidate.caught - self.caught)) + _WORTH_OF_A_CASE * (
            is_new_case or is_new_boundary
        )
        return worth / (1 + _CAUTION * candidate.risk)

    def novelty(self, candidate: Candidate) -> float:
        """Students make mistakes that no mutant has, so tests should also simply differ."""
        return len(_traits(candidate) - self.traits) + 0.5 if candidate.risk <= SLIGHT else 0


def choose(
    examples: Sequence[Candidate],
    candidates: Sequence[Candidate],
    amount: range,
    is_steady: Callable[[Candidate], bool],
) -> list[Candidate]:
    """Greedily: while any is a gain, and then for variety, until there are at least `amount.start`."""
    covered, left, unsteady = _Covered(), list(candidates), 0
    for example in examples:
        covered.add(example)
    chosen: list[Candidate] = []
    while left and len(chosen) + 1 < amount.stop and unsteady < _MOST_UNSTEADY:
        best = max(
            left,
            key=lambda each: (
                covered.gain(each),
                covered.novelty(each),
                len(each.caught),
                -_awkwardness(each),
            ),
        )
        if not covered.gain(best) and not (len(chosen) < amount.start and covered.novelty(best)):
            break
        left.remove(best)
        if is_steady(best):
            chosen.append(best)
            covered.add(best)
        else:
            unsteady += 1
    return chosen


def _awkwardness(candidate: Candidate) -> int:
    """A test is best about as long as its example, and short enough to be worked out on paper."""
    form = candidate.form
    usual = min(len(form.stdin + (form.call or form.code or "")) + 4, _HANDY_LENGTH)
    return abs(len(candidate.input.text) - usual)


def _traits(candidate: Candidate) -> set[object]:
    result = candidate.result
    return {*candidate.broken, result.jumps, result.steps, (result.stdout, result.returned)}
