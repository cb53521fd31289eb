"""`require` and `forbid`."""

from itertools import product

import pytest

from causeline import Assignment, Depth, Document, Label, Language, Settings, Stage, diagnose
from causeline.config.course.constructs import CONSTRUCTS

MUTUAL = "def even(n):\n    return n == 0 or odd(n - 1)\ndef odd(n):\n    return n != 0 and even(n - 1)\n"
WRAPPER = "class Bag:\n    def count(self, x):\n        return self.items.count(x)\n"
EVERYTHING = """import math
class Box:
    pass
def walk(n):
    global seen
    def inner():
        nonlocal n
        yield n
    for i in [k for k in {1}][:1]:
        while n:
            break
        continue
    try:
        assert {1: lambda: f"{n}"}
    except KeyError:
        raise
    with open("a"):
        match n:
            case 1:
                return walk(0) if n else 0
"""


def found(code, *, stages=(Stage.SYNTAX, Stage.RULES), settings=None, **fields):
    assignment = Assignment(name="Task", files=["*.py"], **fields)
    document = code if isinstance(code, Document) else Document(code)
    return diagnose(document, Settings(assignment=assignment, stages=set(stages), **(settings or {})))


def lines(code, **fields):
    return [each.effect.line for each in found(code, **fields).findings if each.rule.endswith("-construct")]


@pytest.mark.parametrize(
    ("entry", "code", "line"),
    [
        ("sorted", "a = [1]\nprint(sorted(a))\nprint(sorted(a))", 2),
        ("sorted()", "order = sorted", 1),
        ("sorted", "import builtins\nbuiltins.sorted([])", 2),
        ("sorted", "sorted = True\nprint(sorted)", None),
        ("sorted", "def sorted(a):\n    return a\nprint(sorted([]), 'sorted')  # sorted", None),
        ("sorted", "def f(sorted):\n    return sorted\ndef g(a):\n    return sorted(a)", 4),
        ("sum", "a = [1]\nsum = sum(a)", 2),
        ("sum", "sum = 0\nfor n in [1]:\n    sum = sum + n", None),
        ("sum", "from numpy import sum\nsum([1])", None),
        ("str", "def f(a: str) -> str:\n    return isinstance(a, (int, str)) or type(a) == str", None),
        (".sort", "a = [1]\na.sort()", 2),
        (".sort", "class A:\n    def sort(self):\n        return 1\nA().sort()", None),
        (".sort", "import numpy as np\nnp.sort([1])", None),
        ("math", "a = 1\nfrom math import sqrt", 2),
        ("math", "math = 90\nprint(math)", None),
        ("os", "import os.path as p", 1),
        ("math.sqrt", "import math as m\nm.floor(1)\nm.sqrt(4)", 3),
        ("math.sqrt", "from math import *\nsqrt(4)", 2),
        ("sqrt", "import math\nmath.sqrt(4)", 2),
        ("loop", "a = [n for n in 'ab']\nwhile a:\n    a.pop()", 2),
        ("if", "if __name__ == '__main__':\n    print(1)", None),
        ("import", "from __future__ import annotations", None),
        ("set", "a = {}\nb = set(a)", 2),
        ("list()", "a = []\nb = list(a)", 2),
        ("recursion", MUTUAL, 2),
        ("recursion", WRAPPER, None),
        ("recursion", "class A:\n    def f(self, n):\n        return n and self.f(n - 1)", 3),
        ("recursion", "class A(dict):\n    def __init__(self):\n        super().__init__()", None),
        ("recursion", "def total(a):\n    total = sum(a)\n    return total\ntotal([])", None),
        ("recursion", "def tick(root):\n    root.after(1, tick)", None),
        ("for", "a = 1\nfor n in 'ab':\n    print(n)\nprint(a", 2),
    ],
)
def test_what_is_forbidden_is_found_on_its_line(entry, code, line):
    assert lines(code, forbid=[entry]) == ([line] if line else [])


