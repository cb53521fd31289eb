"""The student's own Python decides what is valid, and runs the program."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from causeline.sandbox import (
    CompileError,
    Ending,
    InterpreterError,
    Limits,
    Reason,
    Runner,
    find_interpreter,
    launcher,
)
from pythons import other_python

needs_scripts = pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script as the interpreter")


def test_the_default_is_our_own_python():
    interpreter = find_interpreter(None)
    assert (interpreter.executable, interpreter.version) == (Path(sys.executable), sys.version_info[:3])
    assert interpreter.standard_modules == sys.stdlib_module_names


def test_a_bare_name_is_looked_up_on_path(monkeypatch):
    own = Path(sys.executable)
    monkeypatch.setenv("PATH", str(own.parent))
    assert find_interpreter(Path(own.name)).executable == own
    with pytest.raises(InterpreterError, match="no program called pithon on PATH"):
        find_interpreter(Path("pithon"))


def test_a_wrong_path_is_explained(tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    for name, message in (
        ("absent", "doesn't exist"),
        ("", "is a folder"),
        ("notes.txt", "can't be started"),
    ):
        with pytest.raises(InterpreterError, match=message):
            find_interpreter(tmp_path / name)


@needs_scripts
@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("hello", "not a working Python"),
        (
            '{"executable": "p", "version": [3, 8, 1], "standard_modules": [], "user_base": null}',
            "is Python 3.8",
        ),
    ],
)
def test_a_wrong_program_is_explained(tmp_path, answer, message):
    script = tmp_path / "python"
    script.write_text(f"#!/bin/sh\necho '{answer}'\n")
    script.chmod(0o755)
    with pytest.raises(InterpreterError, match=message):
        find_interpreter(script)


def test_a_hung_wrapper_is_ended_with_all_that_it_started(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "_SECONDS_TO_ANSWER", 5)
    child = f'"{sys.executable}" -c "import time; time.sleep(600)" "{tmp_path}"'
    script = tmp_path / ("python.bat" if sys.platform == "win32" else "python")
    script.write_text(f"@{child}\n" if sys.platform == "win32" else f"#!/bin/sh\n{child}\nexit\n")
    script.chmod(0o755)
    with pytest.raises(InterpreterError, match="didn't answer"):
        find_interpreter(script)
    left = [
        each for each in psutil.process_iter(["cmdline"]) if str(tmp_path) in (each.info["cmdline"] or ())
    ]
    assert not psutil.wait_procs(left, timeout=30)[1]

    script.unlink()  # it isn't started again, which would now be another error
    script.write_text("")
    with pytest.raises(InterpreterError, match="didn't answer"):
        find_interpreter(script)


def test_python_gets_its_question_however_late_causeline_is(monkeypatch):
    communicate, timeouts = subprocess.Popen.communicate, [1e-9]

    def late_at_first(process, input=None, timeout=None):
        return communicate(process, input, timeouts.pop() if timeouts else timeout)

    monkeypatch.setattr(subprocess.Popen, "communicate", late_at_first)
    monkeypatch.setattr(launcher, "_hung", {})
    assert launcher.answer_of(Path(sys.executable), "print(6 * 7)").stdout.strip() == b"42"


def test_syntax_is_checked_without_running(runner, tmp_path):
    assert runner.check_syntax(f"open({str(tmp_path / 'made')!r}, 'w')\n1 is 1") is None
    assert list(tmp_path.iterdir()) == []
    end = (2, 9) if runner.interpreter.version >= (3, 10) else ()
    assert runner.check_syntax("é = 1\nreturn 2") == CompileError(
        "SyntaxError", "'return' outside function", 2, 1, *end
    )
    assert runner.check_syntax("if 1:\npass").exception == "IndentationError"


@pytest.mark.parametrize("source", ["a\0", "'\ud800'", "-" * 99999 + "1"], ids=["null", "surrogate", "deep"])
def test_text_that_python_cannot_compile_gets_an_answer(runner, source):
    assert runner.check_syntax(source).exception.endswith("Error")


@pytest.fixture(scope="module")
def oldest_python():
    return find_interpreter(other_python("3.9"))


def test_python_3_9(oldest_python, portable, job_in_project):
    assert {"math", "random", "sys", "turtle"} <= oldest_python.standard_modules
    assert not {"pip", "tomllib"} & oldest_python.standard_modules
    with Runner(oldest_python, libraries=False, portable=portable) as runner:
        assert runner.check_syntax("match 1:\n    case 1: pass").line == 1
        source = """
            import pathlib, time
            time.sleep(999)
            pathlib.Path("data.txt").unlink()
            pathlib.Path("new.txt").write_text(input())
            print(open("new.txt").read(), pathlib.Path("data.txt").exists())
            1 / 0
        """
        outcome = runner.run(job_in_project(source, stdin="hi"))
        assert (outcome.stdout, outcome.frames[0].line, outcome.frames[0].column) == ("hi False\n", 6, None)
        assert runner.run(job_in_project("import os\nos.system('exit')")).blocked.reason is Reason.PROCESS
        endless = job_in_project("while True: pass", limits=Limits(seconds=0.1))
        assert runner.run(endless).ending is Ending.OUT_OF_TIME
