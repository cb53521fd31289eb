"""The real server, in a process of its own, through pytest-lsp's client."""

import sys

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pytest_lsp import client_capabilities

from lsp.editor import classify, edit, hover, open_file, session


async def test_a_students_session():
    async with session(client_capabilities("visual-studio-code")) as client:
        assert client.offer.text_document_sync.change == types.TextDocumentSyncKind.Full
        uri = open_file(client, "age = input()\nprint(age + 1)\n")
        answer = await classify(client, uri)

        assert (answer.label, answer.category, answer.version) == ("TypeError", "ExplicitError", 1)
        assert client.classifications[-1] == answer
        found = client.diagnostics[uri][0]
        cause = found.related_information[0].location
        assert (found.code, found.source, found.range.start.line) == ("TypeError", "causeline", 1)
        assert (cause.uri, cause.range.start.line) == (uri, 0)
        assert "line 1" in found.message.lower()
        for place in (found.range.start, cause.range.start):
            contents = (await hover(client, uri, place)).contents
            assert contents.kind == types.MarkupKind.Markdown
            assert "A TypeError means" in contents.value

        # The line being typed is held back, and then shown with no further message from the editor.
        published = client.protocol.wait_for_notification_async(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        edit(client, uri, 2, "age = input()\nprint(age\n")
        assert (await published).version == 2
        answer = await classify(client, uri)
        assert (answer.label, answer.probability) == ("SyntaxError", 1)
        assert client.diagnostics[uri][0].code == "SyntaxError"

        for version in range(3, 30):
            edit(client, uri, version, f"print(totl{version})\n")
        assert (await classify(client, uri)).version == 29
        assert "totl29" in client.diagnostics[uri][0].message

        client.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))
        assert await classify(client, uri) is None
        assert await hover(client, uri, types.Position(0, 7)) is None
        assert not client.diagnostics[uri]
        with pytest.raises(JsonRpcInvalidParams, match="takes"):
            await client.protocol.send_request_async("causeline/classify", {})


@pytest.mark.parametrize(("encoding", "start"), [("utf-8", 20), ("utf-16", 14), ("utf-32", 13)])
async def test_positions_in_the_negotiated_encoding(encoding, start):
    general = types.GeneralClientCapabilities(position_encodings=[encoding])
    async with session(types.ClientCapabilities(general=general)) as client:
        uri = open_file(client, '# \f \u2028\r\nprint("😀你好", totl)\r\n', "untitled:Untitled-1")
        await classify(client, uri)
        expected = types.Range(types.Position(1, start), types.Position(1, start + 4))

        assert client.offer.position_encoding == encoding
        assert client.diagnostics[uri][0].range == expected
        answer = await hover(client, uri, expected.start)
        assert (answer.range, answer.contents.kind) == (expected, types.MarkupKind.PlainText)


async def test_settings_and_a_damaged_model(tmp_path):
    (tmp_path / "empty").mkdir()
    capabilities = types.ClientCapabilities(workspace=types.WorkspaceClientCapabilities(configuration=True))
    async with session(
        capabilities, root_uri=tmp_path.as_uri(), initialization_options={"model": 3}
    ) as client:
        assert "'model' can't be used" in client.messages.pop().message

        client.workspace_did_change_configuration(
            types.DidChangeConfigurationParams({"causeline": {"model": "empty"}})
        )
        await classify(client, "file:///not-open.py")
        for name in ("a", "b"):
            uri = open_file(client, "print(totl)\n", f"file:///{name}.py")
            assert (await classify(client, uri)).label == "NameError"
        assert ["model" in told.message for told in client.messages] == [True]

        client.set_configuration({"model": "gone"}, section="causeline")
        told = client.protocol.wait_for_notification_async(types.WINDOW_SHOW_MESSAGE)
        client.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))
        assert str(tmp_path / "gone") in (await told).message


NOISY_SERVER = """
import os, sys, causeline
real = causeline.analyse
def noisy(*arguments):
    print("Content-Length: 9999\\r\\n\\r", flush=True)
    os.write(1, b"Content-Length: 9999\\r\\n\\r\\n")
    yield from real(*arguments)
causeline.analyse = noisy
from causeline.cli import main
sys.exit(main(["serve", "--stdio"]))
"""


async def test_stray_output_does_not_break_the_protocol():
    async with session(command=(sys.executable, "-P", "-c", NOISY_SERVER)) as client:
        assert (await classify(client, open_file(client, "print(\n"))).label == "SyntaxError"


async def test_students_modules_in_the_working_directory_are_not_imported(tmp_path):
    for name in ("random", "token", "queue", "numbers"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported')\n")
    async with session(folder=tmp_path) as client:
        assert (await classify(client, open_file(client, "print(\n"))).label == "SyntaxError"
        own = await classify(client, open_file(client, "print(1)\n", (tmp_path / "random.py").as_uri()))
        assert (own.label, [finding.rule for finding in own.findings]) == ("NoError", ["shadowed-module"])
