import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bench.cli import main

PROJECT = Path(__file__).parents[2]


@pytest.fixture
def compare(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")

    def run(*arguments):
        status = main(["compare", *map(str, arguments), "--run", "never", "--out", str(tmp_path / "out")])
        return status, capsys.readouterr()

    return run


@pytest.fixture
def programs(tmp_path):
    folder = tmp_path / "programs"
    folder.mkdir()
    (folder / "picture.py").write_bytes(b"\x89PNG\0\0")
    (folder / "right.py").write_text("print(1)\n")
    (folder / "typo.py").write_text("total = 1\nprint(totl)\n")
    cells = [{"cell_type": kind, "source": "age = input()\nage + 1"} for kind in ("markdown", "code")]
    (folder / "cells.ipynb").write_text(json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}))
    return folder


def saved(tmp_path, name):
    return [json.loads(line) for line in (tmp_path / f"out/compare-{name}.jsonl").read_text().splitlines()]


def test_an_install_and_its_checkout_agree(compare, programs, tmp_path):
    status, printed = compare(sys.executable, PROJECT, programs)
    assert (status, printed.out.splitlines()[0]) == (0, "0 of 3 programs differ.")
    assert "picture.py: This is not a text file" in printed.err
    labels = {answer["id"]: answer["label"][0] for answer in saved(tmp_path, "new")}
    assert labels == {"cells.ipynb": "TypeError", "right.py": "NoError", "typo.py": "NameError"}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_rule_that_a_commit_lacks_is_listed(compare, programs, tmp_path, monkeypatch):
    clone = tmp_path / "clone"
    for part in ("server", "models/shipped"):
        shutil.copytree(PROJECT / part, clone / part, ignore=shutil.ignore_patterns("__pycache__"))
    next(clone.rglob("undefined_name.py")).write_text("def check(program):\n    return []\n")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Without a rule"]):
        subprocess.run([*git, *command], cwd=clone, check=True, capture_output=True)
    monkeypatch.setattr("bench.compare.sides._PROJECT", clone)

    status, printed = compare("HEAD", PROJECT, programs)

    [change] = saved(tmp_path, "changes")
    assert (status, change["new"]["id"]) == (1, "typo.py")
    assert change["new"]["label"] == ["NameError", "likely NameError undefined-name"]
    assert change["old"]["label"] != change["new"]["label"]
    assert "1 of 3 programs differ: 1 in their label." in printed.out
    assert "Did you mean `total`?" in printed.out


def test_saved_answers_serve_only_for_the_same_programs_and_settings(compare, tmp_path, write_jsonl):
    rows = [{"id": n, "code": f"print(a{n})", "label": "NameError", "weight": 1} for n in range(5)]
    write_jsonl(tmp_path / "sample/dev.jsonl", *rows)
    compare(PROJECT, PROJECT, tmp_path / "sample", "--limit", 2)
    answers = saved(tmp_path, "old")
    answers[1]["words"][0] = "[bold]Other words[/bold]"
    write_jsonl(kept := tmp_path / "kept.jsonl", *answers)
    same = tmp_path / "out/compare-new.jsonl"

    status, printed = compare(kept, same, tmp_path / "sample", "--limit", 2)
    assert status == 1
    assert "1 of 2 programs differ: 1 in their words." in printed.out
    assert "[bold]Other words[/bold]" in printed.out

    status, printed = compare(kept, same, tmp_path / "sample", "--limit", 2, "--depth", "fix")
    assert (status, "has answers for other programs or settings" in printed.err) == (2, True)


@pytest.mark.parametrize(
    ("side", "options", "complaint"),
    [
        ("no-such-commit", [], "'no-such-commit' is no commit"),
        ("missing.jsonl", [], "Can't read missing.jsonl"),
        ("HEAD", ["--tests"], "--tests needs a corpus"),
    ],
)
def test_bad_input_is_named(compare, programs, side, options, complaint):
    status, printed = compare(side, side, programs, *options)
    assert status == 2
    assert complaint in printed.err
