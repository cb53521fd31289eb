"""`Mutator`: one kind of mistake, as a function that yields the patches for each place where it fits."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from random import Random

from causeline.core.taxonomy import Label
from causeline.source.patches import Mutation, Patch, apply_patches
from causeline.source.program import Program

Changes = Iterator[Patch | tuple[Patch, ...]]
"""Alternative ways to make a mistake. Each is blamed on the line of its first patch."""


@dataclass(frozen=True)
class Mutant:
    code: str
    line: int


@dataclass(frozen=True)
class Mutator:
    """One kind of mistake. `aims` are the labels that it tends to give: only running a mutant tells."""

    name: str
    aims: tuple[Label, ...]
    changes: Callable[[Program, Random], Changes]

    def mutate(self, program: Program, random: Random) -> Mutant | None:
        """Return the program with the mistake made at a random place, or None if it fits nowhere."""
        changes = [(each,) if isinstance(each, Patch) else each for each in self.changes(program, random)]
        random.shuffle(changes)
        mutants = (_mutant(program.source, patches) for patches in changes)
        return next((mutant for mutant in mutants if mutant.code != program.source), None)


def mutator(*aims: Label) -> Callable[[Callable[[Program, Random], Changes]], Mutator]:
    return lambda changes: Mutator(changes.__name__.replace("_", "-"), aims, changes)


def parse_program(code: str) -> Program:
    """Return the program to mutate, with a line end after its last line. Raises SyntaxError."""
    return Program.of_valid(code.removesuffix("\n") + "\n")


def of_kind(mutations: Iterable[Mutation], *kinds: str) -> list[tuple[Patch, ...]]:
    """Return the patches of those mutations from the product's operators that are of these kinds."""
    return [mutation.patches for mutation in mutations if mutation.kind in kinds]


def _mutant(source: str, patches: tuple[Patch, ...]) -> Mutant:
    blamed = patches[0].start
    for patch in sorted(patches, reverse=True):
        if patch.start < blamed:
            blamed = max(patch.start, blamed + len(patch.text) - (patch.end - patch.start))
    code = apply_patches(source, patches)
    return Mutant(code, code.rstrip()[:blamed].count("\n") + 1)
