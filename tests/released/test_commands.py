"""The commands: their flags and choices, their exit codes, and the JSON of `check`."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

RUN = ["--run {never,safe,always}", "--python PATH"]
LANGUAGE, DEPTH = "--language {en,zh-cn}", "--depth {nudge,explain,fix}"
TRIALS = ["--trial-seconds N", "--no-trials"]
FLAGS = {
    "check": [*RUN, LANGUAGE, DEPTH, *TRIALS, "--format {text,json}", "--model DIR", "--jobs N"],
    "explain": [*RUN, LANGUAGE, DEPTH, *TRIALS, "--yes"],
    "course": [],
    "course init": [],
    "course check": [*RUN, "--strict"],
    "course build": [*RUN, "--out DIR", "--yes", "--drop N,N", "--include GLOB"],
    "course import": [
        *(*RUN, "--out DIR", "--like-python3 TYPE"),
        *("--with-answers", "--with-hidden-tests", "--with-templates"),
    ],
    "course schema": ["--force"],
    "report": [
        *(*RUN, LANGUAGE, *TRIALS, "--out DIR", "--course FILE", "--assignment NAME", "--data PATH"),
        *("--hide-names", "--overwrite", "--run-unconfined", "--jobs N"),
    ],
    "requests": [LANGUAGE, "--allow", "--refuse", "--forget"],
    "doctor": [*RUN, LANGUAGE, DEPTH, *TRIALS, "--model DIR"],
    "serve": ["--stdio"],
}
AGE = "age = input()\nprint(age + 1)\n"
FILE_FIELDS = {
    *("path", "label", "category", "probability", "probabilities"),
    *("kinds", "findings", "run", "notices", "error"),
}


def place(line, column, end_column, **more):
    return {"line": line, "column": column, "end_line": line, "end_column": end_column, **more}


def has(found, **fields):
    return {key: found[key] for key in fields} == fields


@pytest.mark.parametrize("name", FLAGS)
def test_the_flags(name, command):
    shown = command(*name.split(), "--help")
    offered = dict(re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+) ?(\S*)", shown.out))

    assert shown.code == 0
    for flag, _, value in (each.partition(" ") for each in [*FLAGS[name], "--help", "--verbose"]):
        assert bool(offered[flag]) == bool(value), flag
        if value.startswith("{"):
            assert set(value.strip("{}").split(",")) <= set(offered[flag].strip("{}").split(","))


def test_the_version(command):
    shown = command("--version")

    assert shown.code == 0
    assert re.match(r"causeline \d+\.\d+", shown.out)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("check good.py", 0),
        ("check good.py age.py", 1),
        ("check . --jobs 1", 1),
        ("check age.py missing.py", 2),
        ("check good.py --run sometimes", 2),
        ("check good.py --python ./no-python", 2),
        ("check", 2),
        ("", 2),
        ("explain good.py", 2),
        ("doctor", 0),
        ("doctor good.py --model ./no-model", 2),
        ("course check", 2),
        ("course build --out pack --yes", 2),
        ("course import good.py --out week", 2),
        ("report missing.zip --out report", 2),
    ],
)
def test_an_exit_code(arguments, code, command):
    Path("good.py").write_text("print(1)\n")
    Path("age.py").write_text(AGE)

    assert command(*arguments.split()).code == code


def test_a_process_exits_with_the_code(folder):
    Path("age.py").write_text(AGE)
    arguments = [sys.executable, "-m", "causeline", "check", "--run", "never", "age.py"]
    done = subprocess.run(arguments, capture_output=True, text=True)

    assert done.returncode == 1
    assert "TypeError in age.py:2" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe in another way.")
def test_a_closed_pipe(folder):
    Path("age.py").write_text(AGE)
    reading, writing = os.pipe()
    os.close(reading)
    arguments = [sys.executable, "-m", "causeline", "check", "--run", "never", "--format", "json", "age.py"]

    with os.fdopen(writing) as pipe:
        assert subprocess.run(arguments, stdout=pipe).returncode == 141


def test_ctrl_c(command, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    Path("age.py").write_text(AGE)
    with monkeypatch.context() as patch:
        patch.setattr(sys.stdout, "write", interrupt)
        assert command("check", "--run", "never", "--format", "json", "age.py").code == 130


def test_the_course_commands(command, files):
    assert command("course", "init").code == 0
    assert command("course", "init").code == 2
    assert command("course", "schema").code == 0
    assert "assignment" in json.loads(Path("causeline.schema.json").read_bytes())["properties"]
    assert command("course", "import", files / "quiz.xml", "--out", "week").code == 0
    assert Path("week/square/square.py").is_file()
    # It has no reference, which is worth a warning.
    assert command("course", "check", "week").code == 0
    assert command("course", "check", "week", "--strict").code == 1
    shutil.copytree(files / "import", "wrong")
    shutil.copy("wrong/square/square.py", "wrong/solutions/square.py")
    assert command("course", "check", "wrong").code == 1


def test_a_report(command):
    Path("class/ann").mkdir(parents=True)
    Path("class/ann/age.py").write_text(AGE)

    assert command("report", "class", "--out", "out", "--run", "never", "--jobs", "1").code == 0
    [row] = csv.DictReader(Path("out/report.csv").read_text("utf-8-sig").splitlines())
    assert has(row, student="ann", label="TypeError", rule="text-as-number", cause_line="1", effect_line="2")
    assert set(row) >= {
        *("assignment", "file", "late", "result", "tests_passed", "tests_total", "certainty"),
        *("cause_cell", "effect_cell", "message", "other_rules", "remarks"),
    }
    assert Path("out/report.html").is_file()


def test_the_json_of_a_file(check):
    found = check("age.py", "def older(age):\n    return age + 1\n\n\nage = input()\nprint(older(age))\n")
    [finding] = found["findings"]

    assert set(found) >= FILE_FIELDS
    assert has(found, path="age.py", label="TypeError", category="ExplicitError", probability=1)
    assert has(found, notices=[], error=None)
    assert found["kinds"][0] == "TypeError"
    assert len(found["probabilities"]) == 14
    assert has(finding, label="TypeError", rule="text-as-number", certainty="proven", instructor_hint=None)
    assert has(finding, cause=place(5, 7, 14), effect=place(2, 12, 19), calls=[place(6, 7, 17)])
    assert finding["exception"] == 'TypeError: can only concatenate str (not "int") to str'
    assert "`age`" in finding["message"]
    assert finding["steps"][0]["place"]["line"] == 5 and finding["steps"][0]["text"]
    assert has(found["run"], status="ran", subject=None, assignment=None, tests_passed=0, tests_total=0)
    assert found["run"]["message"]


def test_the_json_of_a_notebook(check):
    texts = [("markdown", "# Age"), ("code", "age = input()"), ("code", "名 = age + 1\nprint(名)")]
    cells = [{"cell_type": kind, "metadata": {}, "source": text} for kind, text in texts]
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells}
    found = check("age.ipynb", json.dumps(notebook), "--run", "never")

    assert set(found) >= FILE_FIELDS
    assert has(found["findings"][0], cause=place(1, 7, 14, cell=2), effect=place(1, 5, 12, cell=3))
    assert has(found["findings"][0], certainty="likely", calls=[], steps=[], exception=None)
    assert found["run"]["status"] == "not-allowed"


def test_the_json_of_a_refused_file(check):
    found = check("binary.py", "\0\1\2")

    assert has(found, path="binary.py", label=None, category=None, probability=None, probabilities={})
    assert has(found, kinds=[], findings=[], run=None, notices=[])
    assert isinstance(found["error"], str)


def test_json_is_a_line_of_ascii_for_each_file(command):
    for name in ("a.py", "b.py"):
        Path(name).write_text(AGE)
    out = command("check", ".", "--format", "json", "--run", "never", "--language", "zh-cn").out

    assert out.isascii()
    assert [json.loads(line)["path"] for line in out.splitlines()] == ["a.py", "b.py"]
