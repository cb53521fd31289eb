"""Ranking lines and edits by their clues: with the model's scorers, or else by a fixed rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import exp, log
from typing import TypeVar

from causeline.core.clues import Clues, Score
from causeline.source.patches import Mutation
from causeline.source.program import Program
from causeline.stages.cause.trials.case import Case
from causeline.stages.cause.trials.edit_clues import SHARE, SUSPICION, TOKENS_CHANGED, clues_of_edits
from causeline.stages.cause.trials.edits import may_be_luck
from causeline.stages.cause.trials.judging import Improvement
from causeline.stages.cause.trials.search import Trial
from causeline.stages.cause.trials.suspects import EXPLAINED, NEARNESS, OCHIAI, ONLY_FAILING, clues_by_line
from causeline.stages.cause.trials.trial_clues import BEST_COUNT, BEST_SHARE, clues_after_trials

LINES, EDITS, CAUSES = "lines", "edits", "causes"
"""The scorers: of lines before any trial, of the edits to try, and of lines after the trials."""

# The fixed rule adds some clues up, and takes others away.
_FIXED_RULE = {
    LINES: {EXPLAINED: 1, OCHIAI: 1, ONLY_FAILING: 1, NEARNESS: 1},
    EDITS: {SUSPICION: 1, SHARE: 1, TOKENS_CHANGED: -1},
    CAUSES: {SUSPICION: 1, BEST_SHARE: 1, BEST_COUNT: 1},
}

_Alternative = TypeVar("_Alternative")


@dataclass(frozen=True)
class Ranking:
    scorers: Mapping[str, Score] = field(default_factory=dict)
    """By name. The fixed rule stands in for any that is missing."""
    reading: Mapping[int, float] = field(default_factory=dict)
    """The encoder's probability that each line is the cause. It may be empty."""

    def suspicion(self, program: Program, case: Case) -> dict[int, float]:
        """Return the logarithm of each line's probability before any trial, the likeliest first."""
        # The encoder has read the checked file alone.
        reading = {} if any(not part.is_test for part in program.document.parts[1:]) else self.reading
        return self._ranked(LINES, clues_by_line(program, case, reading))

    def promise(
        self, program: Program, case: Case, edits: Sequence[Mutation], suspicion: Mapping[int, float]
    ) -> dict[Mutation, float]:
        """Return the logarithm of the probability that each edit is the author's, the likeliest first."""
        return self._ranked(EDITS, clues_of_edits(program, case, edits, suspicion))

    def cause(
        self,
        case: Case,
        suspicion: Mapping[int, float],
        trials: Sequence[Trial],
        promise: Mapping[Mutation, float],
    ) -> int:
        """Return the likeliest cause line. A confirmed line comes before any other."""
        lines = self._ranked(CAUSES, clues_after_trials(case.checks[0], suspicion, trials, promise))
        for verdict in (Improvement.PASSES, Improvement.RUNS):
            if edits := [each.change for each in trials if each.result.verdict is verdict]:
                return max(
                    edits, key=lambda each: (not may_be_luck(each, case.checks), lines[each.line])
                ).line
        return next(iter(lines))

    def _ranked(self, name: str, alternatives: Mapping[_Alternative, Clues]) -> dict[_Alternative, float]:
        if not (clues := list(alternatives.values())):
            return {}
        if name in self.scorers:
            scores = self.scorers[name](clues)
        else:
            scores = [
                sum(sign * each.get(clue, 0) for clue, sign in _FIXED_RULE[name].items()) for each in clues
            ]
        top = max(scores)
        total = top + log(sum(exp(score - top) for score in scores))
        ordered = sorted(zip(alternatives, scores, strict=True), key=lambda pair: -pair[1])
        return {each: score - total for each, score in ordered}
