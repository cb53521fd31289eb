"""Draws mutants in rounds and runs them, until each label has its share."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from random import Random

from causeline.taxonomy import Label
from models.recipe.labelling import Test, Verdict, imports_only_plain_modules
from models.recipe.mutations import MUTATORS, Mutator, Program, restyle

# Real submissions are mostly right or merely wrong, so the mutants favour the crashes that they lack.
SHARES = {
    Label.NO_ERROR: 0.20,
    Label.LOGIC_ERROR: 0.13,
    Label.SYNTAX_ERROR: 0.02,
    Label.NAME_ERROR: 0.09,
    Label.TYPE_ERROR: 0.12,
    Label.INDENTATION_ERROR: 0.02,
    Label.UNBOUND_LOCAL_ERROR: 0.055,
    Label.KEY_ERROR: 0.05,
    Label.INDEX_ERROR: 0.07,
    Label.EOF_ERROR: 0.045,
    Label.RECURSION_ERROR: 0.05,
    Label.VALUE_ERROR: 0.07,
    Label.TAB_ERROR: 0.02,
    Label.OTHER_ERROR: 0.06,
}
_EXERCISE_SHARE = 0.45
_RESTYLED_SHARE = 0.14
_DOUBLE_SHARE = 0.06
_ROUNDS = 25
_PATIENCE = 8
_COST_OF_ENDLESS_RUN = 5


@dataclass(frozen=True)
class Specimen:
    """A program to run. `history` names what was done to it, and `line` is the line of its one mistake."""

    problem: str
    code: str
    tests: tuple[Test, ...]
    prelude: str = ""
    is_exercise: bool = False
    history: str = ""
    line: int | None = None


Judge = Callable[[Sequence[Specimen]], Sequence[Verdict]]


def breed(
    parents: Sequence[Specimen], count: int, known: set[str], judge: Judge, random: Random
) -> Iterator[tuple[Specimen, Verdict]]:
    """Up to `count` new programs from correct ones: fewer if some label's mutants run out.

    None has its code in `known`.
    """
    seen = set(known)
    wanted = Counter(_quotas(count))
    restyled = _restyled(parents, round(count * _RESTYLED_SHARE), seen, random)
    stock = _Stock(random, seen)
    kept: Counter[bool] = Counter()
    for parent in parents:
        stock.add(parent)
    for specimen, verdict in zip(restyled, judge(restyled), strict=True):
        if verdict.label is Label.NO_ERROR:
            stock.add(specimen)
            wanted[Label.NO_ERROR] -= 1
            kept[specimen.is_exercise] += 1
            yield specimen, verdict

    tries: Counter[str] = Counter()
    hits: Counter[tuple[str, Label]] = Counter()
    idle_rounds: Counter[Label] = Counter()
    while labels := [label for label in Label if wanted[label] > 0 and idle_rounds[label] < _PATIENCE]:
        exercise_chance = 0.6 if kept[True] < _EXERCISE_SHARE * kept.total() else 0.2
        batch = []
        for label in labels:
            idle_rounds[label] += 1
            # A mutant that still passes is a wrong answer that missed.
            aim = Label.LOGIC_ERROR if label is Label.NO_ERROR else label
            mutators = [mutator for mutator in MUTATORS if aim in mutator.aims]
            weights = [(hits[each.name, label] + 1) / (tries[each.name] + 2) for each in mutators]
            draws = 4 + min(wanted[label], round(count * SHARES[label] / _ROUNDS))
            for mutator in random.choices(mutators, weights, k=draws):
                tries[mutator.name] += 1
                if mutant := stock.mutant(mutator, random.random() < exercise_chance):
                    batch.append((mutator, mutant))
        for (mutator, mutant), verdict in zip(batch, judge([mutant for _, mutant in batch]), strict=True):
            label = verdict.label
            hits[mutator.name, label] += 1
            if label is Label.LOGIC_ERROR and not verdict.outputs:
                tries[mutator.name] += _COST_OF_ENDLESS_RUN
            # A compile error that was not meant is an edit gone wrong, or `eval` choking on its input.
            if wanted[label] > 0 and (label in mutator.aims or not label.is_compile_error):
                wanted[label] -= 1
                idle_rounds[label] = 0
                kept[mutant.is_exercise] += 1
                yield mutant, verdict


def _quotas(count: int) -> dict[Label, int]:
    quotas = {label: int(count * share) for label, share in SHARES.items()}
    quotas[Label.NO_ERROR] += count - sum(quotas.values())
    return quotas


def _restyled(parents: Sequence[Specimen], count: int, seen: set[str], random: Random) -> list[Specimen]:
    exercises = [parent for parent in parents if parent.is_exercise]
    others = [parent for parent in parents if not parent.is_exercise]
    chosen = random.sample(others, min(len(others), count // 3))
    chosen += islice(cycle(random.sample(exercises, len(exercises))), count - len(chosen))
    restyled = []
    for parent in chosen:
        if (code := restyle(parent.code, random)) not in seen:
            seen.add(code)
            restyled.append(replace(parent, code=code, history="restyled"))
    return restyled


class _Stock:
    """Correct programs, and for each mutator those in which it may yet find a place."""

    def __init__(self, random: Random, seen: set[str]) -> None:
        self._random = random
        self._seen = seen
        self._pools: dict[tuple[str, bool], list[tuple[Specimen, Program]]] = {
            (mutator.name, is_exercise): [] for mutator in MUTATORS for is_exercise in (True, False)
        }

    def add(self, parent: Specimen) -> None:
        entry = parent, Program(parent.code)
        for mutator in MUTATORS:
            self._pools[mutator.name, parent.is_exercise].append(entry)

    def mutant(self, mutator: Mutator, from_exercise: bool) -> Specimen | None:
        """A mutant not made before, or None if this draw gave none."""
        while (
            pool := self._pools[mutator.name, from_exercise] or self._pools[mutator.name, not from_exercise]
        ):
            index = self._random.randrange(len(pool))
            parent, program = pool[index]
            if mutant := mutator.mutate(program, self._random):
                child = replace(parent, code=mutant.code, history=mutator.name, line=mutant.line)
                if self._random.random() < _DOUBLE_SHARE:
                    child = self._mutated_again(child)
                if child.code in self._seen or not imports_only_plain_modules(child.code):
                    return None
                self._seen.add(child.code)
                return child
            del pool[index]
        return None

    def _mutated_again(self, child: Specimen) -> Specimen:
        try:
            program = Program(child.code)
        except SyntaxError:
            return child
        for mutator in self._random.sample(MUTATORS, len(MUTATORS)):
            if not mutator.aims[0].is_compile_error and (mutant := mutator.mutate(program, self._random)):
                # A run doesn't tell which of the two mistakes was met, so no line is blamed.
                return replace(child, code=mutant.code, history=f"{child.history}+{mutator.name}", line=None)
        return child
