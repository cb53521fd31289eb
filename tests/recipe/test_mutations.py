from random import Random

import pytest

from causeline import Label
from models.recipe.exercises import load_data_science, missing_libraries
from models.recipe.labelling import Draft, label_program
from models.recipe.mutations import LIBRARY_MUTATORS, MUTATORS, Mutant, parse_program, restyle
from models.recipe.mutations.combining import merge
from models.recipe.mutations.mixes import DATA_SCIENCE, FIRST_COURSE

BY_NAME = {mutator.name: mutator for mutator in MUTATORS}


@pytest.fixture(scope="module")
def solutions(exercises):
    return [(parse_program(code), exercise.tests) for exercise in exercises for code in exercise.solutions]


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
                    parse_program(mutant.code)


@pytest.mark.skipif(bool(missing_libraries()), reason="needs pandas, NumPy and scikit-learn")
def test_each_library_mutator_gives_a_label_that_it_aims_at():
    scripts = load_data_science()

    def labels(mutator):
        for script in scripts:
            if mutant := mutator.mutate(parse_program(script.solutions[0]), Random(0)):
                yield label_program(mutant.code, script.tests, script.prelude, libraries=True).label

    assert [each.name for each in LIBRARY_MUTATORS if not any(x in each.aims for x in labels(each))] == []


@pytest.mark.parametrize("mix", [FIRST_COURSE, DATA_SCIENCE])
def test_a_mix_adds_up_and_aims_at_all_that_it_wants(mix):
    assert sum(mix.shares.values()) == pytest.approx(1)
    assert set(mix.shares) - {label for each in mix.mutators for label in each.aims} == {Label.NO_ERROR}


@pytest.mark.parametrize(
    ("one", "other", "merged"),
    [
        (("a\nB\nc\nd\n", 2), ("a\nb\nc\nD\n", 4), ("a\nB\nc\nD\n", (2, 4))),
        (("a\nb\nc\nD\n", 4), ("x\na\nb\nc\nd\n", 1), ("x\na\nb\nc\nD\n", (5, 1))),
        # A deletion is blamed on a later line, which the other mutant moves.
        (("b\nc\nd\n", 3), ("a\nb\nx\nc\nd\n", 3), ("b\nx\nc\nd\n", (4, 2))),
        (("b\nc\nd\n", 1), ("a\nb\nc\nD\n", 4), ("b\nc\nD\n", (1, 3))),
        (("a\nB\nc\nd\n", 2), ("a\nX\nc\nd\n", 2), None),
        (("b\nc\nd\n", 3), ("a\nb\nc\nD\n", 4), None),
    ],
)
def test_merged_mutants_keep_their_blamed_lines(one, other, merged):
    both = merge("a\nb\nc\nd\n", [Draft("p", code, (), lines=(line,)) for code, line in (one, other)])
    assert (both and (both.code, both.lines)) == merged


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
        (
            "base-case-too-narrow",
            "def f(s):\n  if len(s) <= 1:\n    return s\n  return f(s[1:])\n",
            "def f(s):\n  if len(s) == 1:\n    return s\n  return f(s[1:])\n",
            2,
        ),
        ("no-parameters", "def f(a, b):\n  return a\n", "def f():\n  return a\n", 1),
        ("function-indexed", "#\nn = len(a)\n", "#\nn = len[a]\n", 2),
        ("list-plus-item", "t = t + (x,)\n", "t = t + (x)\n", 1),
        ("fraction-as-index", "k = n // 3\nm = n // 2\na[m]\n", "k = n // 3\nm = n / 2\na[m]\n", 2),
        (
            "shrinking-list-indexed",
            "while i < len(a):\n  del a[i]\n",
            "for i in range(len(a)):\n  del a[i]\n",
            1,
        ),
    ],
)
def test_the_layout_is_kept_and_the_right_line_blamed(name, before, after, line):
    assert BY_NAME[name].mutate(parse_program(before), Random(0)) == Mutant(after, line)


def test_a_mistake_with_no_place_gives_no_mutant():
    assert BY_NAME["missing-base-case"].mutate(parse_program("print(1)"), Random(0)) is None


def test_restyled_solutions_differ_and_still_pass(solutions):
    random = Random(0)
    restyled = [(restyle(program.source, random), program.source, tests) for program, tests in solutions]
    assert sum(new != old for new, old, _ in restyled) > 0.8 * len(solutions)
    assert [new for new, _, tests in restyled[::4] if label_program(new, tests).label.is_error] == []
