"""Second opinions through the real language server."""

import asyncio

from lsprotocol import types

from llm.stand_in import PROGRAM, SILENCE, claim, claiming, failure
from lsp.editor import classify, configure, edit, hover, open_file, save, session, trusted, until

TWO_KINDS = PROGRAM + "print(missing)\n"
MARKDOWN = types.ClientCapabilities(
    text_document=types.TextDocumentClientCapabilities(
        hover=types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown])
    )
)


async def agree(question):
    return question.actions[0]


async def command(client, name, uri):
    answer = await client.workspace_execute_command_async(
        types.ExecuteCommandParams(f"causeline.{name}", [uri])
    )
    return answer["llm"]


async def actions(client, uri):
    """Whether each one asks the LLM. lsprotocol's client side reads an action's command as text."""
    context = types.CodeActionContext(list(client.diagnostics[uri]))
    place = types.Range(types.Position(3, 0), types.Position(3, 0))
    params = types.CodeActionParams(types.TextDocumentIdentifier(uri), place, context)
    return [
        "causeline.askLlm" in str(action.command)
        for action in await client.text_document_code_action_async(params)
    ]


async def test_asking_from_a_code_action(llm, other, tmp_path, monkeypatch):
    monkeypatch.setenv("CAUSELINE_LLM_KEY", "key-of-the-test")
    llm.answers = [claiming(claim(explanation="It is _text_, #not a number!")), failure(401), SILENCE]
    choices = [1, 0, 0]

    async def choose(question):
        return question.actions[choices.pop(0)]

    async with session(MARKDOWN, reply=choose, **trusted(tmp_path, run="never")) as client:
        uri = open_file(client, TWO_KINDS, (tmp_path / "a.py").as_uri())
        save(client, uri)
        assert (await classify(client, uri)).llm.state == "idle"
        assert await actions(client, uri) == [True]
        assert not client.questions

        assert (await command(client, "askLlm", uri))["remarks"][0] == "Nothing was sent."
        assert not llm.requests and llm.host in client.questions[0].message

        answer = await command(client, "askLlm", uri)
        assert (answer["state"], answer["remarks"][-1]) == ("answered", "Questions left today: 19 of 20.")
        assert [mark.source for mark in client.diagnostics[uri]].count("causeline (AI)") == 1
        shown = (await hover(client, uri, types.Position(3, 8))).contents.value
        assert "**AI-written: " in shown and shown.endswith(r"It is \_text\_, \#not a number\!")

        edit(client, uri, 2, PROGRAM)
        assert (await classify(client, uri)).llm.errors == []
        assert "wants a valid key" in (await command(client, "askLlm", uri))["remarks"][0]
        assert {mark.source for mark in client.diagnostics[uri]} == {"causeline"}

        for cancel in (lambda: command(client, "cancelLlm", uri), lambda: _edited(client, uri)):
            count = len(llm.requests)
            asking = asyncio.create_task(command(client, "askLlm", uri))
            await until(lambda count=count: len(llm.requests) > count)
            assert (await classify(client, uri)).llm.state == "asking"
            await cancel()
            assert (await asking)["state"] == "idle"
            await until(llm.hung_up.is_set)
            llm.hung_up.clear()

        # As a workspace's settings might.
        configure(client, llmUrl=other.url)
        await command(client, "askLlm", uri)
        assert other.host in client.questions[-1].message and len(client.questions) == 3
        assert "authorization" in llm.headers[0] and "authorization" not in other.headers[0]


async def _edited(client, uri):
    edit(client, uri, 3, PROGRAM + "\n")


async def test_a_course_asks_on_save_only_in_doubt_and_never_on_a_keystroke(llm, tmp_path):
    (tmp_path / "causeline.toml").write_text('version = 1\nllm = "on-save"')
    async with session(reply=agree, **trusted(tmp_path, run="never")) as client:
        uri = open_file(client, "print(1\n", (tmp_path / "a.py").as_uri())
        file = types.TextDocumentIdentifier(uri)
        save(client, uri)
        await classify(client, uri)
        edit(client, uri, 2, TWO_KINDS)
        await classify(client, uri)
        client.text_document_will_save(
            types.WillSaveTextDocumentParams(file, types.TextDocumentSaveReason.AfterDelay)
        )
        save(client, uri)
        await classify(client, uri)
        assert (await classify(client, uri)).llm.state == "idle"
        assert not client.questions and not llm.requests

        client.text_document_will_save(
            types.WillSaveTextDocumentParams(file, types.TextDocumentSaveReason.Manual)
        )
        save(client, uri)
        await until(lambda: client.classifications[-1].llm.state == "answered")
        assert (len(client.questions), len(llm.requests)) == (1, 1)


async def test_it_is_off_by_default_and_an_untrusted_course_asks_nothing(llm, tmp_path, monkeypatch):
    monkeypatch.delenv("CAUSELINE_LLM_URL")
    (tmp_path / "causeline.toml").write_text('version = 1\nllm = "on-save"')
    async with session(reply=agree, initialization_options={"trusted": False}) as client:
        uri = open_file(client, TWO_KINDS, (tmp_path / "a.py").as_uri())
        assert (await classify(client, uri)).llm is None
        assert await actions(client, uri) == []
        await command(client, "askLlm", uri)
        assert any("No AI is set up" in each.message for each in client.messages)

        configure(client, llmUrl=llm.url)
        save(client, uri)
        await classify(client, uri)
        assert (await classify(client, uri)).llm.state == "idle"
        assert not client.questions and not llm.requests
