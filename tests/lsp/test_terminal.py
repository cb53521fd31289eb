"""Reading a run out of a terminal's text, and finding what was typed in it."""

import pytest

from causeline import Document, Settings
from causeline.lsp.terminal import TerminalRun, screen_lines
from causeline.pipeline.context import load_context
from causeline.pipeline.real_run import explain_crash, with_input
from causeline.sandbox.real_run import OwnRun

TRACEBACK = """\
Age? Traceback (most recent call last):
  File "{file}", line 3, in <module>
    print(half(agee))
               ^^^^
NameError: name 'agee' is not defined. Did you mean: 'age'?
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a b.py").write_text("")
    return tmp_path / "a b.py"


@pytest.mark.parametrize(
    ("output", "lines"),
    [
        ("ab\b \bc\r\nd", ["ac", "d"]),
        ("10%\r100%\r\n", ["100%", ""]),
        ("\x1b[1;35mNameError\x1b[0m: \x1b]633;E;x\x07no", ["NameError: no"]),
        ("abc\x1b[2D\x1b[Kx\x1b[5;1Hy", ["ax", "y"]),
    ],
)
def test_the_screen_is_what_a_terminal_leaves(output, lines):
    assert screen_lines(output) == lines


def test_a_traceback_gives_the_place_and_the_exceptions_own_message(file):
    earlier = (
        'Traceback (most recent call last):\n  File "x.py", line 1, in f\nKeyError: 1\n\nDuring handling:\n'
    )
    run = TerminalRun("python -m pkg", earlier + TRACEBACK.format(file=file), None, 1)
    crash = run.own_run().crash
    [call] = crash.calls

    assert (crash.exception, crash.message) == ("NameError", "name 'agee' is not defined")
    assert (call.frame.line, call.code[call.frame.column : call.frame.end_column]) == (3, "agee")
    assert run.program([]) == file


@pytest.mark.parametrize(
    ("output", "code"),
    [
        (TRACEBACK, 0),  # The program printed it, and went on.
        (TRACEBACK + "\nRan 2 tests in 0.1s\n", 1),
        (TRACEBACK.partition("NameError")[0] + "KeyboardInterrupt\n", 130),
        ("python: can't open file 'x.py'\n", 2),
    ],
)
def test_other_endings_are_no_crash(output, code):
    assert TerminalRun("python a.py", output, None, code).own_run().crash is None


def test_an_error_in_a_windows_callback_counts_though_the_program_went_on():
    assert TerminalRun("python a.py", f"Exception in Tkinter callback\n{TRACEBACK}", None, 0).own_run().crash


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ('python3 "a b.py" -n 3', ("-n", "3")),
        ("cd . && python -u a\\ b.py 'x y' > out.txt", ("x y",)),
        ('& "C:\\Python313\\python.exe" "a b.py"', ()),
        ("python /x/debugpy/launcher 5678 -- 'a b.py' 1", ("1",)),
    ],
)
def test_the_command_names_the_file_and_its_arguments(file, command, arguments):
    run = TerminalRun(command, "", file.parent, 0)
    assert (run.program([]), run.own_run().arguments) == (file, arguments)


def test_input_from_a_file_is_read_there_and_that_from_a_pipe_is_unknown(file):
    (file.parent / "in.txt").write_text("3\n4\n")
    assert TerminalRun("python a.py < in.txt", "7", file.parent).own_run() == OwnRun("3\n4\n")
    assert TerminalRun("echo 3 | python a.py", "7", file.parent).own_run() == OwnRun("")


@pytest.mark.parametrize(
    ("source", "screen", "typed"),
    [
        ("input('A? ')\nprint('ok')\ninput('A? ')", "A? 1\nok\nA? ", "1\n\n"),
        ("print('How many?')\nn = input()\nprint(n)\ninput()", "How many?\n2\n2\nx y", "2\nx y\n"),
        ("import sys\nprint(len(sys.stdin.readlines()))", "a\nb", "a\nb\n"),
        ("input('Menu\\n1 Tea\\n> ')", "Menu\n1 Tea\n> 1", "1\n"),
        ("import random\ninput(f'What is {random.random()}? ')", "What is 0.5? 7", "7\n"),
        ("import random\nprint('\\n' * random.randint(5, 9))\ninput('Go? ')", "\nGo? y\nbye", "y\n"),
    ],
)
def test_a_replay_tells_what_was_typed_from_what_was_printed(source, screen, typed):
    run = with_input(OwnRun(screen=screen), load_context(Document(source), Settings()), None)
    assert run == OwnRun(typed, shown=screen)


@pytest.mark.parametrize(("shown", "said"), [("41", "no position `i`"), ("Go", "may differ from yours")])
def test_a_replay_that_prints_other_numbers_tells_none_of_its_values(file, shown, said):
    printed = "i" if shown == "41" else "'Go'"
    source = f"import random\ni = random.randint(10**6, 10**7)\nprint({printed})\n[1][i]\n"
    traceback = f'  File "{file}", line 4, in <module>\n    [1][i]\nIndexError: list index out of range\n'
    run = TerminalRun("python a.py", f"{shown}\nTraceback (most recent call last):\n{traceback}", None, 1)
    context = load_context(Document(source, file), Settings(trial_seconds=0))

    [finding] = explain_crash(context, with_input(run.own_run(), context, None)).findings
    assert said in finding.message
