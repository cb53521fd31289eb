"""Beginners' mistakes, made on purpose in correct programs. Equal seeds give equal mutants."""

from types import ModuleType

from models.recipe.mutations import (
    bounds,
    containers,
    control,
    data_science,
    functions,
    guards,
    misconceptions,
    names,
    paths,
    reading,
    recursion,
    slips,
    values,
)
from models.recipe.mutations.mutator import Mutant, Mutator, parse_program
from models.recipe.mutations.rewrites import restyle


def _mutators_in(*themes: ModuleType) -> tuple[Mutator, ...]:
    return tuple(member for theme in themes for member in vars(theme).values() if isinstance(member, Mutator))


MUTATORS = _mutators_in(
    names,
    values,
    reading,
    functions,
    recursion,
    containers,
    bounds,
    guards,
    control,
    paths,
    misconceptions,
    slips,
)
LIBRARY_MUTATORS = _mutators_in(data_science)

__all__ = ["LIBRARY_MUTATORS", "MUTATORS", "Mutant", "Mutator", "parse_program", "restyle"]
