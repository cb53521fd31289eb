"""The student's own runs in the editor: a crash in the terminal, and what they expected."""

import asyncio
import json
import subprocess
import sys

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from lsp.editor import ask, classify, edit, open_file, session, trusted

# No guess of Causeline's gets to the crash.
SHARE = """\
def share(total, people):
    return total / people

name = input("Name? ")
guests = int(input(f"Guests of {name}? "))
people = guests - 417
print(share(100, people))
"""
DOUBLE = "def double(n):\n    return n + 2\n\nn = int(input('N? '))\nprint(double(n))\n"


def in_terminal(file, screen, typed):
    """Return a run as a terminal reports it: the `screen`, and then Python's real traceback."""
    done = subprocess.run([sys.executable, file], input=typed, capture_output=True, text=True, check=False)
    output = f"\x1b]633;C\x07{screen}{done.stderr}".replace("\n", "\r\n")
    command = f'python "{file.name}"'
    return {"command": command, "output": output, "folder": file.parent.as_uri(), "exitCode": done.returncode}


def saved(workspace, text, name="my work.py"):
    (workspace / name).write_text(text)
    return workspace / name


async def test_a_crash_in_the_terminal_is_explained_with_what_was_typed(workspace):
    file = saved(workspace, SHARE)
    run = in_terminal(file, "Name? Al\b \bda\nGuests of Ada? 417\n", "Ada\n417\n")
    async with session(**trusted(workspace)) as client:
        assert await ask(client, "programOfRun", run) == {"uri": file.as_uri(), "hasCrashed": True}
        uri = open_file(client, SHARE, file.as_uri())
        answer = await ask(client, "explainRun", uri, run)

        [finding] = answer["findings"]
        assert (finding["name"], finding["cause"]["line"], finding["effect"]["line"]) == (
            "ZeroDivisionError",
            6,
            2,
        )
        assert "You typed `Ada ⏎ 417`." in finding["message"]
        assert answer["ownRun"] == {"stdin": "Ada\n417\n", "arguments": [], "hasFailed": True}
        assert "ZeroDivisionError" in client.diagnostics[uri][1].message

        edit(client, uri, 2, f"# Sharing\n{SHARE}")
        assert (await classify(client, uri)).findings[0].cause.line == 7
        edit(client, uri, 3, f"input()\n{SHARE}")  # The old input no longer fits, which is no mistake.
        assert (await classify(client, uri)).findings == []
        edit(client, uri, 4, SHARE)
        assert (await ask(client, "forget", uri, "run"))["findings"] == []


@pytest.mark.parametrize("level", ["safe", "never"])
async def test_a_crash_that_cant_be_repeated_is_explained_from_its_traceback(workspace, level):
    source = "import subprocess\nsubprocess.run('exit 0', shell=True)\nprices = {}\nprint(prices[str(1)])\n"
    file = saved(workspace, source)
    async with session(**trusted(workspace, run=level)) as client:
        uri = open_file(client, source, file.as_uri())
        [finding] = (await ask(client, "explainRun", uri, in_terminal(file, "", "")))["findings"]
        assert (finding["label"], finding["effect"]["line"], finding["certainty"]) == (
            "KeyError",
            4,
            "proven",
        )
        assert "'1'" in finding["message"]

        edit(client, uri, 2, f"\n{source}")
        [kept] = (await classify(client, uri)).findings
        assert (kept.effect.line, kept.isOutOfDate) == (5, True)
        edit(client, uri, 3, f"\n{source}".replace("[str(1)]", ""))
        assert (await classify(client, uri)).findings == []


async def test_a_traceback_of_lines_that_have_changed_marks_nothing_and_says_why(workspace):
    file = saved(workspace, "print(int('x'))\n")
    async with session(**trusted(workspace)) as client:
        uri = open_file(client, "print(1)\n", file.as_uri())
        assert (await ask(client, "explainRun", uri, in_terminal(file, "", "")))["findings"] == []
        assert "has changed since that run" in client.messages[-1].message


