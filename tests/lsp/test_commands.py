"""What a student can ask the real server for: a hint, a run with libraries, and a run on their own input."""

import pytest
from pygls.exceptions import JsonRpcInvalidParams

from lsp.editor import ask, classify, configure, edit, open_file, session, status, trusted

AGE = "age = input()\nprint(age + 1)\n"
HALF = "import json\nprint('half:', json.loads(input()) / 2)\n"
LIBRARY = "import numpy\nprint('ones')\nprint(numpy.ones(2)[5])\n"


def text(pieces):
    return "".join(piece["text"] for piece in pieces)


def next_step(answer):
    return text(answer["findings"][0]["explanation"]["nextStep"])


async def test_hints_deepen_one_at_a_time_and_last_until_the_mistake_is_mended(workspace):
    async with session(**trusted(workspace, depth="nudge")) as client:
        uri = open_file(client, AGE, (workspace / "a.py").as_uri())
        nudge = await classify(client, uri)
        assert (nudge.hasNextHint, nudge.findings[0].steps) == (True, [])

        explained = await ask(client, "nextHint", uri)
        parts = explained["findings"][0]["explanation"]
        assert {"text": "age", "isCode": True} in parts["headline"]
        assert parts["steps"]
        assert not any(step in parts["story"] for step in parts["steps"])
        assert explained["hasNextHint"]
        assert "int(" not in next_step(explained)

        fixed = await ask(client, "nextHint", uri)
        assert not fixed["hasNextHint"]
        assert "int(" in next_step(fixed)

        assert fixed["findings"][0]["explanation"]["asked"] == [
            fixed["findings"][0]["explanation"]["nextStep"]
        ]

        edit(client, uri, 2, AGE + "\n")
        assert "int(" in (await classify(client, uri)).findings[0].message
        edit(client, uri, 3, "print(1)\n")
        await classify(client, uri)
        edit(client, uri, 4, AGE)
        assert (await classify(client, uri)).findings[0].steps == []


async def test_neither_a_hint_nor_an_input_goes_beyond_the_course(workspace):
    (workspace / "causeline.toml").write_text('version = 1\ndepth = "nudge"\n')
    async with session(**trusted(workspace, depth="fix")) as client:
        uri = open_file(client, AGE, (workspace / "a.py").as_uri())
        assert not (await classify(client, uri)).hasNextHint
        for answer in (await ask(client, "nextHint", uri), await ask(client, "tryInput", uri, "1", False)):
            assert answer["findings"][0]["steps"] == []
            assert "int(" not in answer["findings"][0]["message"]


async def test_libraries_run_once_on_request_but_not_at_never(workspace):
    async with session(**trusted(workspace)) as client:
        uri = open_file(client, LIBRARY, (workspace / "a.py").as_uri())
        assert (await ask(client, "tryInput", uri, "", False))["run"]["status"] == "needs-library"
        assert (await ask(client, "tryInput", uri, "", True))["output"] == "ones\n"
        assert (await ask(client, "runWithLibraries", uri))["label"] == "IndexError"
        assert (await ask(client, "nextHint", uri))["label"] == "IndexError"
        edit(client, uri, 2, LIBRARY + "\n")
        assert await status(client, uri) == "needs-library"

        configure(client, run="never")
        assert (await ask(client, "runWithLibraries", uri))["run"]["status"] == "not-allowed"


async def test_an_input_gives_the_output_or_the_crash_which_is_then_marked(workspace):
    async with session(**trusted(workspace)) as client:
        uri = open_file(client, HALF, (workspace / "a.py").as_uri())
        good = await ask(client, "tryInput", uri, "5", False)
        assert (good["output"], good["finished"], good["label"]) == ("half: 2.5\n", True, "NoError")
        bad = await ask(client, "tryInput", uri, "[]", False)
        assert (bad["output"], bad["finished"], bad["label"]) == ("", False, "TypeError")
        assert "You typed `[]`." in bad["findings"][0]["message"]
        assert (await classify(client, uri)).label == "TypeError"
        assert client.diagnostics[uri][0].code == "TypeError"
        await ask(client, "tryInput", uri, "5", False)
        assert (await classify(client, uri)).label == "NoError"

        edit(client, uri, 2, "print('x' * 20000)\n")
        assert (await ask(client, "tryInput", uri, "", False))["isOutputCut"]
        edit(client, uri, 3, "print(1\n")
        assert (await ask(client, "tryInput", uri, "", False))["output"] is None
        assert await ask(client, "tryInput", "file:///closed.py", "", False) is None
        with pytest.raises(JsonRpcInvalidParams):
            await ask(client, "tryInput", uri)


async def test_no_command_runs_anything_without_trust(workspace):
    async with session(**trusted(workspace, trusted=False)) as client:
        uri = open_file(client, HALF, (workspace / "a.py").as_uri())
        tried = await ask(client, "tryInput", uri, "5", True)
        assert (tried["output"], tried["run"]["status"]) == (None, "not-allowed")
        assert (await ask(client, "runWithLibraries", uri))["run"]["status"] == "not-allowed"
