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
