"""These tests pin what version 0.1.0 released. Add to them, but never change one to let a change pass.

They import only released paths, and the files under files/ are as that version wrote or accepted them.
"""

import inspect
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from causeline.cli import main


@pytest.fixture
def files():
    return Path(__file__).parent / "files"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory, by its real path."""
    monkeypatch.chdir(tmp_path)
    return tmp_path.resolve()


@pytest.fixture
def course(files, folder):
    """The course that uses every key, in the working directory."""
    shutil.copytree(files / "every-key", folder, dirs_exist_ok=True)
    shutil.copytree(files / "bundle", folder / "bundle")
    return folder / "causeline.toml"


@pytest.fixture
def command(folder, capsys):
    def run(*arguments):
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run


@pytest.fixture
def check(command):
    """Return the JSON for one file, which is written first if a text is given."""

    def run(name, text=None, *options):
        if text is not None:
            Path(name).write_text(text, "utf-8")
        return json.loads(command("check", name, "--format", "json", "--no-trials", *options).out)

    return run


@pytest.fixture
def assert_takes():
    """Assert that every call that suits the lambda `released` still suits `function`, with its defaults."""

    def compare(function, released):
        now = dict(inspect.signature(function).parameters)
        order = list(now.values())
        for position, old in enumerate(inspect.signature(released).parameters.values()):
            if old.kind is old.VAR_POSITIONAL or old.kind is old.VAR_KEYWORD:
                assert old.kind in [each.kind for each in order]
                continue
            new = now[old.name] if old.kind is old.KEYWORD_ONLY else order[position]
            assert new.kind in (old.kind, old.POSITIONAL_OR_KEYWORD), old.name
            assert old.kind is old.POSITIONAL_ONLY or new.name == old.name
            if old.default is not old.empty:
                assert new.default is not new.empty and old.default == new.default, old.name
            del now[new.name]
        for added in now.values():
            assert added.default is not added.empty or added.kind in (added.VAR_POSITIONAL, added.VAR_KEYWORD)

    return compare


@pytest.fixture
def llm():
    """A stand-in for an LLM's server on this computer. It blames line 1, and notes what it was asked."""
    asked = []
    claim = {"label": "LogicError", "cause_line": 1, "effect_line": 1, "explanation": "It greets nobody."}
    message = {"role": "assistant", "content": json.dumps({"errors": [claim]})}
    body = json.dumps({"choices": [{"index": 0, "finish_reason": "stop", "message": message}]}).encode()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        host = f"http://127.0.0.1:{server.server_port}"
        yield SimpleNamespace(host=host, url=f"{host}/v1", asked=asked)
        server.shutdown()
