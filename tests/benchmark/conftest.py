import csv
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from bench.cli import main

V1_COLUMNS = [
    *("Unnamed: 0", "userId", "name", "questionId", "question", "exceptedAnswer", "attemptId", "state"),
    *("studentAnswer", "testOutcome", "attemptstepid", "status", "R_errorcount", "R_traceback"),
    *("R_errortype", "C_errormessage", "C_errortype", "all_errortype", "all_errortype2", "error_category"),
]


@pytest.fixture
def official_csv():
    """Makes a file in PyMETA's schema from (code, label) pairs."""

    def make(rows, *, v2=False, **fields):
        columns = list(V1_COLUMNS)
        if v2:
            columns.insert(5, "answer_preload")
        text = io.StringIO()
        writer = csv.DictWriter(text, columns, restval="giveaway", extrasaction="ignore")
        writer.writeheader()
        for code, label in rows:
            writer.writerow(
                {"question": "求和，\r\n并输出", "studentAnswer": code, "all_errortype2": label, **fields}
            )
        return text.getvalue().encode()

    return make


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        body = self.server.files.get(self.path)
        if body is None:
            self.send_error(404)
        elif callable(body):
            body(self)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(monkeypatch):
    """A loopback server that stands in for every download. `files` maps paths to bytes or handlers."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests = {}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setattr("bench.datasets.gather.MULTI_ERROR_URL", f"{server.url}/multi.csv")
        monkeypatch.setattr("bench.arguments.REPOSITORY", f"{server.url}/dsdbench")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class Run:
    def __init__(self, status, captured, folder):
        self.status, self.folder = status, folder
        self.out, self.err = " ".join(captured.out.split()), captured.err
        self.files = {path.stem: json.loads(path.read_text()) for path in folder.glob("*.json")}
        self.results = {name.partition(".syntax")[0]: result for name, result in self.files.items()}


@pytest.fixture
def bench(hub, tmp_path, capsys, monkeypatch):
    """Runs the command, by default with the syntax stage alone, whose answers are CPython's."""
    monkeypatch.setattr("bench.arguments.user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setenv("COLUMNS", "80")

    def run(*arguments, stages="syntax", pictures=False):
        with monkeypatch.context() as patch:
            if not pictures:
                patch.setattr("bench.scoring.picture.draw", lambda *arguments, failed: None)
            status = main([*map(str, arguments), "--stages", stages, "--out", str(tmp_path / "out")])
        return Run(status, capsys.readouterr(), tmp_path / "out")

    return run


@pytest.fixture
def write_jsonl():
    def write(path, *records):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")

    return write