async def test_an_expectation_is_a_test_that_is_kept_until_it_is_removed(workspace):
    file = saved(workspace, DOUBLE)
    async with session(**trusted(workspace)) as client:
        uri = open_file(client, DOUBLE, file.as_uri())
        await ask(client, "expect", uri, {"stdin": "5", "stdout": "11"})
        answer = await ask(client, "expect", uri, {"stdin": "5", "stdout": "10"})
        assert (answer["label"], answer["findings"][0]["cause"]["line"]) == ("LogicError", 2)
        assert (answer["run"]["testsTotal"], answer["hasNextHint"]) == (1, True)
        await ask(client, "expect", uri, {"call": "double(2)", "returns": "4"})

    async with session(**trusted(workspace)) as client:
        renamed = (workspace / "twice.py").as_uri()
        client.workspace_did_rename_files(types.RenameFilesParams([types.FileRename(uri, renamed)]))
        uri = open_file(client, DOUBLE, renamed)
        answer = await classify(client, uri)
        assert [test.verdict for test in answer.run.tests] == ["failed", "passed"]
        assert [test.example for test in answer.run.tests] == [each.key for each in answer.examples]

        edit(client, uri, 2, DOUBLE.replace("+", "*"))
        assert (await classify(client, uri)).run.testsPassed == 2
        for example in answer.examples:
            left = await ask(client, "forget", uri, example.key)
        assert (left["examples"], left["run"]["tests"]) == ([], [])
    assert sorted(each.name for each in workspace.iterdir()) == [file.name]


async def test_an_unusable_expectation_or_store_is_refused_with_the_cause(workspace, store):
    async with session(**trusted(workspace)) as client:
        uri = open_file(client, DOUBLE, (workspace / "a.py").as_uri())
        for example, said in [
            ({"call": "double(", "returns": "4"}, "can't read the call"),
            ({"call": "double(2)", "returns": "four"}, "quotes around text"),
            ({"stdin": "1"}, "Say what should be printed"),
            ({"stdout": 4}, "takes the uri"),
        ]:
            with pytest.raises(JsonRpcInvalidParams, match=said):
                await ask(client, "expect", uri, example)

        await ask(client, "expect", uri, {"stdin": "2", "stdout": "4"})
        [kept] = (store / "examples").iterdir()
        assert json.loads(kept.read_text())["version"] == 1
        kept.write_text("{")
        with pytest.raises(JsonRpcInvalidParams, match="can't be read"):
            await ask(client, "expect", uri, {"stdin": "3", "stdout": "6"})
        assert kept.read_text() == "{"


async def test_output_reads_as_in_a_terminal(workspace):
    source = "import sys\nname = input('Name? ')\ninput()\nprint('\\x1b[1mHi', name)\nsys.exit('No more.')\n"
    async with session(**trusted(workspace)) as client:
        tried = await ask(client, "tryInput", open_file(client, source), "Ada\n\n", False)

    assert "".join(piece["text"] for piece in tried["console"]) == "Name? Ada\n\nHi Ada\nNo more.\n"
    assert [each["text"] for each in tried["console"] if each["kind"] == "typed"] == ["Ada\n", "\n"]


@pytest.mark.parametrize(
    ("starter", "key"),
    [
        ("def double(n):\n    pass\n\nprint(double(2))\n", ""),
        ("# Write double() here.\n", ""),
        ("def double(n):\n    return 0  # Change this.\n", 'starter = "starter.py"'),
    ],
)
async def test_an_untouched_starter_is_not_started(workspace, starter, key):
    saved(workspace, starter, "starter.py")
    tests = 'test = [{ call = "double(2)", returns = "4" }]'
    course = (
        f'version = 1\n[[assignment]]\nname = "D"\nstatement = "Twice."\nfiles = ["d.py"]\n{key}\n{tests}\n'
    )
    saved(workspace, course, "causeline.toml")
    async with session(**trusted(workspace)) as client:
        uri = open_file(client, starter, (workspace / "d.py").as_uri())
        answer = await classify(client, uri)
        assert (answer.label, answer.findings, answer.run.status) == ("NoError", [], "not-started")
        assert (answer.assignment.statement, answer.assignment.tests[0].call) == ("Twice.", "double(2)")
        assert (await ask(client, "run", uri))["findings"]

        edit(client, uri, 2, "def double(n):\n    return n\n")
        assert (await classify(client, uri)).label == "LogicError"


async def test_an_edit_during_the_replay_doesnt_lose_the_run(workspace):
    file = saved(workspace, SHARE)
    run = in_terminal(file, "Name? Ada\nGuests of Ada? 417\n", "Ada\n417\n")
    async with session(**trusted(workspace)) as client:
        uri = open_file(client, SHARE, file.as_uri())
        explaining = asyncio.create_task(ask(client, "explainRun", uri, run))
        await asyncio.sleep(0)  # so that it is sent first
        edit(client, uri, 2, f"{SHARE}# Why?\n")

        assert (await explaining)["findings"][0]["name"] == "ZeroDivisionError"
