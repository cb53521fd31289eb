"""`causeline check` against one example."""

import json
from pathlib import Path

import pytest

from causeline.cli import main

ADD = "def add(a, b):\n    return a * b\n\nprint('Sums')\nprint(add(int(input('A? ')), int(input('B? '))))\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("add.py").write_text(ADD)
    tests = 'test = [{ stdout = "never" }]'
    Path("causeline.toml").write_text(f'version = 1\n[[assignment]]\nname = "A"\nfiles = ["*.py"]\n{tests}\n')


@pytest.mark.parametrize(
    ("options", "label", "cause"),
    [
        (["--input", "2\n2", "--expect", "Sums\n4\n"], "NoError", None),
        (["--input", "2\\n2", "--expect", "Sums", "--expect", "4"], "NoError", None),
        (["--input", "2", "--input", "7", "--expect", "Sums\n9"], "LogicError", 2),
        (["--input", "2\nx"], "ValueError", 5),
        (["--input", "2", "--expect", "4"], "EOFError", 5),
        (["--call", "add(2, 2)", "--returns", "4"], "NoError", None),
        (["--call", "add(2, 7)", "--returns", "9"], "LogicError", 2),
        (["--call", "print(add(2, 2))", "--expect", "4"], "NoError", None),
        (["--call", "add('a', 'b')"], "TypeError", 2),
    ],
)
def test_the_example_is_the_only_test(capsys, options, label, cause):
    code = main(["check", "--format", "json", *options, "add.py"])
    result = json.loads(capsys.readouterr().out)

    assert (code, result["label"], result["run"]["tests_total"]) == (int(label != "NoError"), label, 1)
    assert [each["cause"]["line"] for each in result["findings"]] == ([cause] if cause else [])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--returns", "4"], "needs a call"),
        (["--call", "add(2,", "--returns", "4"], "can't read the call `add(2,`"),
        (["--call", "add(2, 2)", "--returns", "four"], "`four` is not a plain value"),
    ],
)
def test_an_unusable_example_is_refused_with_the_cause(capsys, options, said):
    assert main(["check", *options, "add.py"]) == 2
    assert said in capsys.readouterr().err


def told(capsys, source, *options):
    Path("a.py").write_text(source)
    Path("causeline.toml").unlink()
    main(["check", "--format", "json", "--depth", "fix", "--trial-seconds", "60", *options, "a.py"])
    return json.loads(capsys.readouterr().out)


def test_each_call_is_a_test(capsys):
    options = ["--call", "f(5)", "--returns", "99", "--call", "f(2)", "--returns", "4"]
    run = told(capsys, "def f(n):\n    return n * 2\n", *options)["run"]

    assert (run["tests_passed"], run["tests_total"]) == (1, 2)
    assert main(["check", *options[:-2], "a.py"]) == 2
    assert "one result for each call" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("print('Number: ', end='')", "6"),
        ("print('Type a number')", "6"),
        ("print(f'Number {1}?')", "6"),
        ("print('Type a number')", "Type a number\n6"),
        ("print(1 + 1)", "2\n6"),
    ],
)
def test_a_printed_prompt_counts_only_if_it_is_expected(capsys, prompt, expected):
    source = f"{prompt}\nn = int(input())\nprint(n * 2)\n"
    assert told(capsys, source, "--input", "3", "--expect", expected)["label"] == "NoError"


def test_an_answer_before_a_pause_is_no_prompt(capsys):
    result = told(capsys, "print('Odd')\ninput()\n", "--input", "", "--expect", "Even")
    assert "prints `Odd`" in result["findings"][0]["message"]


def test_a_mistake_in_another_function_doesnt_explain_a_call(capsys):
    other = "def total(xs):\n    t = 0\n    for x in xs:\n        t = x\n    return t\n"
    source = f"def double(n):\n    return n + 2\n{other}"
    first = told(capsys, source, "--call", "double(5)", "--returns", "10")["findings"][0]

    assert (first["rule"], first["cause"]["line"], first["effect"]["line"]) == ("wrong-answer", 2, 2)


SUM = "a = input('First: ')\nb = input('Second: ')\nprint(a + b)\n"


@pytest.mark.parametrize(
    ("source", "options", "said"),
    [
        (SUM, ["--input", "3\n4", "--expect", "7"], "`34` is what was typed, side by side"),
        (SUM, ["--input", "3\n4", "--expect", "7"], "a = int(input('First: '))"),
        (SUM, ["--input", "3\n4", "--expect", "First: 34"], "The question `First:` doesn't count"),
        ("def f(xs):\n    xs.sort()\n", ["--call", "f([2])", "--returns", "[2]"], "`f` has no `return`"),
        (SUM, ["--expect", "7"], "your test types nothing"),
        ("def f(n):\n    return n\n", ["--call", "f(5)", "--expect", "5"], "does return `5`"),
        ("def f(n):\n    return n\n", ["--call", "f(Ada)", "--returns", "5"], "put quotes around `Ada`"),
        ("def f(n):\n    return n * 0.1\n", ["--call", "f(3)", "--returns", "0.3"], "only by rounding"),
        ("import random\nprint(random.random())\n", ["--expect", "3"], "something else each time"),
    ],
)
def test_a_usual_misunderstanding_is_named(capsys, source, options, said):
    assert said in told(capsys, source, *options)["findings"][0]["message"]
