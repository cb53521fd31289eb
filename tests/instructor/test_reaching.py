"""Generated tests reach every line of a reference that valid input can, and keep a sentinel loop's form."""

import ast

import pytest

from causeline import Assignment, Document, Settings
from causeline.instructor.testgen import generate
from causeline.instructor.testgen.unreached import unreached
from causeline.pipeline import session_for
from causeline.sandbox import Watch
from causeline.stages.run.course_tests import run_test

RAINFALL = """\
total = count = 0
while True:
    value = int(input())
    if value == 9999:
        break
    if value >= 0:
        total += value
        count += 1
if count:
    print(f"{total / count:.1f}")
else:
    print("No data")
"""
MENU = """\
items = []
while True:
    choice = input()
    if choice == "add":
        items.append(int(input()))
    elif choice == "drop":
        if items:
            print(items.pop())
        else:
            print("empty")
    elif choice == "quit":
        break
    else:
        print("what?")
print(items)
"""
PASSWORD = """\
def strength(word):
    if len(word) < 12:
        return "short"
    if not any(c.isdigit() for c in word):
        return "no digit"
    if word == word.lower():
        return "no capital"
    return "strong"
"""
TRIANGLE = """\
a, b, c = sorted(map(int, input().split()))
if a + b <= c:
    print("none")
elif a == b == c:
    print("equilateral")
elif a * a + b * b == c * c:
    print("right")
else:
    print("other")
"""
QUADRANT = """\
x = float(input())
y = float(input())
if x == 0 and y == 0:
    print("origin")
elif x * y < 0:
    print("even")
elif x + y < -100:
    print("far")
else:
    print("odd")
"""
ASK_AGAIN = """\
while True:
    try:
        age = int(input())
    except ValueError:
        print("A number, please")
        continue
    if age <= 120:
        break
    print("Too old")
print(age + 1)
"""
TAX = """\
n = int(input())
if n > 1500000:
    print(n // 2)
elif n % 400 == 0:
    print(0)
else:
    print(n)
"""
CALCULATOR = (
    "op = input()\nif op == '+':\n    print(7)\nelif op == '-':\n    print(1)\nelse:\n    print('Eh?')\n"
)
FIND = "def first(items):\n    for x in items:\n        if x < 0:\n            return x\n    return None\n"
MONTHS = "n = int(input())\n" + "".join(f"if n == {n}:\n    print({n * 31})\n" for n in range(1, 15))


def generation(reference, example, **stated):
    test = {"call": example, "returns": "0"} if "(" in example else {"stdin": example, "stdout": ""}
    fields = {"name": "A", "files": ["a.py"], "test": [test], "generate": stated}
    assignment = Assignment.model_validate(fields)
    session = session_for(Document(reference), Settings(assignment=assignment))
    found = generate(session, assignment)
    tests = (*assignment.tests, *(each.test for each in found.tests))
    reached = frozenset().union(
        *(run_test(session, each, watch=Watch()).outcome.seen.lines for each in tests)
    )
    return found, [stretch[0].lineno for _, stretch in unreached(ast.parse(reference), reached)]


@pytest.mark.parametrize(
    ("reference", "example"),
    [
        (RAINFALL, "4\n-2\n6\n9999\n"),
        (RAINFALL, "3\n9999\n"),
        (MENU, "add\n3\nquit\n"),
        (PASSWORD, "strength('tulip')"),
        (TRIANGLE, "4 6 7\n"),
        (QUADRANT, "1.5\n2.5\n"),
        (ASK_AGAIN, "20\n"),
        (TAX, "250\n"),
        (FIND, "first([3, -1, 4])"),
        (MONTHS, "3\n"),
        ("name = input()\nif name:\n    print('Hi', name)\nelse:\n    print('Who?')\n", "Kim\n"),
        ("if any(c.isupper() for c in input()):\n    print(0)\nprint(1)\n", "ab\n"),
        ("n = int(input())\nif n < 1:\n    print('Too few')\nelse:\n    print(n)\n", "4\n"),
        ("n = int(input())\nif -10 > n:\n    n = -10\nprint(n)\n", "4\n"),
        (CALCULATOR, "+\n"),
        ("if input() == 'open sesame':\n    print('Welcome')\nelse:\n    print('No')\n", "please\n"),
    ],
    ids=range(16),
)
def test_every_line_is_reached(reference, example):
    assert generation(reference, example)[1] == []


def test_no_line_is_reached_by_breaking_a_stated_rule():
    found, missed = generation(TAX, "250\n", numbers=[1, 1000])

    assert missed == [3]
    assert all(1 <= int(each.test.stdin) <= 1000 for each in found.tests)


def test_a_mere_safeguard_is_no_reason_for_input_that_is_unlikely_to_be_valid():
    reference = "n = int(input())\nhalf = n // 2 - 1\nif half < -3:\n    half = 0\nprint(half)\n"
    found, missed = generation(reference, "8\n")

    assert missed == [4]
    assert not any("-" in each.test.stdin for each in found.tests)


def test_an_input_that_is_unlike_the_examples_says_so():
    found, _ = generation(ASK_AGAIN, "20\n")

    assert all(each.departures for each in found.tests if "please" in each.test.stdout)


def inputs(reference, example):
    found, _ = generation(reference, example, tests=10)
    assert len(found.tests) >= 6
    return found, [each.test.stdin.split("\n")[:-1] for each in found.tests]


def test_the_first_value_of_a_sentinel_loop_is_no_count():
    found, typed = inputs(RAINFALL, "4\n-2\n6\n9999\n")

    assert found.values == ("whole numbers in a list",)
    assert all(lines.index("9999") == len(lines) - 1 for lines in typed)
    assert len(set(map(len, typed))) > 2


def test_records_of_two_lines_end_with_an_empty_one():
    reference = "title = input()\nwhile name := input():\n    print(title, name, int(input()) * 2)\n"
    found, typed = inputs(reference, "Marks\nkim\n7\njo\n4\n\n")

    assert found.values == ("a text", "texts in a list", "whole numbers in a list")
    assert all(lines[-1] == "" and all(map(str.isdecimal, lines[2:-1:2])) for lines in typed)
    assert len(set(map(len, typed))) > 1


def test_the_value_that_ends_a_loop_of_asking_again_is_varied():
    _, typed = inputs("while (n := int(input())) < 0:\n    print('Again')\nprint(n * n)\n", "-5\n7\n")

    assert len({lines[-1] for lines in typed}) > 2


def test_a_count_of_lines_is_still_a_count():
    found, typed = inputs("print(sum(int(input()) for _ in range(int(input()))))\n", "3\n4\n9\n2\n")

    assert found.values[0] == "a count"
    assert all(int(lines[0]) == len(lines) - 1 for lines in typed)
