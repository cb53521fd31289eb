"""`causeline check` with programs that are run."""

import json
import sys
from pathlib import Path

import pytest

from causeline.cli import main

COURSE = """version = 1
[[assignment]]
name = "Double"
files = ["double*.py"]
test = [{ stdin = "2", stdout = "4" }, { stdin = "3", stdout = "6" }]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("causeline.toml").write_text(COURSE)
    Path("double.py").write_text("n = int(input())\nprint(n * n)\n")
    Path("crash.py").write_text("import json\nprint(json.loads('{}')['key'])\n")
    Path("library.py").write_text("import numpy\nprint(numpy.ones(2)[5])\n")


def check(capsys, *arguments):
    code = main(["check", "--format", "json", *arguments])
    return code, [json.loads(line) for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize(
    ("options", "statuses", "seen"),
    [
        (["--run", "never"], ["not-allowed", "not-allowed"], 0),
        (["--python", sys.executable], ["ran", "needs-library"], 1),
        (["--run", "always"], ["ran", "ran"], 2),
    ],
)
def test_the_levels(capsys, options, statuses, seen):
    _, lines = check(capsys, *options, "crash.py", "library.py")

    assert [line["run"]["status"] for line in lines] == statuses
    assert sum(bool(finding["exception"]) for line in lines for finding in line["findings"]) == seen


def test_json_counts_the_tests(capsys):
    code, [line] = check(capsys, "double.py")
    run = line["run"]

    assert (code, line["label"]) == (1, "LogicError")
    assert (run["assignment"], run["tests_passed"], run["tests_total"]) == ("Double", 1, 2)
    assert "1 of 2" in run["message"]


def test_text_says_what_passed_and_what_was_not_run(capsys):
    Path("double_broken.py").write_text("n = int(input()\nprint(n * 2)\n")
    Path("window.py").write_text("import idlelib\n")
    main(["check", "."])
    remarks = [line for line in capsys.readouterr().out.splitlines() if ".py: " in line]

    assert remarks[:2] == [
        "double.py: Passed 1 of 2 tests for Double.",
        "library.py: Not run, because it needs `numpy`. To run it, add `--run always`.",
    ]
    assert ["idlelib" in remark for remark in remarks[2:]] == [True]


@pytest.mark.parametrize(("python", "reason"), [("./gone", "doesn't exist"), (".", "is a folder")])
def test_a_bad_python_is_one_error_before_any_file(capsys, python, reason):
    assert main(["check", "--python", python, "."]) == 2
    out, err = capsys.readouterr()
    assert (out, len(err.splitlines())) == ("", 1)
    assert reason in err


@pytest.mark.parametrize("level", ["never", "safe"])
def test_an_unusable_course_file_exits_with_2_and_hides_no_finding(capsys, level):
    Path("causeline.toml").write_text("version =")
    Path("double.py").write_text("print(totl)\n")

    assert main(["check", "--run", level, "double.py", "crash.py"]) == 2
    out, err = capsys.readouterr()
    assert "NameError in double.py:1" in out
    assert "2 files could be checked only in part." in out
    assert err.count("not valid TOML") == 1


def test_a_given_folder_is_the_project(capsys):
    Path("causeline.toml").unlink()
    Path("project/week").mkdir(parents=True)
    Path("project/marks.txt").write_text("7\n")
    Path("project/week/a.py").write_text("print(open('../marks.txt').read())\n")
    statuses = [check(capsys, path)[1][0]["run"]["status"] for path in ("project", "project/week/a.py")]

    assert statuses == ["ran", "stopped-by-guard"]