@pytest.mark.parametrize(
    ("entry", "code"),
    [
        ("recursion", MUTUAL),
        ("recursion", "def f(n):\n    def go(k):\n        return k and go(k - 1)\n    return go(n)"),
        ("recursion", "f = lambda n: n and f(n - 1)"),
        ("recursion", "def depth(t):\n    return 1 + max(map(depth, t), default=0)"),
        ("recursion", "def depth(t):\n    return 1 + max(map(lambda c: depth(c), t), default=0)"),
        ("recursion", "class T:\n    def size(self):\n        return 1 + sum(c.size() for c in self.kids)"),
        ("recursion", "class L:\n    def __len__(self):\n        return 1 + len(self.rest)"),
        ("loop", "print([n for n in range(3)])"),
        ("dict", "print({'a': 1})"),
        ("list", "print(input().split())"),
        ("helper()", "def helper(n):\n    return n + 1"),
        ("groupby", "def f(table):\n    return table.groupby('a')"),
        ("math.sqrt", "from math import sqrt as root\nprint(root(4))"),
    ],
)
def test_any_way_of_meeting_a_requirement_counts(entry, code):
    assert lines(code, require=[entry]) == []
    assert len(lines(code, require=["while"])) == 1


@pytest.mark.parametrize(
    "code",
    [
        "",
        "# To do",
        "n = int(input())",
        'def total(n):\n    """Add up."""\nprint(total(3))',
        "def total(n):\n    return 0  # your code here",
        "def total(n):\n    raise NotImplementedError\nprint(1)",
        "def total(n):\n    return n + total(",
    ],
)
def test_a_beginning_lacks_nothing(code):
    assert lines(code, require=["recursion"]) == []


def test_a_breach_is_an_error_though_the_tests_pass():
    code = "def unused():\n    pass\ndef total(n):\n    return sum(range(n + 1))\n"
    tests = [{"call": "total(3)", "returns": "6"}]
    diagnosis = found(code, stages=Stage, require=["recursion"], forbid=["sum"], tests=tests)

    assert (diagnosis.label, diagnosis.run.tests_passed) == (Label.LOGIC_ERROR, 1)
    assert [(each.rule, each.effect.line) for each in diagnosis.findings] == [
        ("forbidden-construct", 4),
        ("required-construct", 3),
    ]


def test_a_crash_comes_before_a_breach():
    diagnosis = found(
        "a = sorted([1])\nprint(a[1])\n", stages=Stage, forbid=["sorted"], tests=[{"stdout": "1"}]
    )

    assert [each.label for each in diagnosis.findings] == [Label.INDEX_ERROR, Label.LOGIC_ERROR]


def test_no_trial_edit_brings_in_what_is_forbidden():
    def advice(**fields):
        settings, tests = {"depth": "fix", "trial_seconds": 20}, [{"call": "f([1, 5])", "returns": "5"}]
        code, stages = "def f(a):\n    return min(a)\n", set(Stage) - {Stage.MODEL}
        return found(code, stages=stages, settings=settings, tests=tests, **fields).findings[0].message

    assert "max" in advice()
    assert "max" not in advice(forbid=["max"])


def test_a_notebook_is_not_blamed_for_our_stand_ins_or_an_unread_cell():
    notebook = Document.from_cells(["display(1)\nprint(max(1, 2))", "while True print(1)"])

    assert len(lines(notebook, forbid=["eval", "max"], require=["while"])) == 1


@pytest.mark.parametrize("entry", [*CONSTRUCTS, "open"])
def test_every_construct_is_recognised_and_has_words(entry):
    for language, depth in product(Language, (Depth.NUDGE, Depth.FIX)):
        settings = {"language": language, "depth": depth}
        assert found(EVERYTHING, forbid=[entry], settings=settings).findings[-1].rule == "forbidden-construct"
        assert found("print(1)", require=[entry], settings=settings).findings[-1].rule == "required-construct"
    assert lines(EVERYTHING, require=[entry]) == []
