import pytest

from causeline import Label
from models.recipe.labelling import foreseen_label, imports_only_plain_modules, label_program

DOUBLE = [{"stdin": "2\n", "stdout": "4\n"}, {"stdin": "0\n", "stdout": "0\n"}]


@pytest.mark.parametrize(
    ("code", "label", "line"),
    [
        ("print(int(input()) * 2, '')\nprint()", "NoError", None),
        ("print(int(open(0).read()) * 2)", "NoError", None),
        ("import sys\nprint(int(sys.stdin.buffer.read()) * 2)\nexit()\nprint(1)", "NoError", None),
        ("print(int(input('n? ')) * 2)", "LogicError", None),
        ("print(input() * 2)", "LogicError", None),
        ("while True:\n    try:\n        pass\n    except BaseException:\n        pass", "LogicError", None),
        ("while True:\n    print('x' * 1000)", "LogicError", None),
        ("x = [0] * 10 ** 12", "LogicError", None),
        ("x = 1\nreturn x", "SyntaxError", 2),
        ("if 1:\nx = 1", "IndentationError", 2),
        ("if 1:\n        x = 1\n\tx = 2", "TabError", 3),
        ("input()\ninput()", "EOFError", 2),
        ("def f():\n    return f()\nf()", "RecursionError", 2),
        ("def f():\n    n += 1\nf()", "UnboundLocalError", 2),
        ("import statistics\nstatistics.mean(5)", "TypeError", 2),
        # The crash on the second test outranks the wrong answer on the first.
        ("n = int(input())\nprint(1 / n)", "OtherError", 2),
    ],
)
def test_label_and_line(code, label, line):
    result = label_program(code, DOUBLE)
    assert (result.label, result.line) == (label, line)


def test_each_test_starts_afresh_after_the_prelude():
    code = "def add(x):\n    kept.append(x)\n    return kept"
    tests = [{"call": "add(1)", "returns": "[1.0]"}, {"code": "print(add(2))", "stdout": "[2]"}]
    result = label_program(code, tests, prelude="kept = []")
    assert (result.label, result.outputs) == (Label.NO_ERROR, ("[1]", "[2]\n"))


def test_a_call_that_does_not_fit_has_no_line():
    result = label_program("def f():\n    pass", [{"call": "f(1)", "returns": "1"}])
    assert (result.label, result.line) == (Label.TYPE_ERROR, None)


def test_an_endless_run_is_told_from_a_wrong_answer():
    assert label_program("while True:\n    pass", DOUBLE).is_endless
    assert not label_program("print(1)", DOUBLE).is_endless


def test_a_program_stopped_by_a_guard_has_no_label():
    assert label_program("import pydantic", DOUBLE).label is None


def test_the_rules_foresee_only_what_can_be_read():
    assert foreseen_label("print(twice(1))") is Label.NAME_ERROR
    assert foreseen_label("print(twice(1))", prelude="twice = abs") is Label.NO_ERROR
    assert foreseen_label("print(eval(input())[input()])") is Label.NO_ERROR


def test_files_go_to_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert label_program("open('notes', 'w').write('x')", [{}]).label is Label.NO_ERROR
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("code", "is_plain"),
    [
        ("import math, sys as system\nfrom collections.abc import Set", True),
        ("import math, os", False),
        ("x = 1; import numpy", False),
        ("if x:\n    from pathlib import Path", False),
    ],
)
def test_plain_modules(code, is_plain):
    assert imports_only_plain_modules(code) is is_plain
