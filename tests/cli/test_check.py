import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from causeline import Certainty, Label, Span
from causeline.cli import main
from made_up import diagnosis, finding

CHECK = (sys.executable, "-P", "-m", "causeline", "check")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("age.py").write_text("age = input()\nprint(age + 1)\n")


def check_json(capsys, *arguments):
    code = main(["check", "--format", "json", *arguments])
    out, err = capsys.readouterr()
    return code, [json.loads(line) for line in out.splitlines()], err


def test_json_names_the_cause_and_the_effect(capsys):
    code, [line], _ = check_json(capsys, "age.py")
    first = line["findings"][0]

    assert code == 1
    assert (line["path"], line["label"], line["category"]) == ("age.py", "TypeError", "ExplicitError")
    assert (first["rule"], first["cause"]["line"], first["effect"]["line"]) == ("text-as-number", 1, 2)


def test_a_possible_finding_is_listed_and_exits_with_0(capsys, monkeypatch):
    found = finding(
        Span(2, 6, 2, 13), Span(1, 0, 1, 3), certainty=Certainty.POSSIBLE, calls=(Span(2, 0, 2, 5),)
    )
    monkeypatch.setattr(
        "causeline.cli.outcome.diagnose",
        lambda *_: diagnosis(found, probability=0.75, probabilities={Label.NO_ERROR: 0.75}),
    )
    code, [line], _ = check_json(capsys, "age.py")

    assert (code, line["label"], line["error"]) == (0, "NoError", None)
    assert (line["probability"], line["probabilities"]) == (0.75, {"NoError": 0.75})
    assert line["findings"] == [
        {
            "label": "TypeError",
            "rule": "made-up",
            "certainty": "possible",
            "message": "`age` is text.\nWhy.\nWhat now?",
            "cause": {"line": 1, "column": 1, "end_line": 1, "end_column": 4},
            "effect": {"line": 2, "column": 7, "end_line": 2, "end_column": 14},
            "calls": [{"line": 2, "column": 1, "end_line": 2, "end_column": 6}],
            "steps": [],
            "exception": None,
            "instructor_hint": None,
        }
    ]


def test_bad_files_get_their_line_and_the_rest_are_checked(capsys):
    Path("photo.py").write_bytes(b"\x89PNG\0\0")
    Path("empty").mkdir()
    code, lines, err = check_json(capsys, "gone.py", "photo.py", "empty", "age.py")

    assert code == 2
    assert [line["label"] for line in lines] == [None, None, None, "TypeError"]
    assert lines[0].keys() == lines[3].keys()
    for line, reason in zip(lines, ("no file", "not a text file", "no Python"), strict=False):
        assert reason in line["error"]
        assert f"{line['path']}: {line['error']}" in err


def test_a_file_whose_syntax_stage_failed_is_not_called_clean(capsys, monkeypatch):
    monkeypatch.setattr(
        "causeline.cli.outcome.diagnose",
        lambda *_: diagnosis(stages=(), notices=("The syntax stage failed.",)),
    )
    code, [line], _ = check_json(capsys, "age.py")

    assert (code, line["label"], line["error"]) == (2, None, "The syntax stage failed.")


def test_a_damaged_model_is_mentioned_once_and_the_rules_still_answer(capsys):
    Path("damaged").mkdir()
    Path("other.py").write_text("print(totl)\n")
    code, lines, err = check_json(capsys, "--model", "damaged", ".")

    assert (code, [line["label"] for line in lines]) == (1, ["TypeError", "NameError"])
    assert lines[0]["notices"] == lines[1]["notices"]
    assert err == f"Note: {lines[0]['notices'][0]}\n"


@pytest.mark.parametrize(
    ("arguments", "code", "text"),
    [
        (["--version"], 0, f"causeline {version('causeline')}"),
        (["check", "--model", "gone", "age.py"], 2, "no folder named 'gone'"),
        (["check", ""], 2, "a path is empty"),
        ([], 2, "{check,run,explain,"),
    ],
)
def test_arguments(capsys, arguments, code, text):
    with pytest.raises(SystemExit) as ended:
        main(arguments)

    assert ended.value.code == code
    assert text in "".join(capsys.readouterr())


def test_ctrl_c_is_quiet(capsys, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("causeline.cli.outcome.diagnose", interrupt)

    assert main(["check", "age.py"]) == 130
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("verbose", [False, True])
def test_a_traceback_is_shown_only_on_request(verbose):
    script = "import causeline.cli as c, causeline.pipeline as p; p.conclusions = None; exit(c.main())"
    command = [sys.executable, "-P", "-c", script, "check", "age.py", *["--verbose"] * verbose]
    result = subprocess.run(command, capture_output=True, text=True)

    assert result.returncode == 2
    assert "Can't check age.py: Causeline itself failed" in result.stderr
    assert ("Traceback" in result.stderr) is verbose


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_closed_pipe_is_quiet(form):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*CHECK, "--format", form, "age.py"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, timeout=120)
    os.close(writer)

    assert result.returncode == 141
    assert [line for line in result.stderr.splitlines() if not line.startswith(b"Note: ")] == []


def test_a_terminal_that_cannot_show_chinese():
    Path("作业.py").write_text("print(总数)\n", encoding="utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = subprocess.run([*CHECK, "作业.py"], capture_output=True, env=environment)

    assert result.returncode == 1
    assert rb"NameError in \u4f5c\u4e1a.py:1" in result.stdout
    assert rb"print(\u603b\u6570)" in result.stdout


def test_python_dash_m_works_beside_files_named_like_pythons_own(tmp_path):
    for name in ("token", "random", "queue"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(9)\n")
    (tmp_path / "fine.py").write_text("print(1)\n")
    command = [sys.executable, "-m", "causeline", "check", "fine.py"]

    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode == 0


def test_workers_give_the_same_report_in_the_same_order(capsys):
    Path("fine.py").write_text("print(1)\n")
    Path("empty").mkdir()
    paths = ("fine.py", "empty", "age.py", "missing.py")

    alone = check_json(capsys, "--no-trials", "--jobs", "1", *paths)

    assert check_json(capsys, "--no-trials", "--jobs", "2", *paths) == alone
    assert [line["label"] for line in alone[1]] == ["NoError", None, "TypeError", None]


@pytest.mark.parametrize(("files", "workers"), [(3, 0), (40, 1)])
def test_only_many_files_are_worth_starting_workers_for(capsys, monkeypatch, files, workers):
    started = []

    def in_order(work, items, *_, **__):
        started.append(items)
        yield from map(work, items)

    monkeypatch.setattr("causeline.cli.parallel.usable_cores", lambda: 4)
    monkeypatch.setattr("causeline.cli.parallel.in_order", in_order)
    monkeypatch.setattr("causeline.cli.outcome.diagnose", lambda *_: diagnosis())
    for number in range(files - 1):
        Path(f"{number}.py").touch()

    assert len(check_json(capsys, ".")[1]) == files
    assert len(started) == workers


@pytest.mark.parametrize("option", [["--no-trials"], ["--trial-seconds", "0"]])
def test_trial_edits_can_be_switched_off(capsys, monkeypatch, option):
    given = []
    monkeypatch.setattr(
        "causeline.cli.outcome.diagnose",
        lambda _, resolved: given.append(resolved.settings.trial_seconds) or diagnosis(),
    )

    check_json(capsys, *option, "age.py")

    assert given == [0]
