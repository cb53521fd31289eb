"""`causeline run` beside `python`, as real processes."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

RUN = (sys.executable, "-P", "-m", "causeline", "run")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal or signals")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)


def start(command, source, *arguments, typed=""):
    Path("a.py").write_text(source)
    options = {"input": typed, "capture_output": True, "text": True, "timeout": 120, "check": False}
    done = subprocess.run([*command, "a.py", *arguments], **options)
    return done.returncode, done.stdout, done.stderr


def explained(source, *options, typed=""):
    return " ".join(start((*RUN, *options), source, typed=typed)[2].partition("\n\n")[2].split())


@pytest.mark.parametrize(
    "source",
    [
        "import os, sys\nprint(sys.argv, sys.path, __name__, sorted(os.environ.items()), sorted(globals()))",
        "import sys\nprint(input('? '), sys.stdin.readline(), sys.stdin.name, sys.stdin.read())\nsys.exit(7)",
        "import sys\nsys.exit('No more.')",
        "try:\n    1 / 0\nexcept ZeroDivisionError:\n    import traceback\n    traceback.print_exc()",
        "import os\nos.abort()",
    ],
)
def test_a_program_that_doesnt_crash_cant_tell_the_difference(source):
    python, ours = (start(each, source, "--depth", "-x", typed="a\nb\nc") for each in ([sys.executable], RUN))
    assert ours == python


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("age = input('Age? ')\nprint(age + 1)\n", "Line 1 stored `'20'` in `age`"),
        ("input()\ninput()\n", "more input than you typed"),
        ("if 1\n    pass\n", "SyntaxError in a.py:1"),
        ("def f():\n    f()\nf()\n", "RecursionError in a.py:2"),
        ("import numpy\nprint(numpy.ones(2)[int(input())])\n", "IndexError in a.py:2"),
        ("import nothing_like_it\n", "ModuleNotFoundError in a.py:1"),
    ],
)
def test_an_explanation_follows_pythons_own_traceback(source, said):
    python, ours = (start(each, source, typed="20\n") for each in ([sys.executable], RUN))
    assert ours[:2] == python[:2]
    assert ours[2].startswith(python[2])
    assert said in " ".join(ours[2].removeprefix(python[2]).split())


def test_nothing_happens_twice():
    assert "IndexError in" in explained("with open('log.txt', 'a') as log:\n    log.write('x')\n[][0]\n")
    assert Path("log.txt").read_text() == "x"


def test_a_crash_that_cant_be_repeated_is_explained_from_its_live_values():
    source = """\
import os
marks = [3, 4, 5]
if not os.path.exists("seen"):
    open("seen", "w").close()
    print(marks[len(marks)])
"""
    said = explained(source)
    assert "`marks` has no position 3" in said
    assert "couldn't repeat" in said


def test_values_are_those_of_the_real_run_though_it_changed_a_file():
    Path("n.txt").write_text("80")
    said = explained("n = int(open('n.txt').read()) - 50\nopen('n.txt', 'w').write(str(n))\nprint([1][n])\n")

    assert "no position 30" in said
    assert "-20" not in said


def test_a_replay_gets_the_real_runs_random_numbers():
    source = "import random\nrandom.random()\ni = random.randint(5, 10**9)\nprint(i)\nj = i\nprint([1][j])\n"
    _, printed, said = start(RUN, source)

    assert f"Line 3 stored `{printed.strip()}` in `i`" in said
    assert "repeat" not in said


def test_a_file_beside_a_program_that_ran_elsewhere_is_named_as_such():
    Path("work").mkdir()
    Path("work/data.txt").write_text("")
    Path("work/a.py").write_text("open('data.txt')\n")
    done = subprocess.run([*RUN, "work/a.py"], capture_output=True, text=True, check=False)

    assert "the folder that the terminal is in" in " ".join(done.stderr.split())


def test_a_password_is_not_shown():
    once = "if not os.path.exists('x'):\n    os.mkdir('x')\n    word > 8\n"
    said = explained(f"import getpass, os\nword = 'hun' + 'ter'\n{once}")

    assert "TypeError" in said
    assert "hunter" not in said


def test_removing_the_failing_line_is_no_cure():
    source = "items = [1]\nprint(items[int('3')])\n"
    said = explained(source, "--depth", "fix")

    assert "no position 3" in said
    assert "small change" not in said


def test_a_file_in_another_encoding_is_named_as_such():
    Path("a.py").write_bytes("print('你好')\n".encode("gbk"))
    done = subprocess.run([*RUN, "a.py"], capture_output=True, text=True, check=False)

    assert "UTF-8" in done.stderr.rpartition("for details")[2]


def test_a_cause_in_another_file_is_found_also_beside_one_named_like_a_module_of_ours():
    Path("ast.py").write_text("")
    Path("shop.py").write_text("def ask():\n    answer = input()\n    return answer\n")
    assert "line 2 of shop.py" in explained("import ast, shop\nprint(shop.ask() + 1)\n", typed="1\n").lower()


def test_the_course_limits_what_is_told():
    Path("causeline.toml").write_text("version = 1\nexam = true\n")
    assert explained("print(1 + '1')\n") == ""


def test_a_missing_file_gets_pythons_own_message():
    done = subprocess.run([*RUN, "gone.py"], capture_output=True, text=True, check=False)
    assert (done.returncode, "can't open file" in done.stderr) == (2, True)


@posix_only
def test_in_a_real_terminal_the_typed_text_is_known():
    keyboard, terminal = os.openpty()
    Path("a.py").write_text(
        "import sys\nassert sys.stdin.isatty()\nn = input('N? ')\nprint(sys.stdin.readline() * n)\n"
    )
    with subprocess.Popen([*RUN, "a.py"], stdin=terminal, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        for awaited, typed in ((b"N? ", b"41\nab\n"), (b"41 \xe2\x8f\x8e ab", b"")):
            while awaited not in shown:
                shown += os.read(keyboard, 4096)
            os.write(keyboard, typed)
        assert process.wait(120) == 1
    os.close(keyboard)


@posix_only
def test_ctrl_c_is_the_programs_to_handle():
    Path("a.py").write_text(
        "import time\ntry:\n    print(flush=True)\n    time.sleep(99)\nfinally:\n    print('bye')\n"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen([*RUN, "a.py"], **pipes) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        out, err = process.communicate(timeout=120)

    assert (process.returncode, out) == (-signal.SIGINT, b"bye\n")
    assert err.endswith(b"KeyboardInterrupt\n")
