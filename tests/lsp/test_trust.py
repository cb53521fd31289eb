"""Nothing runs without trust. The real server is watched through a crash that only a run can find."""

import asyncio
import os
import sys
from concurrent.futures import Future
from pathlib import Path

import pytest
from lsprotocol import types

from causeline import Language
from causeline.config.settings.answers import TrustStore, users_trust_store
from causeline.lsp.questions import Trust
from lsp.editor import CRASH, classify, configure, open_file, run_command, save, session, status, until

YES, NO = "Run them", "Don't run them"


def answering(title):
    async def reply(question):
        return next(action for action in question.actions if action.title == title)

    return reply


async def was_run(client, uri):
    answer = await classify(client, uri)
    is_found = any("'key'" in each.message for each in client.diagnostics[uri])
    assert answer.run.status == ("ran" if is_found else "not-allowed")
    return is_found


@pytest.mark.skipif(os.name != "posix", reason="needs a shell script")
@pytest.mark.parametrize("stated", [True, False, "true", None])
async def test_only_the_editors_first_word_gives_trust(workspace, store, stated):
    python, mark = workspace / "python", workspace / "started"
    python.write_text(f'#!/bin/sh\n: > "{mark}"\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    if stated is not None:
        TrustStore(store).keep(workspace, stated is not True)
    options = {"trusted": stated, "run": "always", "python": "./python"}
    async with session(root_uri=workspace.as_uri(), initialization_options=options) as client:
        uri = open_file(client, CRASH, (workspace / "a.py").as_uri())
        configure(client, trusted=True, run="always")
        save(client, uri)
        await run_command(client, uri)

        assert await was_run(client, uri) is mark.exists() is (stated is True)
        assert len(client.questions) == (stated is None)


async def test_the_question_blocks_nothing_and_a_yes_is_remembered(workspace, store):
    decided = asyncio.Event()

    async def reply(question):
        await decided.wait()
        return await answering(YES)(question)

    async with session(root_uri=workspace.as_uri(), reply=reply) as client:
        uris = [open_file(client, CRASH, (workspace / name).as_uri()) for name in ("a.py", "week/b.py")]
        assert [await was_run(client, uri) for uri in uris] == [False, False]
        [question] = client.questions
        assert str(workspace) in question.message

        decided.set()
        await until(lambda: TrustStore(store).answer(workspace))
        assert [await was_run(client, uri) for uri in uris] == [True, True]

    async with session(root_uri=workspace.as_uri()) as client:
        assert await was_run(client, open_file(client, CRASH, uris[0]))
        assert client.questions == []
        for uri in ((workspace.parent / "elsewhere/a.py").as_uri(), "untitled:Untitled-1"):
            assert not await was_run(client, open_file(client, CRASH, uri))
        assert len(client.questions) == 2
    assert list(workspace.iterdir()) == []


@pytest.mark.parametrize(("reply", "kept"), [(answering(NO), False), (None, None)], ids=["no", "dismissed"])
async def test_a_no_is_remembered_and_a_dismissal_lasts_one_run(workspace, store, reply, kept):
    for is_asked in (True, kept is None):
        async with session(root_uri=workspace.as_uri(), reply=reply) as client:
            for name in ("a.py", "b.py"):
                assert not await was_run(client, open_file(client, CRASH, (workspace / name).as_uri()))
            assert len(client.questions) == is_asked
        assert TrustStore(store).answer(workspace) is kept


async def test_each_workspace_folder_has_its_own_answer(workspace, store):
    inner = workspace / "downloaded"
    TrustStore(store).keep(workspace, True)
    async with session(root_uri=workspace.as_uri()) as client:
        uri = open_file(client, CRASH, (inner / "a.py").as_uri())
        assert await was_run(client, uri)

        event = types.WorkspaceFoldersChangeEvent([types.WorkspaceFolder(inner.as_uri(), "inner")], [])
        client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
        assert not await was_run(client, uri)
        assert [str(inner) in question.message for question in client.questions] == [True]


async def test_no_question_at_never_and_an_answer_that_cannot_be_saved_still_holds(workspace, store):
    store.touch()
    async with session(reply=answering(YES), initialization_options={"run": "never"}) as client:
        uri = open_file(client, CRASH, (workspace / "a.py").as_uri())
        assert (await status(client, uri), client.questions) == ("not-allowed", [])

        configure(client, run="safe")
        await until(lambda: any("can't be saved" in told.message for told in client.messages))
        assert await was_run(client, uri)


def test_an_editor_that_cannot_ask_gives_no_trust(workspace, store):
    reply, events = Future(), []
    trust = Trust(TrustStore(store), lambda question: reply, events.append, lambda: events.append("answered"))
    trust.ask_if_unknown(workspace, Language.ENGLISH)
    reply.set_exception(RuntimeError("Method not found"))

    assert (trust.allows(workspace), events, store.exists()) == (False, [], False)


@pytest.mark.parametrize("damage", [b"", b"\xff\xfe{", b"[]", b'{"trusted": "yes"}'])
def test_a_damaged_answer_loses_no_other(tmp_path, store, damage):
    answers = TrustStore(store)
    answers.keep(tmp_path / "a", True)
    answers.keep(tmp_path / "作业", False)
    answers.file(tmp_path / "a").write_bytes(damage)
    assert (answers.answer(tmp_path / "a"), answers.answer(tmp_path / "作业")) == (None, False)

    answers.keep(tmp_path / "a", True)
    assert answers.answer(tmp_path / "a") is True


def test_the_store_is_never_relative_to_the_workspace(monkeypatch):
    monkeypatch.setenv("CAUSELINE_TRUST_STORE", "answers")
    assert users_trust_store().place.is_absolute()
    assert Path.cwd() not in users_trust_store().place.parents
