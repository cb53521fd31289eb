from random import Random

import pytest

from causeline import Label
from models.recipe.exercises import load_exercises
from models.recipe.labelling import label_program
from models.recipe.mutations import MUTATORS, Mutant, Program, restyle

BY_NAME = {mutator.name: mutator for mutator in MUTATORS}


@pytest.fixture(scope="module")
def solutions():
    return [(Program(code), exercise.tests) for exercise in load_exercises() for code in exercise.solutions]


@pytest.mark.parametrize("mutator", MUTATORS, ids=BY_NAME)
def test_a_mutator_gives_a_label_that_it_aims_at(mutator, solutions):
    mutants = ((mutator.mutate(program, Random(0)), tests) for program, tests in solutions)
    assert any(label_program(mutant.code, tests).label in mutator.aims for mutant, tests in mutants if mutant)


def test_only_slips_break_the_syntax_and_every_line_exists(solutions):
    for mutator in MUTATORS:
        for program, _ in solutions:
            if mutant := mutator.mutate(program, Random(1)):
                assert mutant.code.split("\n")[mutant.line - 1].strip(), (mutator.name, mutant)
                if not mutator.aims[0].is_compile_error:
                    Program(mutant.code)


def test_every_error_is_aimed_at():
    assert {label for mutator in MUTATORS for label in mutator.aims} == set(Label) - {Label.NO_ERROR}


@pytest.mark.parametrize(
    ("name", "before", "after", "line"),
    [
        ("missing-conversion", "#\nprint('年龄', int(x))  # note\n", "#\nprint('年龄', x)  # note\n", 2),
        ("missing-initialisation", "n = 0\nfor x in y:\n    n += x\n", "for x in y:\n    n += x\n", 2),
        (
            "initialised-outside-function",
            "def f():\n    n = 0\n    n += 1\n",
            "n = 0\ndef f():\n    n += 1\n",
            3,
        ),
        (
            "initialised-in-loop",
            "n = 0\nfor x in y:\n\tn += x\n",
            "for x in y:\n\tn = 0\n\tn += x\n",
            2,
        ),
        (
            "missing-base-case",
            "def f(n):\n  if n < 1:\n    return 0\n  else:\n    return f(n-1)\n",
            "def f(n):\n  return f(n-1)\n",
            2,
        ),
    ],
)
def test_the_layout_is_kept_and_the_right_line_blamed(name, before, after, line):
    assert BY_NAME[name].mutate(Program(before), Random(0)) == Mutant(after, line)


def test_a_mistake_with_no_place_gives_no_mutant():
    assert BY_NAME["missing-base-case"].mutate(Program("print(1)"), Random(0)) is None


def test_restyled_solutions_differ_and_still_pass(solutions):
    random = Random(0)
    restyled = [(restyle(program.code, random), program.code, tests) for program, tests in solutions]
    assert sum(new != old for new, old, _ in restyled) > 0.8 * len(solutions)
    assert [new for new, _, tests in restyled if label_program(new, tests).label.is_error] == []
