"""`causeline report`, from a download to the two files."""

import csv
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from causeline.cli import main
from downloads import lay_out, zipped

COURSE = """version = 1
exam = true
depth = "nudge"
run = "never"
predefined = ["screen"]
[[assignment]]
name = "Total"
files = ["total.py"]
reference = "mine.py"
[[assignment.test]]
stdout = "3"
"""
RIGHT = "print(sum(map(int, open('numbers.txt'))))"


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    lay_out(tmp_path, {"causeline.toml": COURSE, "numbers.txt": "1\n2\n", "mine.py": RIGHT})
    monkeypatch.chdir(tmp_path)


def report(tmp_path, *options):
    assert main(["report", *options, "--out", "out", "--trial-seconds", "0", "--jobs", "1"]) == 0
    with (tmp_path / "out/report.csv").open(encoding="utf-8-sig", newline="") as file:
        return {(row["student"], row["file"]): row for row in csv.DictReader(file)}


def html(tmp_path):
    return (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_a_moodle_download_with_a_course_in_exam_mode(tmp_path, capsys):
    cells = [{"cell_type": "code", "source": text} for text in ("x = 1", "print(y)")]
    work = {
        "Ann": {"total.py": RIGHT},
        "Bo": {"hw.zip": zipped({"hw/total.py": "from my import n\nprint(n)", "hw/my.py": "n = 3"})},
        "Cy": {"total.py": "n = open('numbers.txt').read()\nprint(n + 1)"},
        "Di": {"total.py": "print(4)", "causeline.toml": COURSE.replace('"3"', '"4"')},
        "Ed": {"total.py": "import os\nprint(*sorted(os.listdir()))"},
        "Flo": {"total.py": b"\0\1", "a.ipynb": json.dumps({"cells": cells}), "game.py": "screen.clear()"},
        "张三": {"essay.docx": ""},
    }
    files = {
        f"{who}_1_assignsubmission_file/{name}": text for who in work for name, text in work[who].items()
    }
    (tmp_path / "class.zip").write_bytes(zipped(files))

    rows = report(tmp_path, "class.zip", "--course", "causeline.toml", "--run-unconfined")

    assert {key: row["result"] for key, row in rows.items()} == {
        ("Ann", "total.py"): "Passes the tests",
        ("Bo", "hw.zip/hw/my.py"): "No error found",
        ("Bo", "hw.zip/hw/total.py"): "Passes the tests",
        ("Cy", "total.py"): "Crash",
        ("Di", "total.py"): "Logic error",
        ("Ed", "total.py"): "Logic error",
        ("Flo", "a.ipynb"): "Crash",
        ("Flo", "game.py"): "No error found",
        ("Flo", "total.py"): "Not checked",
        ("张三", "essay.docx"): "Not checked",
    }
    assert "`numbers.txt total.py`" in rows["Ed", "total.py"]["message"]
    assert "Line 1" in rows["Cy", "total.py"]["message"]
    assert rows["Flo", "a.ipynb"]["cause_cell"] == "2"
    assert rows["Bo", "hw.zip/hw/my.py"]["remarks"] == ""
    assert "fits no assignment" in rows["Flo", "a.ipynb"]["remarks"]
    assert "No Python file or notebook was handed in." in html(tmp_path)
    assert "10 files from 7 students" in capsys.readouterr().out


def test_without_a_course_it_rehearses_and_students_are_kept_apart(tmp_path):
    peek = f"print(open({str(tmp_path / 'class/ann/total.py')!r}).read() + 1)"
    crash = "words = input().split()\nwords.sort().pop()"
    lay_out(tmp_path / "class", {"ann/total.py": "print('Quokka')", "bo/a.py": peek, "cy/a.py": crash})
    lay_out(tmp_path / "class", {"di/a.py": RIGHT})

    rows = report(tmp_path, "class", "--data", "numbers.txt", "--run-unconfined")

    assert [rows[key]["result"] for key in (("ann", "total.py"), ("cy", "a.py"))] == [
        "No error found",
        "Crash",
    ]
    assert (rows["di", "a.py"]["label"], rows["di", "a.py"]["remarks"]) == ("NoError", "")
    assert "out of reach" in rows["bo", "a.py"]["remarks"]
    assert "Quokka" not in html(tmp_path)


def test_nothing_runs_unconfined_unless_the_instructor_insists(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CAUSELINE_PORTABLE_RUNNER", "1")
    lay_out(tmp_path / "class", {"ann/homework.py": "print(4)"})
    options = ("class", "--course", ".", "--assignment", "total", "--run", "always")

    assert report(tmp_path, *options)["ann", "homework.py"]["tests_total"] == ""
    assert "No program was run" in html(tmp_path)
    assert "No program was run" in capsys.readouterr().err

    row = report(tmp_path, *options, "--run-unconfined", "--overwrite")["ann", "homework.py"]
    assert (row["assignment"], row["label"], row["tests_total"]) == ("Total", "LogicError", "1")
    assert "unconfined" in html(tmp_path)


def test_hidden_names(tmp_path):
    work = {"Odile Quist/quist.py": "# Odi\nprint(__file__)\nopen(__file__ + 'x')", "Wren/quist.rar": ""}
    lay_out(tmp_path / "Quist and Wren", work)

    rows = report(tmp_path, "Quist and Wren", "--hide-names", "--run-unconfined")

    shown = (html(tmp_path) + str(rows)).lower()
    assert len(rows) == 2
    assert not [name for name in ("# odi", "odile", "quist", "wren", "causeline-") if name in shown]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("missing.zip", "no folder or zip named"),
        ("numbers.txt", "Give a folder, or a zip"),
        ("empty", "no Python file or notebook"),
        ("class --course missing.toml", "can't be read"),
        ("class --course . --assignment Totel", "Did you mean 'Total'?"),
        ("class --assignment Total", "needs --course"),
        ("class --out numbers.txt", "must be a folder"),
        ("class --out old", "--overwrite"),
    ],
)
def test_what_stops_a_report(tmp_path, capsys, options, complaint):
    lay_out(tmp_path, {"class/ann/a.py": "", "empty/notes.txt": "", "old/report.csv": "my marks"})

    assert main(["report", "--out", "out", "--run", "never", *options.split()]) == 2
    assert complaint in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
    assert (tmp_path / "old/report.csv").read_text() == "my marks"


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_leaves_nothing_behind(tmp_path):
    lay_out(tmp_path / "class", {f"s{n}/total.py": "while True: pass" for n in range(20)})
    (temporary := tmp_path / "tmp").mkdir()
    command = ["-m", "causeline", "report", "class", "--course", ".", "--out", "out", "--run-unconfined"]
    process = subprocess.Popen(
        [sys.executable, *command, "--jobs", "2"],
        env=os.environ | {"TMPDIR": str(temporary)},
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    while process.poll() is None and not any("total.py" in names for _, _, names in os.walk(temporary)):
        time.sleep(0.05)
    time.sleep(0.5)
    started = psutil.Process(process.pid).children(recursive=True)

    os.killpg(process.pid, signal.SIGINT)

    assert (process.communicate()[1], process.returncode) == (b"", 130)
    _, alive = psutil.wait_procs(started, timeout=5)
    assert not [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]
    assert not list(temporary.iterdir())
    assert not (tmp_path / "out").exists()


def test_under_a_locked_exam_nothing_is_claimed_beyond_the_syntax(tmp_path, machine, capsys):
    machine.policy.write_text("version = 1\n[locked]\nexam = true")
    lay_out(tmp_path, {"class/Ann/total.py": "print(1 + 'a')", "class/Bo/total.py": "print("})
    rows = report(tmp_path, "class", "--course", "causeline.toml")
    assert [row["result"] for row in rows.values()] == ["No syntax error", "Syntax error"]
    assert "No error found" not in html(tmp_path) + capsys.readouterr().out
