"""Fitting the scorers of lines, edits and causes to recorded trials.

Each scorer reads the scores of the one before. It is fitted to scores from networks that have not seen
the same problem, or it would trust them more than they deserve on a new program.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log
from random import Random

from causeline.core.clues import Clues
from causeline.source.compiler import tree_of
from causeline.source.patches import Mutation
from causeline.source.program import Program
from causeline.stages.cause.trials.edit_clues import clues_of_edits
from causeline.stages.cause.trials.judging import Improvement
from causeline.stages.cause.trials.ranking import CAUSES, EDITS, LINES, Ranking
from causeline.stages.cause.trials.search import Trial, take_promising
from causeline.stages.cause.trials.suspects import clues_by_line
from causeline.stages.cause.trials.trial_clues import clues_after_trials
from models.recipe.ranking.gathering import TrialRecord
from models.recipe.scorers import Choice, Network, Schedule, fit

# A few hundred real mistakes support little more than a weighted sum, hence the strong penalties.
_SCHEDULES = {
    LINES: Schedule(hidden=16, members=2, steps=200, batch=128, rate=0.02, penalty=5e-3),
    EDITS: Schedule(hidden=2, members=2, steps=200, batch=48, rate=0.05, penalty=3e-3, dropout=0),
    CAUSES: Schedule(hidden=16, members=4, steps=200, batch=128, rate=0.03, penalty=1e-2, dropout=0),
}
_FOLDS = 4
_MUTANT_WEIGHT = 0.5
# A sample of the wrong edits teaches as much as all of them, and keeps the table small.
_MOST_RIGHT_EDITS, _MOST_WRONG_EDITS = 6, 40


@dataclass
class _Example:
    """A record, with the scores that it has been given so far."""

    record: TrialRecord
    reading: Mapping[int, float]
    fold: int
    scorers: dict[str, Network] = field(default_factory=dict)

    @cached_property
    def program(self) -> Program:
        return Program.of_valid(self.record.code)

    @property
    def weight(self) -> float:
        return 1.0 if self.record.is_real else _MUTANT_WEIGHT

    @cached_property
    def edits(self) -> list[Mutation]:
        return [each.change for each in self.record.trials]

    @cached_property
    def suspicion(self) -> dict[int, float]:
        return Ranking(self.scorers, self.reading).suspicion(self.program, self.record.case)

    @cached_property
    def right_edits(self) -> list[Mutation]:
        """The author's own edit if it was tried, or else those that mend the program on a cause line."""
        record = self.record
        mending = [t for t in record.trials if t.is_confirming and t.change.line in record.cause_lines]
        passing = [each for each in mending if each.result.verdict is Improvement.PASSES]
        edits, meant = [each.change for each in passing or mending], _dump(record.fix or "")
        return [each for each in edits if _dump(each.applied_to(self.program.source)) == meant] or edits


def fit_ranking(
    records: Sequence[TrialRecord],
    readings: Sequence[Mapping[int, float]],
    seed: int,
    start: Mapping[str, Network] | None = None,
) -> tuple[dict[str, Network], dict[str, float]]:
    """Return the scorers by name, and the logarithm of the chance that an edit of each kind is the right one.

    `readings` are the encoder's probabilities for each record's lines. The scorers correct those of `start`.
    One that the records teach nothing is left as it is there, or else left out.
    """
    random = Random(seed)
    problems = sorted({each.problem for each in records})
    folds = {name: place % _FOLDS for place, name in enumerate(random.sample(problems, len(problems)))}
    examples = [_Example(*pair, folds[pair[0].problem]) for pair in zip(records, readings, strict=True)]
    steps: dict[str, Callable[[_Example], Choice]] = {
        LINES: _choice_of_line,
        EDITS: lambda example: _choice_of_edit(example, random),
        CAUSES: _choice_of_cause,
    }
    scorers = {}
    for name, choice_of in steps.items():
        choices, schedule, first = list(map(choice_of, examples)), _SCHEDULES[name], (start or {}).get(name)
        if network := _fitted(choices, schedule, seed, first):
            scorers[name] = network
        for fold in set(folds.values()) if name != CAUSES else ():
            others = [choice for choice, each in zip(choices, examples, strict=True) if each.fold != fold]
            if network := _fitted(others, schedule, seed, first):
                for each in (each for each in examples if each.fold == fold):
                    each.scorers[name] = network
    return scorers, _edit_kinds(examples)


def _fitted(
    choices: Sequence[Choice], schedule: Schedule, seed: int, start: Network | None
) -> Network | None:
    is_enough = sum(bool(each.right) for each in choices) >= schedule.rarest
    return fit(choices, schedule, seed, start) if is_enough else start


def replay(record: TrialRecord, promise: Mapping[Mutation, float]) -> list[Trial]:
    """Return the recorded trials that a search in order of `promise` would take."""
    return take_promising(
        sorted(record.trials, key=lambda each: -promise[each.change]), promise, record.case.checks[0]
    )


def _choice_of_line(example: _Example) -> Choice:
    return _among_lines(example, clues_by_line(example.program, example.record.case, example.reading))


def _choice_of_edit(example: _Example, random: Random) -> Choice:
    if not (right := example.right_edits):
        return Choice([], ())
    clues = clues_of_edits(example.program, example.record.case, example.edits, example.suspicion)
    wrong = [each for each in clues if each not in right]
    right, wrong = right[:_MOST_RIGHT_EDITS], random.sample(wrong, min(len(wrong), _MOST_WRONG_EDITS))
    return Choice([clues[each] for each in (*right, *wrong)], range(len(right)), example.weight)


def _choice_of_cause(example: _Example) -> Choice:
    case, suspicion = example.record.case, example.suspicion
    promise = Ranking(example.scorers).promise(example.program, case, example.edits, suspicion)
    trials = replay(example.record, promise)
    return _among_lines(example, clues_after_trials(case.checks[0], suspicion, trials, promise))


def _among_lines(example: _Example, clues: Mapping[int, Clues]) -> Choice:
    right = [place for place, line in enumerate(clues) if line in example.record.cause_lines]
    return Choice(list(clues.values()), right, example.weight)


def _edit_kinds(examples: Sequence[_Example]) -> dict[str, float]:
    """Return the log of each kind's chance to be right. One that was seldom tried stays near the mean."""
    tried, right = defaultdict[str, float](float), defaultdict[str, float](float)
    for example in (each for each in examples if each.right_edits):
        for edit in example.edits:
            tried[edit.kind] += example.weight * edit.share
        for edit in example.right_edits:
            right[edit.kind] += example.weight / len(example.right_edits)
    edits_a_hit = sum(tried.values()) / (sum(right.values()) or 1)
    return {kind: round(log((right[kind] + 1) / (tried[kind] + edits_a_hit)), 2) for kind in sorted(tried)}


def _dump(source: str) -> str | None:
    return ast.dump(tree) if (tree := tree_of(source)) else None
