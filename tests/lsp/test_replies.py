"""Every request gets exactly one reply, whatever is wrong with it or becomes of it."""

import json
import queue
import subprocess
import sys
import threading

import pytest

from lsp.editor import PATIENCE

UNREADABLE, INVALID, NO_METHOD, BAD_PARAMS, INTERNAL = -32700, -32600, -32601, -32602, -32603
TOO_EARLY, CANCELLED = -32002, -32800
URI = "file:///a.py"
FILE = {"textDocument": {"uri": URI}}
START = {"line": 0, "character": 0}
# The real server, with commands that go wrong, and an analysis that never ends for the text "wait".
SERVER = """
import asyncio, sys
import causeline.lsp as lsp
from causeline.cli.serve import _take_stdin
from causeline.lsp import requests

def analyse(context, cancel, real=lsp.conclusions):
    if context.document.text == "wait":
        cancel.wait()
    return real(context, cancel)

async def cancelled(ls):
    raise asyncio.CancelledError

async def endless(ls):
    try:
        await asyncio.Event().wait()
    finally:
        ls.tell("ended")

lsp.conclusions = analyse
requests._ON_OWN_RUNS.update(
    cancelled=cancelled,
    endless=endless,
    raises=lambda ls: 1 / 0,
    fine=lambda ls: 1,
    odd=lambda ls: {1},
    nan=lambda ls: float("nan"),
)
sys.exit(lsp.serve(_take_stdin(), sys.stdout.buffer))
"""


class Wire:
    """An editor that sends whatever it is given."""

    def __init__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen([sys.executable, "-P", "-c", SERVER], **pipes)
        self.incoming, self.unread, self.count = queue.SimpleQueue(), [], 0
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self):
        with self.process.stdout as stream:
            while header := stream.readline():
                while stream.readline().strip():
                    pass
                self.incoming.put(json.loads(stream.read(int(header.partition(b":")[2]))))
        self.incoming.put(None)

    def write(self, message):
        body = message if isinstance(message, bytes) else json.dumps(message).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def tell(self, method, params=None, **more):
        self.write({"jsonrpc": "2.0", "method": method, "params": params, **more})

    def ask(self, method, params=None):
        self.count += 1
        self.tell(method, params, id=self.count)
        return self.count

    def command(self, name, *arguments):
        return self.ask("workspace/executeCommand", {"command": name, "arguments": arguments})

    def take(self, is_wanted):
        while not (found := next(filter(is_wanted, self.unread), None)):
            self.unread.append(self.incoming.get(timeout=PATIENCE))
        self.unread.remove(found)
        return found

    def outcome(self, key):
        """The reply's error code, or else its result."""
        reply = self.take(lambda each: "method" not in each and each["id"] == key)
        return reply["error"]["code"] if "error" in reply else reply["result"]

    def initialize(self, **options):
        params = {"capabilities": {}, "initializationOptions": {"trusted": True, "run": "never", **options}}
        assert self.outcome(self.ask("initialize", params))["capabilities"]

    def open(self, text):
        item = {"uri": URI, "languageId": "python", "version": 1, "text": text}
        self.tell("textDocument/didOpen", {"textDocument": item})

    def catch_up(self):
        assert (
            self.outcome(self.ask("causeline/classify", {"textDocument": {"uri": "file:///no.py"}})) is None
        )


@pytest.fixture
def fresh():
    wire = Wire()
    try:
        yield wire
        wire.tell("exit")
        rest = [*wire.unread, *iter(lambda: wire.incoming.get(timeout=PATIENCE), None)]
        assert [each for each in rest if "method" not in each] == [], "a reply too many"
    finally:
        wire.process.kill()
        wire.process.wait()
        wire.process.stdin.close()


@pytest.fixture
def wire(fresh):
    fresh.initialize()
    return fresh


def test_before_initialize_and_after_shutdown(fresh):
    fresh.open("x = 1")
    early = [fresh.ask("causeline/classify", FILE), fresh.ask("shutdown"), fresh.ask("initialize", {})]
    assert list(map(fresh.outcome, early)) == [TOO_EARLY, TOO_EARLY, BAD_PARAMS]
    fresh.initialize()
    assert fresh.outcome(fresh.ask("initialize", {"capabilities": {}})) == INVALID
    assert fresh.outcome(fresh.ask("causeline/classify", FILE)) is None

    fresh.open("wait")
    waiting = [fresh.ask("causeline/classify", FILE), fresh.command("endless")]
    fresh.catch_up()
    assert fresh.outcome(fresh.ask("shutdown", {})) is None
    late = [fresh.ask("causeline/classify", FILE), fresh.ask("shutdown")]
    assert list(map(fresh.outcome, waiting + late)) == [CANCELLED, CANCELLED, INVALID, INVALID]


