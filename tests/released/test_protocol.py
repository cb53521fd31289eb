"""What an editor gets from a real server, as the JSON that is sent."""

import asyncio
import hashlib
import json
import os
import shutil
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from lsprotocol import types
from lsprotocol.converters import get_converter
from pytest_lsp import make_test_lsp_client

AGE = "age = input()\nprint(age + 1)\n"
COMMANDS = {"run", "runWithLibraries", "nextHint", "tryInput", "answerRequests", "askLlm", "cancelLlm"}


def plain(value):
    """pygls hands over what it has no type for as named tuples."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return list(map(plain, value)) if isinstance(value, list) else value


def has(found, **fields):
    return {key: found[key] for key in fields} == fields


@asynccontextmanager
async def editor(capabilities=None, **fields):
    client = make_test_lsp_client()
    client.classifications, client.questions = [], []
    client.feature("causeline/classification")(lambda params: client.classifications.append(plain(params)))
    client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda params: client.questions.append(params.message))
    await client.start_io(sys.executable, "-P", "-m", "causeline", "serve", "--stdio")
    try:
        async with asyncio.timeout(180):
            params = types.InitializeParams(capabilities or types.ClientCapabilities(), **fields)
            client.offer = get_converter().unstructure(await client.initialize_session(params))
            yield client
    finally:
        await client.shutdown_session()
        await client.stop()


async def classify(client, uri):
    return plain(
        await client.protocol.send_request_async("causeline/classify", {"textDocument": {"uri": uri}})
    )


async def opened(client, path, text):
    item = types.TextDocumentItem(path.as_uri(), "python", 1, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    return await classify(client, item.uri)


async def execute(client, name, *arguments):
    params = types.ExecuteCommandParams(f"causeline.{name}", list(arguments))
    return plain(await client.workspace_execute_command_async(params))


async def configured(client, uri, settings):
    client.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))
    return await classify(client, uri)


async def test_an_editor_that_states_its_trust(folder, files, llm):
    shutil.copytree(files / "bundle", folder / "bundle")
    consent = Path(os.environ["CAUSELINE_LLM_STORE"], "consent")
    consent.mkdir(parents=True)
    (consent / hashlib.sha256(llm.host.encode()).hexdigest()[:32]).write_text(f"{llm.host}\n")
    options = {"trusted": True, "run": "safe", "python": sys.executable, "language": "en", "depth": "explain"}
    options |= {"trialSeconds": 0, "llmUrl": llm.url, "llmModel": "tutor", "llmDailyLimit": 7}
    options |= {"workspaceRun": None, "defaultPython": None, "model": None}

    notebooks = types.NotebookDocumentClientCapabilities(types.NotebookDocumentSyncClientCapabilities())
    texts = types.TextDocumentClientCapabilities(types.TextDocumentSyncClientCapabilities(will_save=True))
    capabilities = types.ClientCapabilities(text_document=texts, notebook_document=notebooks)
    fields = {"root_uri": folder.as_uri(), "initialization_options": options, "locale": "zh-cn"}

    async with editor(capabilities, **fields) as client:
        check_the_offer(client.offer)
        found = await opened(client, folder / "age.py", AGE)
        check_the_classification(found, (folder / "age.py").as_uri())
        assert has(found["llm"], state="idle", url=llm.url, errors=[])
        assert found in client.classifications
        assert await classify(client, (folder / "closed.py").as_uri()) is None
        await check_the_marks(client, found["uri"])
        await check_the_commands(client, found["uri"])
        await check_a_quick_fix(client, folder)
        await check_the_llm(client, folder)
        await check_a_notebook(client, folder)
        assert {message.type for message in client.messages} <= {types.MessageType.Info}
        assert client.questions == []
        await check_the_settings(client, found["uri"], folder)


def check_the_offer(offer):
    capabilities = offer["capabilities"]
    notebooks = [each["notebook"] for each in capabilities["notebookDocumentSync"]["notebookSelector"]]

    assert offer["serverInfo"]["name"] == "causeline"
    assert has(capabilities, positionEncoding="utf-16", hoverProvider=True)
    assert has(capabilities["textDocumentSync"], openClose=True, change=1, willSave=True, save=True)
    assert capabilities["codeActionProvider"]
    assert has(capabilities["workspace"]["workspaceFolders"], supported=True, changeNotifications=True)
    assert set(capabilities["executeCommandProvider"]["commands"]) >= {f"causeline.{c}" for c in COMMANDS}
    for scheme in ("file", "untitled"):
        assert {"notebookType": "jupyter-notebook", "scheme": scheme} in notebooks


def check_the_classification(found, uri):
    [finding] = found["findings"]
    explanation = finding["explanation"]

    assert has(found, uri=uri, version=1, label="TypeError", category="ExplicitError", probability=1)
    assert found["hasNextHint"] is True
    assert len(found["probabilities"]) == 14
    assert has(found["run"], status="ran", subject=None, assignment=None, testsPassed=0, testsTotal=0)
    assert found["run"]["message"]
    assert has(finding, label="TypeError", rule="text-as-number", certainty="proven", calls=[])
    assert has(finding["cause"], line=1, column=7, end_line=1, end_column=14)
    assert has(finding["effect"], line=2, column=7, end_line=2, end_column=14)
    assert finding["instructor_hint"] is None
    assert finding["exception"] and finding["message"].isascii()
    assert set(finding["steps"][0]) >= {"place", "text"}
    assert {"text": "age", "isCode": True} in explanation["headline"]
    assert explanation["isCauseAGuess"] is False
    sentences = [
        *explanation["steps"],
        *explanation["story"],
        explanation["nextStep"],
        explanation["meaning"],
    ]
    assert all(set(piece) >= {"text", "isCode"} for sentence in sentences for piece in sentence)


async def check_the_marks(client, uri):
    marks = {mark.data["role"]: mark for mark in client.diagnostics[uri]}
    hover = types.HoverParams(types.TextDocumentIdentifier(uri), types.Position(1, 8))

    for role, line, severity in [("effect", 1, 1), ("cause", 0, 3)]:
        mark = marks[role]
        assert has(mark.data, rule="text-as-number", certainty="proven")
        assert (mark.code, mark.source, mark.severity) == ("TypeError", "causeline", severity)
        assert mark.range == types.Range(types.Position(line, 6), types.Position(line, 13))
        assert mark.related_information
    assert "age" in (await client.text_document_hover_async(hover)).contents.value


async def check_the_commands(client, uri):
    for name in ("run", "runWithLibraries", "answerRequests", "cancelLlm"):
        assert has(await execute(client, name, uri), uri=uri, label="TypeError"), name
    assert (await execute(client, "nextHint", uri))["hasNextHint"] is False
    tried = await execute(client, "tryInput", uri, "20\n", False)
    assert has(tried, label="TypeError", output="", isOutputCut=False, finished=False)


async def check_a_quick_fix(client, folder):
    uri = (await opened(client, folder / "colon.py", "if True\n    print(1)\n"))["uri"]
    [mark] = client.diagnostics[uri]
    params = types.CodeActionParams(
        types.TextDocumentIdentifier(uri), mark.range, types.CodeActionContext([mark])
    )
    actions = await client.text_document_code_action_async(params)
    [fix] = [action for action in actions if getattr(action, "edit", None)]

    assert (fix.kind, fix.edit.changes[uri][0].new_text) == ("quickfix", ":")
    assert "causeline.askLlm" in str(actions)


async def check_the_llm(client, folder):
    uri = (await opened(client, folder / "hello.py", "print('Hello')\n"))["uri"]
    answer = (await execute(client, "askLlm", uri))["llm"]

    assert answer["state"] == "answered"
    assert "6" in str(answer["remarks"])
    assert set(answer["errors"][0]) >= {"label", "title", "cause", "effect", "explanation"}
    assert [mark.source for mark in client.diagnostics[uri]] == ["causeline (AI)"]


async def check_a_notebook(client, folder):
    uri, texts = (folder / "age.ipynb").as_uri(), AGE.splitlines()
    items = [types.TextDocumentItem(f"vscode-notebook-cell:/age#{n}", "python", 1, texts[n]) for n in (0, 1)]
    cells = [types.NotebookCell(types.NotebookCellKind.Code, item.uri) for item in items]
    notebook = types.NotebookDocument(uri, "jupyter-notebook", 1, cells)
    client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, items))
    found = await classify(client, items[0].uri)

    assert (found["uri"], found["run"]["status"]) == (uri, "not-allowed")
    assert has(found["cells"][1], cell=2, uri=items[1].uri, version=1)
    assert has(found["findings"][0]["effect"], cell=2, line=1)
    assert client.diagnostics[items[1].uri][0].data["role"] == "effect"


async def check_the_settings(client, uri, folder):
    # Proof leaves the model no say, so another bundle shows only in a program without any.
    before = await opened(client, folder / "echo.py", "print(input())\n")

    found = await configured(client, uri, {"causeline": {"model": "bundle", "language": "auto"}})
    assert (await classify(client, before["uri"]))["probabilities"] != before["probabilities"]
    assert not found["findings"][0]["message"].isascii()
    found = await configured(client, uri, {"python": None, "defaultPython": "./no-python"})
    assert found["run"]["status"] == "unavailable"
    found = await configured(client, uri, {"defaultPython": None, "workspaceRun": "never"})
    assert found["run"]["status"] == "not-allowed"


async def test_stored_answers_about_trust(folder, files):
    store = Path(os.environ["CAUSELINE_TRUST_STORE"])
    store.mkdir(exist_ok=True)
    for answer in ("trusted", "distrusted"):
        name = hashlib.sha256(os.fsencode(os.path.normcase(folder / answer))).hexdigest()[:32]
        text = (files / "answers" / f"{answer}.json").read_text()
        (store / f"{name}.json").write_text(text.replace("<FOLDER>", json.dumps(str(folder / answer))[1:-1]))
    general = types.GeneralClientCapabilities(position_encodings=["utf-8", "utf-16"])

    async with editor(types.ClientCapabilities(general=general)) as client:
        statuses = {}
        for name in ("trusted", "distrusted", "unknown"):
            (folder / name).mkdir()
            statuses[name] = (await opened(client, folder / name / "age.py", AGE))["run"]["status"]

        assert client.offer["capabilities"]["positionEncoding"] == "utf-8"
        assert statuses == {"trusted": "ran", "distrusted": "not-allowed", "unknown": "not-allowed"}
        assert [str(folder / "unknown") in question for question in client.questions] == [True]
