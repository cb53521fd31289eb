import json

import pytest

from causeline import Assignment, CourseTest, Document, Label, Language, RunStatus, Settings, Stage, diagnose
from causeline.cli import main

SETTINGS = Settings(stages=frozenset(Stage) - {Stage.MODEL}, trial_seconds=0)
METHOD = "class Dog:\n    def bark(self):\n        print('woof')\n\nrex = Dog()\n"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "age = int(input())\nif age > 17:\n    print('adult')\nelse:\n    print('child')\n",
        "def double(n):\n    '''Twice n.'''\n    global calls\n    return n * 2\n",
        "class Empty:\n    pass\n\nsize: int\ntotal = (\n    1\n    + 2\n)\nprint(total)\n",
    ],
)
def test_a_program_of_which_every_line_ran_is_complete(text):
    run = diagnose(Document(text), SETTINGS).run

    assert (run.is_complete, str(run.words)) == (True, "The program was run.")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (METHOD, "never reached the code that starts on line 3, so"),
        (
            "debug = 0\nif debug:\n    print(1)\n    print(2)\n"
            "try:\n    print(3)\nexcept OSError:\n    print(4)\n",
            "on lines 3, 8, so",
        ),
        ("debug = 0\n" + "if debug:\n    print(1)\n" * 6, "on lines 3, 5, 7, 9 and elsewhere"),
        (
            "import sys\nprint(open(sys.argv[1]))\nprint('done')\n",
            "none of the input that Causeline guessed got past line 2.",
        ),
        (
            "import time\nwhile True:\n    print(time.time())\n    time.sleep(1)\n",
            "still going when Causeline stopped it",
        ),
    ],
)
def test_a_run_that_left_something_out_says_what(text, said):
    diagnosis = diagnose(Document(text), SETTINGS)
    chinese = diagnose(Document(text), SETTINGS.model_copy(update={"language": Language.SIMPLIFIED_CHINESE}))

    assert (diagnosis.label, diagnosis.run.status) == (Label.NO_ERROR, RunStatus.RAN)
    assert not diagnosis.run.is_complete
    assert said in str(diagnosis.run.words)
    assert "运行" in str(chinese.run.words)


def test_a_crash_that_is_shown_is_not_put_down_to_a_guess_nor_a_syntax_error_called_run():
    crashed, unread = (diagnose(Document(text), SETTINGS).run for text in ("print(1 / 0)\n", "print(1\n"))

    assert str(crashed.words) == "Not run to the end, so part of the program is untested."
    assert str(unread.words) == "Not run as it stands: Python can't read it yet."


def test_a_notebook_names_the_cell_that_was_not_reached():
    run = diagnose(Document.from_cells(["x = 1", METHOD]), SETTINGS).run

    assert "starts on line 3 of cell 2," in str(run.words)


def test_tests_that_all_ran_are_complete():
    assignment = Assignment(name="Dog", files=("*",), test=(CourseTest(stdout=""),))

    assert diagnose(Document(METHOD), SETTINGS.model_copy(update={"assignment": assignment})).run.is_complete


@pytest.mark.parametrize(("text", "options"), [(METHOD, []), ("print(1)\n", ["--run", "never"])])
def test_the_terminal_says_that_a_file_was_not_run_in_full(tmp_path, capsys, text, options):
    (file := tmp_path / "a.py").write_text(text)

    assert main(["check", str(file), *options]) == 0
    printed = capsys.readouterr().out
    assert "Found no errors in 1 file. 1 file was not run in full" in printed
    assert ("never reached the code that starts on line 3" in printed) == (not options)
    main(["check", str(file), "--format", "json", *options])
    assert json.loads(capsys.readouterr().out)["run"]["complete"] is False


def test_the_calls_of_a_classic_exercise_count_as_reaching_its_lines():
    text = "def is_even(n):\n    if n % 2:\n        return False\n    return True\n\nprint(is_even(2))\n"

    assert diagnose(Document(text), SETTINGS).run.is_complete