def test_wrong_parameters_and_methods(wire):
    hover = "textDocument/hover"
    cases = [
        *((hover, params, BAD_PARAMS) for params in (None, [], 3, FILE, FILE | {"position": {"line": -1}})),
        ("textDocument/codeAction", FILE, BAD_PARAMS),
        *(("causeline/classify", params, BAD_PARAMS) for params in (None, [1], {"textDocument": {"a-b": 1}})),
        ("workspace/executeCommand", {}, BAD_PARAMS),
        ("workspace/executeCommand", {"command": "nothing"}, BAD_PARAMS),
        ("workspace/executeCommand", {"command": "causeline.run", "arguments": [{"jsonrpc": 1}]}, BAD_PARAMS),
        *((method, None, NO_METHOD) for method in ("nothing", "$/nothing", "textDocument/rename", "exit")),
        ("textDocument/didClose", FILE, NO_METHOD),
    ]
    assert [wire.outcome(wire.ask(method, params)) for method, params, _ in cases] == [
        case[2] for case in cases
    ]


def test_what_is_no_request_at_all(wire):
    for message, key, code in [
        (b'{"id": 1, ', None, UNREADABLE),
        (b"\xff\xfe\xfd", None, UNREADABLE),
        ([{"jsonrpc": "2.0", "id": 1, "method": "shutdown"}], None, INVALID),
        ({"id": "a", "method": "shutdown"}, "a", INVALID),
        ({"jsonrpc": "2.0", "id": 0}, 0, INVALID),
        ({"jsonrpc": "2.0", "id": "b", "method": 3}, "b", INVALID),
        ({"jsonrpc": "2.0", "id": [], "method": "shutdown"}, None, INVALID),
    ]:
        wire.write(message)
        assert wire.outcome(key) == code
    # Notifications get no reply, however wrong.
    for method in ("textDocument/didOpen", "$/cancelRequest", "nothing", "textDocument/hover"):
        wire.tell(method, {})
    wire.catch_up()


def test_a_document_that_is_not_open(wire):
    actions = FILE | {"range": {"start": START, "end": START}, "context": {"diagnostics": []}}
    run = {"command": "python a.py", "output": ""}
    on_a_file = ("run", "runWithLibraries", "nextHint", "answerRequests", "askLlm", "cancelLlm")
    asked = [
        wire.ask("textDocument/hover", FILE | {"position": START}),
        *(wire.command(f"causeline.{name}", URI) for name in on_a_file),
        wire.command("causeline.tryInput", URI, "", False),
        wire.command("causeline.explainRun", URI, run),
        wire.command("causeline.expect", URI, {"stdout": "1"}),
        wire.command("causeline.forget", URI, "run"),
        wire.command("causeline.stepThrough", URI, None, False),
    ]
    assert list(map(wire.outcome, asked)) == [None] * len(asked)
    assert wire.outcome(wire.ask("textDocument/codeAction", actions)) == []


def test_a_handler_that_goes_wrong(wire):
    outcomes = [wire.outcome(wire.command(name)) for name in ("fine", "raises", "odd", "nan", "cancelled")]
    assert outcomes == [1, INTERNAL, INTERNAL, INTERNAL, CANCELLED]


def test_cancelling_a_request_ends_its_work(wire):
    wire.open("wait")
    asked = [wire.ask("causeline/classify", FILE), wire.command("endless")]
    wire.catch_up()
    for key in (*asked, *asked, 999):
        wire.tell("$/cancelRequest", {"id": key})
    assert list(map(wire.outcome, asked)) == [CANCELLED, CANCELLED]
    assert "ended" in wire.take(lambda each: each.get("method") == "window/showMessage")["params"]["message"]


def test_a_request_that_an_edit_or_a_closing_overtakes(wire):
    def edit(version, text):
        changed = {"textDocument": {"uri": URI, "version": version}, "contentChanges": [{"text": text}]}
        wire.tell("textDocument/didChange", changed)

    wire.open("wait")
    asked = [wire.ask("causeline/classify", FILE), wire.command("causeline.run", URI)]
    wire.catch_up()
    edit(2, "x = (")
    assert [(each["version"], each["label"]) for each in map(wire.outcome, asked)] == [(2, "SyntaxError")] * 2
    edit(3, "wait")
    asked = wire.ask("causeline/classify", FILE)
    wire.catch_up()
    wire.tell("textDocument/didClose", FILE)
    assert wire.outcome(asked) is None


@pytest.mark.parametrize("answer", [{"result": 3}, {"error": "no"}, {"result": None, "error": None}])
def test_a_faulty_answer_to_our_question_leaves_no_request_waiting(fresh, answer):
    fresh.initialize(llmUrl="http://127.0.0.1:9/v1", llmModel="never-asked")
    fresh.open("x = (")
    asked = fresh.command("causeline.askLlm", URI)
    question = fresh.take(lambda each: each.get("method") == "window/showMessageRequest")
    fresh.write({"jsonrpc": "2.0", "id": question["id"], **answer})
    assert "Nothing was sent." in fresh.outcome(asked)["llm"]["remarks"]
