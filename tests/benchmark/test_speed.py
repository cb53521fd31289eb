"""The speed benchmark measures real work. No time is asserted."""

import json
import sys

import pytest

from bench.cli import main
from bench.speed.figure import Figure, percentile
from bench.speed.folders import check_folder, measure_check, write_programs
from bench.speed.programs import long_program, read_programs
from bench.speed.tools import Tool, ToolError, causeline


def test_every_part_is_measured_and_saved(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("bench.speed.editor.read_programs", lambda: read_programs()[:1])
    small = [
        "--edits",
        "2",
        "--limit",
        "2",
        "--megabytes",
        "1",
        "--sizes",
        "10",
        "20",
        "--typing-seconds",
        "1",
    ]

    assert main(["speed", *small, "--tools", str(tmp_path), "--out", str(tmp_path)]) == 0

    saved = json.loads(
        (tmp_path / "speed.edit+typing+start+table+check+lines+files+project.json").read_text()
    )
    figures = {each["name"]: each for part in saved["parts"].values() for each in part["figures"]}
    assert all(each["value"] > 0 for each in figures.values())
    assert figures["Edit to first diagnostics, median"]["at_most"] == 50
    assert {"  menu, crashing, median", "Verdict, 20 lines", "Memory, 20 files"} <= figures.keys()
    assert figures["Edit to first diagnostics beside 1 MB, median"]["at_most"] == 100
    assert {"Verdict, 2 tests", "A minute of typing, portable runner"} <= figures.keys()
    assert "cores" in saved["hardware"]
    assert "at most 250" in capsys.readouterr().out


def test_the_programs_are_as_long_as_is_claimed():
    assert all(95 <= len(program.code.splitlines()) <= 105 for program in read_programs())
    assert len(long_program(1000).code.splitlines()) == 1000


def test_a_tool_that_does_nothing_gets_no_time(tmp_path):
    idle = Tool("Causeline", "0", (sys.executable, "-c", "pass"))

    with pytest.raises(ToolError, match="0 of 1 files"):
        check_folder(idle, write_programs(tmp_path / "programs", ["print(1)"]), 1)


def test_another_tool_that_crashes_gets_no_time(tmp_path):
    broken = Tool("other", "0", (sys.executable, "-c", "raise SystemExit(101)"))

    with pytest.raises(ToolError, match="other exited with 101"):
        list(measure_check(causeline(), [broken], tmp_path, None, 1))


def test_percentiles_and_targets():
    assert percentile(range(40, 0, -1), 95) == 38
    assert [Figure("", value, "ms", at_most=50).is_missed for value in (50, 51)] == [False, True]
    assert [Figure("", value, "times", at_least=5).is_missed for value in (5, 4)] == [False, True]
