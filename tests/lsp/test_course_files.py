"""Editing causeline.toml."""

import pytest
from lsprotocol import types

from causeline.lsp.course_files import completions
from lsp.editor import classify, edit, hover, open_file, session, trusted

HEAD = 'version = 1\n[[assignment]]\nname = "A"\nfiles = ["a.py"]\n'


async def marks(client, uri):
    await hover(client, uri, types.Position(0, 0))  # Its answer comes after the diagnostics.
    return [(mark.range.start.line + 1, mark.message) for mark in client.diagnostics.get(uri, ())]


def changed_on_disk(client, path, kind=types.FileChangeType.Changed):
    event = types.FileEvent(path.as_uri(), kind)
    client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))


async def test_an_open_course_file_is_checked_as_it_is_typed(workspace):
    course = workspace / "causeline.toml"
    course.write_text(HEAD + "prompts = 1\n")
    async with session(**trusted(workspace)) as client:
        uri = open_file(client, HEAD, course.as_uri())
        edit(client, uri, 2, HEAD + 'forbids = ["for"]\n\ntime_limit = 0\n')
        changed_on_disk(client, course)
        assert await marks(client, uri) == [
            (5, "`forbids` of assignment 1 is not a known key; write `forbid`."),
            (7, "`time_limit` of assignment 1 must be at least 0.1."),
        ]
        assert "CPU time" in (await hover(client, uri, types.Position(6, 3))).contents.value

        edit(client, uri, 3, HEAD)
        assert await marks(client, uri) == []

        client.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))
        assert [line for line, _ in await marks(client, uri)] == [5]

        course.unlink()
        changed_on_disk(client, course, types.FileChangeType.Deleted)
        assert await marks(client, uri) == []


async def test_a_saved_course_file_is_marked_and_applies_to_open_programs(workspace):
    course = workspace / "causeline.toml"
    course.write_text(HEAD + 'forbid = ["sortd"]\n')
    async with session(**trusted(workspace)) as client:
        uri = open_file(client, "print(sorted([2, 1]))\n", (workspace / "a.py").as_uri())
        assert (await classify(client, uri)).label == "NoError"
        assert [line for line, _ in await marks(client, course.as_uri())] == [5]

        course.write_text(HEAD + 'forbid = ["sorted"]\nhints.forbidden-construct = "Swap them."\n')
        changed_on_disk(client, course)
        assert (await classify(client, uri)).findings[0].instructor_hint == "Swap them."
        [(_, message)] = await marks(client, uri)
        assert message.endswith("Your instructor's hint: Swap them.")
        assert await marks(client, course.as_uri()) == []


async def test_completion_is_offered_for_course_files_alone(workspace):
    wanted = types.CompletionClientCapabilities(dynamic_registration=True)
    capabilities = types.ClientCapabilities(
        text_document=types.TextDocumentClientCapabilities(completion=wanted)
    )
    async with session(capabilities, **trusted(workspace)) as client:
        file = types.TextDocumentIdentifier(open_file(client, "ver", (workspace / "causeline.toml").as_uri()))
        items = await client.text_document_completion_async(
            types.CompletionParams(file, types.Position(0, 3))
        )

        assert "version" in [item.label for item in items]
        assert client.offer.completion_provider is None
        assert client.registrations[0].register_options["documentSelector"] == [
            {"pattern": "**/causeline.toml"}
        ]


def completed(text):
    """Each way in which the line with the | can be completed."""
    above, line = text.split("\n")[:-1], text.split("\n")[-1]
    position = types.Position(len(above), line.index("|"))
    edits = (item.text_edit for item in completions(text.replace("|", ""), position, "utf-16"))
    line = line.replace("|", "")
    return [line[: e.range.start.character] + e.new_text + line[e.range.end.character :] for e in edits]


@pytest.mark.parametrize(
    ("typed", "offered", "not_offered"),
    [
        ("ti|", "time_limit = ", "name = "),
        ("ti|me = 1", "time_limit = 1", "stdout = 1"),
        ("[[assignment.test]]\n|", "stdout = ", "forbid = "),
        ("[[as|]]", "[[assignment.test]]", "[[hints]]"),
        ("[assignment.h|]", "[assignment.hints]", "[assignment.test]"),
        ("[assignment.hints]\nwrong-|", "wrong-answer = ", "name = "),
        ('compare = "l|"', 'compare = "loose"', "compare = true"),
        ("prompts = |", "prompts = false", 'prompts = "loose"'),
        ('forbid = [\n  "for", "wh|"]', '  "for", "while"]', '  "for", "loose"]'),
        ("test = [{ std| }]", "test = [{ stdin =  }]", "test = [{ forbid =  }]"),
    ],
)
def test_completion_follows_the_table_and_the_key(typed, offered, not_offered):
    assert offered in completed(HEAD + typed)
    assert not_offered not in completed(HEAD + typed)


@pytest.mark.parametrize("typed", ["# ti|", 'statement = "The ti|', 'statement = """\nti|'])
def test_nothing_is_completed_in_prose(typed):
    assert completed(HEAD + typed) == []
