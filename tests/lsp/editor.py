"""An editor for the real server."""

import asyncio
import sys
from contextlib import asynccontextmanager

from lsprotocol import types
from pytest_lsp import make_test_lsp_client

SERVE = (sys.executable, "-P", "-m", "causeline", "serve")
PATIENCE = 180
# Only a run can find this KeyError.
CRASH = "import json\nprint(json.loads('{}')['key'])\n"


async def start(capabilities=None, command=SERVE, folder=None, reply=None, **fields):
    """`reply` answers the server's questions. Without one, they are dismissed."""
    client = make_test_lsp_client()
    client.classifications, client.questions, client.registrations = [], [], []
    client.feature("causeline/classification")(lambda params: client.classifications.append(params))
    client.feature(types.CLIENT_REGISTER_CAPABILITY)(
        lambda params: client.registrations.extend(params.registrations)
    )

    @client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)
    async def answer(question):
        client.questions.append(question)
        return await reply(question) if reply else None

    await client.start_io(*command, cwd=folder)
    params = types.InitializeParams(capabilities or types.ClientCapabilities(), **fields)
    client.offer = (await asyncio.wait_for(client.initialize_session(params), PATIENCE)).capabilities
    return client


@asynccontextmanager
async def session(*arguments, **fields):
    client = await start(*arguments, **fields)
    try:
        async with asyncio.timeout(PATIENCE):
            yield client
    finally:
        await client.shutdown_session()
        await client.stop()
    assert client._server.returncode == 0


def trusted(workspace, **options):
    return {"root_uri": workspace.as_uri(), "initialization_options": {"trusted": True, **options}}


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.01)


def configure(client, **settings):
    client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"causeline": settings}))


def save(client, uri):
    client.text_document_did_save(types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(uri)))


async def run_command(client, *arguments):
    params = types.ExecuteCommandParams("causeline.run", list(arguments))
    return await client.workspace_execute_command_async(params)


async def ask(client, command, *arguments):
    params = types.ExecuteCommandParams(f"causeline.{command}", list(arguments))
    return await client.workspace_execute_command_async(params)


async def status(client, uri):
    return (await classify(client, uri)).run.status


def open_file(client, text, uri="file:///a.py"):
    item = types.TextDocumentItem(uri, "python", 1, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    return uri


def edit(client, uri, version, text):
    file = types.VersionedTextDocumentIdentifier(version=version, uri=uri)
    change = types.TextDocumentContentChangeWholeDocument(text)
    client.text_document_did_change(types.DidChangeTextDocumentParams(file, [change]))


async def classify(client, uri):
    return await client.protocol.send_request_async("causeline/classify", {"textDocument": {"uri": uri}})


async def hover(client, uri, position):
    return await client.text_document_hover_async(
        types.HoverParams(types.TextDocumentIdentifier(uri), position)
    )


async def analysed(scheduler):
    """Wait until nothing is being analysed. Unlike a request for the verdict, this ends no typing."""
    while busy := [
        task
        for job in scheduler._jobs.values()
        for task in (job.task, job.memory.tasks.get("left"))
        if task and not task.done()
    ]:
        await asyncio.wait_for(asyncio.wait(busy), PATIENCE)
