"""An editor, as far as timing needs one: it opens files, changes them, and notes when answers come."""

import json
import queue
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil

from bench.speed.tools import Tool, ToolError, cpu_seconds_of, family, megabytes_of, start

Message = dict[str, Any]

_TIMEOUT_SECONDS = 120
_CAPABILITIES = {"textDocument": {"publishDiagnostics": {"versionSupport": True}}}


class Client:
    """An LSP client that times answers, in seconds since the latest text was sent or the server started."""

    def __init__(self, tool: Tool, folder: Path) -> None:
        self._tool, self._folder = tool, folder
        self._inbox: queue.SimpleQueue[tuple[float, Message] | None] = queue.SimpleQueue()
        self._uri, self._version = "", 0
        self._model_seconds: float | None = None
        self._since = time.perf_counter()
        self._process = start(tool.serve, folder, subprocess.PIPE, tool.environment)
        threading.Thread(target=self._listen, daemon=True).start()

    def __enter__(self) -> Self:
        folders = [{"uri": self._folder.as_uri(), "name": self._folder.name}]
        options = {"initializationOptions": {"trusted": True}} if self._tool.name == "Causeline" else {}
        params = {"processId": None, "capabilities": _CAPABILITIES, "workspaceFolders": folders, **options}
        try:
            self._send(id="start", method="initialize", params={**params, "rootUri": self._folder.as_uri()})
            self._await(lambda message: message.get("id") == "start")
            self._send(method="initialized", params={})
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        processes = family(self._process.pid)
        with suppress(ToolError, OSError, subprocess.TimeoutExpired):
            self._send(id="end", method="shutdown")
            self._send(method="exit")
            assert self._process.stdin
            self._process.stdin.close()
            self._process.wait(5)
        for process in processes:
            with suppress(psutil.Error):
                process.kill()
        self._process.wait()

    def open(self, name: str, text: str) -> None:
        """Save a new file and open it. Earlier files stay open."""
        path = self._folder / f"{name}.py"
        path.write_text(text, encoding="utf-8")
        if self._uri:
            self._since = time.perf_counter()
        self._uri, self._version = path.as_uri(), self._version + 1
        document = {"uri": self._uri, "languageId": "python", "version": self._version, "text": text}
        self._send(method="textDocument/didOpen", params={"textDocument": document})

    def change(self, text: str, *, is_finished: bool = True) -> None:
        self._since, self._version = time.perf_counter(), self._version + 1
        document = {"uri": self._uri, "version": self._version}
        params = {"textDocument": document, "contentChanges": [{"text": text}]}
        self._send(method="textDocument/didChange", params=params)
        # Causeline holds back what is new until the student leaves the line.
        if is_finished and self._tool.name == "Causeline":
            self._send(method="causeline/stoppedTyping", params={"textDocument": {"uri": self._uri}})

    def diagnostics(self, error_line: int | None = None) -> float:
        """Time the first diagnostics for the latest text, or the first with an error on that 0-based line."""

        def is_wanted(message: Message) -> bool:
            return self._is_current(message, "textDocument/publishDiagnostics") and (
                error_line is None
                or any(
                    each.get("severity") == 1 and each["range"]["start"]["line"] == error_line
                    for each in message["params"]["diagnostics"]
                )
            )

        return self._await(is_wanted)[0]

    def verdict(self, label: str) -> float:
        """Time Causeline's first classification after running the latest text, which must have that label."""
        seconds, message = self._await(
            lambda each: self._is_current(each, "causeline/classification") and bool(each["params"]["run"])
        )
        said = message["params"]
        self._model_seconds = seconds if said["probabilities"] else None
        if (said["label"], said["run"]["status"]) != (label, "ran"):
            raise ToolError(
                f"Causeline should run {self._uri.rpartition('/')[2]} and find {label}, "
                f"but it found {said['label']} and said: {said['run']['message']}"
            )
        return seconds

    def model_answer(self) -> float:
        """Time Causeline's first classification of the latest text that has the model's probabilities."""
        if self._model_seconds is not None:  # It came with the verdict.
            return self._model_seconds
        return self._await(
            lambda each: (
                self._is_current(each, "causeline/classification") and bool(each["params"]["probabilities"])
            )
        )[0]

    def megabytes(self) -> float:
        return megabytes_of(self._process.pid)

    def cpu_seconds(self) -> float:
        return cpu_seconds_of(self._process.pid)

    def _is_current(self, message: Message, method: str) -> bool:
        if message.get("method") != method:
            return False
        # Versions are never used twice, so they tell the file too, however a server spells its uri.
        return bool(message["params"].get("version") == self._version)

    def _await(self, is_wanted: Callable[[Message], bool]) -> tuple[float, Message]:
        with suppress(queue.Empty):
            while arrival := self._inbox.get(timeout=_TIMEOUT_SECONDS):
                moment, message = arrival
                if "method" in message and "id" in message:
                    self._send(id=message["id"], result=None)
                elif is_wanted(message):
                    return moment - self._since, message
        raise ToolError(f"The language server of {self._tool.name} stopped answering.")

    def _send(self, **message: object) -> None:
        assert self._process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with suppress(OSError):  # A death shows when the answer is awaited.
            self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self._process.stdin.flush()

    def _listen(self) -> None:
        assert self._process.stdout
        length = 0
        with self._process.stdout as stream, suppress(OSError, ValueError):
            while line := stream.readline():
                if line.lower().startswith(b"content-length:"):
                    length = int(line.partition(b":")[2])
                elif not line.strip():
                    body = stream.read(length)
                    self._inbox.put((time.perf_counter(), json.loads(body)))
        self._inbox.put(None)
