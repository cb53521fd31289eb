"""The correct programs from which mutants are drawn."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

from models.recipe.mutations import Mutator, Program
from models.recipe.mutations.specimen import Specimen

_EXERCISE_CHANCE = 0.65
_MISSES_ALLOWED = 2


@dataclass(eq=False)
class Parent:
    """A correct program, and the style in which it is mutated at present."""

    original: Specimen
    program: Program


@dataclass(frozen=True)
class Draw:
    mutator: Mutator
    parent: Parent
    parent_code: str
    mutant: Specimen


class Stock:
    """For each mutator, the parents in which it may yet make a mistake that is wanted."""

    def __init__(self, programs: Sequence[Specimen], mutators: Sequence[Mutator], random: Random) -> None:
        self._random = random
        parents = []
        for each in programs:
            with suppress(SyntaxError):  # A corpus may have been labelled under a newer Python.
                parents.append(Parent(each, Program(each.code)))
        self._pools = {
            (mutator.name, is_exercise): [p for p in parents if p.original.is_exercise is is_exercise]
            for mutator in mutators
            for is_exercise in (True, False)
        }
        self._misses: Counter[tuple[str, Parent]] = Counter()

    def draw(self, mutator: Mutator) -> Draw | None:
        from_exercise = self._random.random() < _EXERCISE_CHANCE
        while (
            pool := self._pools[mutator.name, from_exercise] or self._pools[mutator.name, not from_exercise]
        ):
            index = self._random.randrange(len(pool))
            parent = pool[index]
            is_promising = self._misses[mutator.name, parent] < _MISSES_ALLOWED
            if is_promising and (mutant := mutator.mutate(parent.program, self._random)):
                child = replace(parent.original, code=mutant.code, history=mutator.name, lines=(mutant.line,))
                return Draw(mutator, parent, parent.program.code, child)
            del pool[index]
        return None

    def note(self, draw: Draw, was_wanted: bool) -> None:
        """A parent that misses more often than it hits is soon given up, for that mutator."""
        self._misses[draw.mutator.name, draw.parent] += -1 if was_wanted else 1
