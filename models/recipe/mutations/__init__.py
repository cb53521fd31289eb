"""Beginners' mistakes, made on purpose in correct programs. Equal seeds give equal mutants."""

from models.recipe.mutations import containers, control, functions, names, reading, slips, values
from models.recipe.mutations.program import Mutant, Mutator, Program
from models.recipe.mutations.rewrites import restyle

MUTATORS = tuple(
    member
    for theme in (names, values, reading, functions, containers, control, slips)
    for member in vars(theme).values()
    if isinstance(member, Mutator)
)

__all__ = ["MUTATORS", "Mutant", "Mutator", "Program", "restyle"]
