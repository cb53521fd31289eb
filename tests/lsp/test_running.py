"""When the real server runs a trusted workspace's programs."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from lsp.editor import (
    CRASH,
    classify,
    configure,
    edit,
    open_file,
    run_command,
    save,
    session,
    status,
    trusted,
)

COURSE = """version = 1
[[assignment]]
name = "Double"
files = ["a.py"]
test = [{{ call = "double(2)", returns = "{}" }}]
"""


async def test_rules_answer_first_and_settings_apply_without_a_restart(workspace):
    async with session(**trusted(workspace)) as client:
        uri = open_file(client, CRASH, (workspace / "a.py").as_uri())
        answer = await classify(client, uri)
        first = client.classifications[0]
        assert (first.label, first.run) == ("NoError", None)
        assert (answer.label, answer.run.status) == ("KeyError", "ran")

        configure(client, run="never")
        assert await status(client, uri) == "not-allowed"
        configure(client, run="safe", python="gone/python")
        assert await status(client, uri) == "unavailable"
        assert any(str(workspace / "gone/python") in told.message for told in client.messages)
        configure(client, python=None)
        assert await status(client, uri) == "ran"


async def test_libraries_run_only_at_always_and_on_save_or_command(workspace):
    text = "import numpy\nprint(numpy.ones(2)[5])\n"
    async with session(**trusted(workspace)) as client:
        uri = open_file(client, text, (workspace / "a.py").as_uri())
        save(client, uri)
        assert (await run_command(client, uri))["run"]["status"] == "needs-library"

        configure(client, run="always")
        waiting = (await classify(client, uri)).run
        assert (waiting.status, waiting.subject) == ("needs-library", "numpy")
        save(client, uri)
        assert (await classify(client, uri)).label == "IndexError"
        edit(client, uri, 2, text + "\n")
        assert await status(client, uri) == "needs-library"
        assert (await run_command(client, uri))["label"] == "IndexError"

        assert "causeline.run" in client.offer.execute_command_provider.commands
        assert await run_command(client, "file:///not-open.py") is None
        with pytest.raises(JsonRpcInvalidParams, match="takes one argument"):
            await run_command(client, 3)


async def test_a_program_reads_its_own_workspace_folder_and_no_other(workspace):
    (workspace / "week").mkdir()
    (workspace / "marks.txt").write_text("7\n")
    (workspace.parent / "other").mkdir()
    folders = [
        types.WorkspaceFolder(path.as_uri(), path.name) for path in (workspace.parent / "other", workspace)
    ]
    text = f"print(open({str(workspace / 'marks.txt')!r}).read())\n"
    async with session(workspace_folders=folders, initialization_options={"trusted": True}) as client:
        inside, outside = (
            open_file(client, text, f"{folder}/a.py")
            for folder in ((workspace / "week").as_uri(), folders[0].uri)
        )
        assert (await status(client, inside), await status(client, outside)) == ("ran", "stopped-by-guard")


async def test_a_changed_course_file_or_neighbour_is_followed(workspace):
    course, helper = workspace / "causeline.toml", workspace / "helper.py"
    course.write_text(COURSE.format(4))
    helper.write_text("FACTOR = 2\n")
    watching = types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True)
    capabilities = types.ClientCapabilities(
        types.WorkspaceClientCapabilities(did_change_watched_files=watching)
    )

    async def passed():
        run = (await classify(client, uri)).run
        assert (run.assignment, run.testsTotal) == ("Double", 1)
        return run.testsPassed

    async with session(capabilities, **trusted(workspace)) as client:
        text = "import helper\n\ndef double(n):\n    return n * helper.FACTOR\n"
        uri = open_file(client, text, (workspace / "a.py").as_uri())
        assert await passed() == 1

        helper.write_text("FACTOR = 30\n")
        save(client, helper.as_uri())
        assert await passed() == 0

        course.write_text(COURSE.format(60))
        assert await classify(client, open_file(client, course.read_text(), course.as_uri())) is None
        save(client, course.as_uri())
        assert await passed() == 1

        watched = [each.register_options["watchers"] for each in client.registrations]
        assert watched == [[{"globPattern": "**/causeline.toml"}], [{"globPattern": "**/*"}]]
        change = types.FileEvent(course.as_uri(), types.FileChangeType.Changed)
        for content in ("version =", COURSE.format(60), "version ="):
            course.write_text(content)
            client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([change]))
            await classify(client, uri)
        assert sum("not valid TOML" in told.message for told in client.messages) == 2


async def test_a_turtles_drawing_comes_with_its_run(workspace):
    async with session(**trusted(workspace)) as client:
        text = "from turtle import *\nhideturtle()\ncolor('red')\nforward(30)\n"
        uri = open_file(client, text, (workspace / "line.py").as_uri())
        drawing = (await classify(client, uri)).run.drawing

    [line] = drawing.figures
    assert (line.kind, line.points, line.stroke, drawing.isCut) == ("line", [0, 0, 30, 0], "#ff0000", False)
