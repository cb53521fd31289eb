"""Programs with one known mistake, for the slips of a first course that a corpus may lack."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from causeline import Label
from causeline.source.compiler import tree_of
from causeline.source.mutations.operators import sign_changes
from causeline.source.mutations.statements import statement_changes
from causeline.source.mutations.values import value_changes
from causeline.source.program import Program
from models.recipe.exercises import Exercise
from models.recipe.labelling import Test
from models.recipe.mutations import MUTATORS, Mutant, functions, parse_program

_TEST_FILE_SHARE = 0.3
_EXERCISES_A_TEST_FILE = 3
_DRAWS_A_MUTANT = 200
_WRONG_ANSWERS = [functions.not_called, *(each for each in MUTATORS if Label.LOGIC_ERROR in each.aims)]
_CRASHES = [each for each in MUTATORS if not any(aim.is_compile_error for aim in each.aims)]
# Made in a correct program, these trial edits are slips. No edit undoes the first few.
_SLIPS = (
    *("remove", "remove", "remove", "unwrap", "unwrap", "drop-term", "drop-condition"),
    *("drop-one", "negation", "and-or", "brackets", "function", "boundary", "opposite", "number-by-one"),
)


@dataclass(frozen=True)
class Faulty:
    """A program that may fail its tests. With none, they are written in it. `fix` is the program as meant."""

    problem: str
    code: str
    tests: tuple[Test, ...]
    prelude: str
    cause_lines: tuple[int, ...]
    fix: str | None
    is_real: bool = False


def draw_mutants(exercises: Sequence[Exercise], count: int, random: Random) -> list[Faulty]:
    """Return up to `count` different mutants. Some pass their tests, as none is run here."""
    called = [each for each in exercises if all("call" in test for test in each.tests)]
    found: dict[str, Faulty] = {}
    for _ in range(count if exercises else 0):
        has_test_file = len(called) >= _EXERCISES_A_TEST_FILE and random.random() < _TEST_FILE_SHARE
        pool = called if has_test_file else exercises
        for mutant in _mutants_of_one_kind(pool, random):
            if mutant.code not in found:
                found[mutant.code] = _with_test_file(mutant, called, random) if has_test_file else mutant
                break
    return list(found.values())


def _mutants_of_one_kind(exercises: Sequence[Exercise], random: Random) -> Iterator[Faulty]:
    """Yield mutants of a kind that is drawn first, or kinds that fit everywhere would crowd out the rest."""
    mutator = random.choice(random.choice([_WRONG_ANSWERS, _WRONG_ANSWERS, _CRASHES]))
    kind = random.choice(_SLIPS) if random.random() < 1 / 3 else None
    for exercise in random.choices(exercises, k=_DRAWS_A_MUTANT):
        program = parse_program(random.choice(exercise.solutions))
        mutant = _slip(program, kind, random) if kind else mutator.mutate(program, random)
        if mutant and tree_of(mutant.code):
            yield Faulty(exercise.id, mutant.code, exercise.tests, "", (mutant.line,), program.source)


def _slip(program: Program, kind: str, random: Random) -> Mutant | None:
    changes = [
        change
        for node in program.scopes.placed
        for find in (sign_changes, value_changes, statement_changes)
        for change in find(program, node)
        if change.kind == kind
    ]
    if not changes:
        return None
    change = random.choice(changes)
    return Mutant(change.applied_to(program.source), change.line)


def _with_test_file(mutant: Faulty, exercises: Sequence[Exercise], random: Random) -> Faulty:
    """Return the mutant between other exercises' solutions, with unit tests for all of them."""
    others = random.sample([each for each in exercises if each.id != mutant.problem], 2)
    above, below = (random.choice(each.solutions).rstrip() + "\n\n\n" for each in others)
    checks = (*others[0].tests, *mutant.tests, *others[1].tests)
    tests = "import unittest\n\n\nclass Tests(unittest.TestCase):\n" + "".join(
        f"    def test_{number}(self):\n        self.assertEqual({test['call']}, {test['returns']})\n\n"
        for number, test in enumerate(checks)
    )
    code, fix = (f"{above}{each}\n\n{below}{tests}" for each in (mutant.code, mutant.fix))
    lines = tuple(line + above.count("\n") for line in mutant.cause_lines)
    return replace(mutant, code=code, tests=(), cause_lines=lines, fix=fix)
