"""A student's file that has the name of a module."""

import json
import subprocess
import sys

import pytest

from causeline import Assignment, Certainty, Document, Label, Language, Settings, diagnose

DICE = "import random\nprint(random.randint(1, 6))\n"
SUM = "\nprint(sum([1, 2]))\n"


def check(folder, files, **settings):
    """Diagnoses the first of the files."""
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    name, text = next(iter(files.items()))
    return diagnose(Document(text, folder / name), Settings(trial_seconds=0, **settings))


@pytest.mark.parametrize("name", ["random", "numbers", "turtle", "pandas"])
@pytest.mark.parametrize(
    ("language", "advice"), [(Language.ENGLISH, "another name"), (Language.SIMPLIFIED_CHINESE, "改名")]
)
def test_the_name_alone_is_only_a_warning(tmp_path, name, language, advice):
    diagnosis = check(tmp_path, {f"{name}.py": SUM}, language=language)
    [finding] = diagnosis.findings

    assert diagnosis.label is Label.NO_ERROR
    assert (finding.rule, finding.certainty, finding.effect.line) == (
        "shadowed-module",
        Certainty.POSSIBLE,
        2,
    )
    assert f"my_{name}.py" in finding.message and advice in finding.message


def test_the_warning_never_takes_the_blame_for_another_mistake(tmp_path):
    diagnosis = check(tmp_path, {"numbers.py": "print(eval('1 / 0'))\n"})

    assert [each.rule == "shadowed-module" for each in diagnosis.findings] == [False, True]
    assert diagnosis.findings[1].certainty is Certainty.POSSIBLE


@pytest.mark.parametrize(("run", "certainty"), [("never", Certainty.LIKELY), ("safe", Certainty.PROVEN)])
@pytest.mark.parametrize(
    ("files", "label", "phrase"),
    [
        ({"random.py": DICE}, Label.OTHER_ERROR, "imports itself"),
        ({"turtle.py": "import turtle as t\nt.forward(9)\n"}, Label.OTHER_ERROR, "no `forward`"),
        ({"turtle.py": "from turtle import *\nforward(9)\n"}, Label.NAME_ERROR, "imports itself"),
        ({"matplotlib.py": "import matplotlib.pyplot as plt\n"}, Label.OTHER_ERROR, "imports itself"),
        ({"dice.py": DICE, "random.py": SUM}, Label.OTHER_ERROR, "Your `random.py` has no `randint`"),
        ({"dice.py": DICE, "random.py": DICE}, Label.OTHER_ERROR, "loads your file `random.py`"),
        ({"dice.py": "from random import choice\n", "random.py": SUM}, Label.OTHER_ERROR, "no `choice`"),
        (
            {"dice.py": "from random import *\nchoice('ab')\n", "random.py": SUM},
            Label.NAME_ERROR,
            "no `choice`",
        ),
    ],
)
def test_using_what_the_file_lacks_is_an_error(tmp_path, files, label, phrase, run, certainty):
    diagnosis = check(tmp_path, files, run=run)
    [finding] = diagnosis.findings

    assert (diagnosis.label, finding.rule, finding.certainty) == (label, "shadowed-module", certainty)
    assert finding.cause.line == 1
    assert phrase in finding.message


@pytest.mark.parametrize("program", ["half.py", "numbers.py"])
def test_a_run_shows_that_another_module_wanted_it(tmp_path, program):
    files = {program: "x = 1\nimport fractions\n"}
    [finding] = check(tmp_path, files | {"numbers.py": files.get("numbers.py", SUM)}).findings

    assert (finding.rule, finding.certainty, finding.cause.line) == ("shadowed-module", Certainty.PROVEN, 2)
    assert "itself imports `numbers`" in finding.message


@pytest.mark.parametrize(
    ("files", "settings"),
    [
        ({"code.py": SUM}, {}),
        ({"test.py": SUM}, {}),
        ({"time.py": "import time\nprint(time.time())\n"}, {}),
        ({"Random.py": DICE}, {}),
        ({"dice.py": DICE, "Random.py": SUM}, {}),
        ({"sum.py": SUM, "random.py": SUM}, {}),
        ({"random.py": SUM, "__init__.py": ""}, {}),
        ({"shop.py": "import queue\nqueue.join()\n", "queue.py": "def join():\n    return 1\n"}, {}),
        ({"a.py": "from statistics import sqrt\n", "statistics.py": "from math import *\n"}, {}),
        ({"a.py": "try:\n    from csv import x\nexcept ImportError:\n    x = 1\n", "csv.py": ""}, {}),
        ({"numbers.py": SUM}, {"rules_off": ("shadowed-module",)}),
        ({"numbers.py": SUM}, {"assignment": Assignment(name="Numbers", files=("week1/numbers.py",))}),
        ({"numbers.py": SUM}, {"exam": True}),
    ],
)
def test_where_nothing_is_said(tmp_path, files, settings):
    assert check(tmp_path, files, **settings).findings == ()


@pytest.mark.parametrize("start", [["-m", "causeline"], ["-B", "-X", "utf8", "-mcauseline"]])
def test_the_command_warns_and_is_not_fooled_itself(tmp_path, start):
    names = ["numbers.py", "random.py", "token.py"]
    for name in names:
        (tmp_path / name).write_text("open('imported', 'w')\n")
    command = [sys.executable, *start, "check", "--format", "json", "."]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    results = [json.loads(line) for line in done.stdout.splitlines()]

    assert (done.returncode, done.stderr) == (0, "")
    assert [[each["rule"] for each in result["findings"]] for result in results] == [["shadowed-module"]] * 3
    assert sorted(path.name for path in tmp_path.iterdir()) == names
