"""Repeating a student's run: with its module's arguments, with its prompts, or not at all."""

import pytest

from causeline.lsp.terminal import TerminalRun
from lsp.editor import ask, open_file, session, trusted


@pytest.mark.parametrize(
    ("command", "program", "arguments"),
    [
        ("python -m stock tea 'oat milk'", "stock.py", ("tea", "oat milk")),
        ("python -u -m shop.till 3 > out.txt", "shop/till.py", ("3",)),
        ("python -m shop stock.py", "shop/__main__.py", ("stock.py",)),
        ("python -m causeline run stock.py -m shop", "stock.py", ("-m", "shop")),
        ("python -m missing 3", None, ()),
    ],
)
def test_the_module_names_the_file_and_its_arguments(tmp_path, command, program, arguments):
    (tmp_path / "shop").mkdir()
    for name in ("stock.py", "shop/till.py", "shop/__main__.py"):
        (tmp_path / name).write_text("")
    run = TerminalRun(command, "", tmp_path, 0)

    assert (run.program([]), run.own_run().arguments) == (program and tmp_path / program, arguments)


async def test_the_steps_of_an_expectation_show_the_prompts(workspace):
    async with session(**trusted(workspace)) as client:
        uri = open_file(client, "print(int(input('N? ')) + 2)\n", (workspace / "a.py").as_uri())
        await ask(client, "expect", uri, {"stdin": "3", "stdout": "6"})
        run = await ask(client, "stepThrough", uri, 0, False)

    assert "".join(piece["text"] for piece in run["console"]) == "N? 3\n5\n"
    assert not run["isUnlikeOwnRun"]


async def test_the_steps_say_when_the_students_crash_cant_be_repeated(workspace):
    source, file = "import os\nprint(1 / (1 - os.isatty(0)))\n", workspace / "a.py"
    file.write_text(source)
    output = (
        f'Traceback (most recent call last):\n  File "{file}", line 2, in <module>\n'
        "    print(1 / (1 - os.isatty(0)))\nZeroDivisionError: division by zero\n"
    )
    async with session(**trusted(workspace)) as client:
        uri = open_file(client, source, file.as_uri())
        await ask(client, "explainRun", uri, {"command": "python a.py", "output": output, "exitCode": 1})
        run = await ask(client, "stepThrough", uri, {"finding": 0}, False)

    assert (run["ending"], run["isUnlikeOwnRun"], run["isAtCause"]) == ("finished", True, False)
