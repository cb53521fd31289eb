"""What `Conditions` calls impossible really is: random tests are held against running them."""

import ast
import random
from itertools import product

from causeline.source.program import Program

VALUES = [n / 2 for n in range(-4, 16)]


def random_test(chance, depth=2):
    if depth and chance.random() < 0.6:
        first, second = random_test(chance, depth - 1), random_test(chance, depth - 1)
        return chance.choice(["({} and {})", "({} or {})", "not ({} and {})"]).format(first, second)
    sign, number = chance.choice(["<", "<=", "==", "!=", ">", ">="]), chance.randrange(4)
    forms = [
        "x {0} {1}",
        "{1} {0} y",
        "x {0} y",
        "y {0} x",
        "x % 3 == {1}",
        "x % 2",
        "x in (0, {1})",
        "1 < x {0} {1}",
    ]
    return chance.choice(forms).format(sign, number)


def answers(test, given="True"):
    code = compile(f"bool({test}) if {given} else None", "<test>", "eval")
    return {eval(code, {"x": x, "y": y}) for x, y in product(VALUES, repeat=2)} - {None}


def test_no_answer_that_can_happen_is_ruled_out():
    chance, fixed, ruled_out = random.Random(0), 0, 0
    for _ in range(400):
        first, second = random_test(chance), random_test(chance, 1)
        program = Program.of_valid(f"if {first}:\n    pass\nelif {second}:\n    pass\n")
        outer, inner = program.nodes(ast.If)

        if (answer := program.flow.conditions.fixed_answer(outer.test)) is not None:
            fixed += 1
            assert answers(first) == {answer}, first
        for answer in (True, False):
            if program.flow.conditions.ruling_out(inner.test, answer):
                ruled_out += 1
                assert answer not in answers(second, f"not ({first})"), (first, second)

    assert min(fixed, ruled_out) > 10
