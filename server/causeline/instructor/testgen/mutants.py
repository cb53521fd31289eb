"""Copies of the reference with one small slip each."""

import math
import warnings
from random import Random

from causeline.source.mutations.operators import sign_changes
from causeline.source.mutations.statements import statement_changes
from causeline.source.mutations.values import value_changes
from causeline.source.patches import Mutation
from causeline.source.program import Program
from causeline.stages.cause.trials.priors import KINDS

# How much the slips that students make often are preferred. At 1, the rare kinds would never be drawn.
_PREFERENCE = 0.7


def mutants(source: str, wanted: int, random: Random) -> dict[str, str]:
    """Return the sources of up to `wanted` mutants, each with its kind of slip."""
    program = Program.of_valid(source)
    changes = [
        change
        for line in sorted(program.nodes_on)
        for node in program.nodes_on[line]
        for find in (sign_changes, value_changes, statement_changes)
        for change in find(program, node)
    ]

    def turn(change: Mutation) -> float:
        return random.expovariate(change.share * math.exp(_PREFERENCE * KINDS[change.kind]))

    found: dict[str, str] = {}
    for change in sorted(changes, key=turn):
        if len(found) == wanted:
            break
        if (mutant := change.applied_to(source)) != source and _compiles(mutant):
            found[mutant] = change.kind
    return found


def _compiles(source: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "mutant", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True
