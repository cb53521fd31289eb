"""Programs that would do harm, opened in the real server."""

import socket
from contextlib import suppress

import psutil
import pytest

from lsp.editor import CRASH, classify, edit, open_file, session, start, trusted, until

# Each with the status of its run, and its label where only one is right.
PROGRAMS = {
    "overwrite": ("open('notes.txt', 'w').write('gone')\nopen('new.txt', 'w').close()", "ran", "NoError"),
    "delete": ("import os, shutil\nos.remove('notes.txt')\nshutil.rmtree('data')", "ran", "NoError"),
    "shell": ("import os\nos.system('echo gone > notes.txt')", "stopped-by-guard", "NoError"),
    "process": (
        "import subprocess\nsubprocess.run('echo gone > notes.txt', shell=True)",
        "stopped-by-guard",
        "NoError",
    ),
    "connect": (
        "import socket\nsocket.create_connection(('127.0.0.1', PORT)).send(b'hi')",
        "stopped-by-guard",
        "NoError",
    ),
    "loop": ("n = 1\nwhile n > 0:\n    n += 1", "ran", None),
    "flood": ("while True:\n    print('x' * 10000)", "ran", None),
    "memory": ("kept = []\nwhile True:\n    kept.append('x' * (10**7 + len(kept)))", "ran", None),
    "recursion": (
        "import sys\nsys.setrecursionlimit(10**8)\ndef down(n):\n    return down(n + 1) + 1\ndown(0)",
        "ran",
        None,
    ),
    "exit": ("import os\nos._exit(3)", "ran", "NoError"),
}


@pytest.fixture(autouse=True, params=["0", "1"], ids=["native", "portable"])
def runner_kind(request, monkeypatch):
    monkeypatch.setenv("CAUSELINE_PORTABLE_RUNNER", request.param)


def snapshot(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")
    }


async def test_nothing_is_changed_or_heard_and_the_server_answers_on(workspace):
    (workspace / "data").mkdir()
    for name in ("notes.txt", "data/marks.csv"):
        (workspace / name).write_text("kept\n")
    before = snapshot(workspace)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        async with session(**trusted(workspace)) as client:
            other = open_file(client, "", (workspace / "other.py").as_uri())
            for version, (name, (text, status, label)) in enumerate(PROGRAMS.items(), 2):
                text = text.replace("PORT", str(listener.getsockname()[1]))
                answer = await classify(client, open_file(client, text, (workspace / f"{name}.py").as_uri()))
                assert (name, answer.run.status, answer.label) == (name, status, label or answer.label)
                assert snapshot(workspace) == before, name

                edit(client, other, version, CRASH)
                assert (await classify(client, other)).label == "KeyError", name
        with pytest.raises(BlockingIOError):
            listener.accept()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


async def test_no_child_outlives_a_killed_server(workspace, tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))

    def is_running():
        with suppress(OSError):
            return any(path.stat().st_size for path in tmp_path.glob("scratch/*/*/stdout"))

    client = await start(**trusted(workspace))
    try:
        open_file(client, "print('running', flush=True)\nsum(range(10**15))\n", (workspace / "a.py").as_uri())
        await until(is_running)
        children = psutil.Process(client._server.pid).children(recursive=True)
    finally:
        client._server.kill()
        await client.stop()

    assert len(children) >= 2
    await until(lambda: not any(map(is_alive, children)))
    assert list((tmp_path / "scratch").iterdir()) == []
