"""One process of the student's interpreter, and the pipes to it."""

import json
import queue
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from causeline.sandbox.environment import clean_environment
from causeline.sandbox.interpreter import Interpreter, InterpreterError
from causeline.sandbox.process_tree import ProcessTree
from causeline.sandbox.stopwatch import Stopwatch
from causeline.sandbox.tempdir import TempDir

TICK = 0.01  # seconds between looks at a running job, and at whether to cancel

_BOOT = Path(__file__).parent / "child" / "boot.py"
_LONGEST_REPLY = 1 << 16
_LONGEST_TREE = 1 << 26  # from the compiler, in which no program runs
_SECONDS_TO_GET_READY = 180

Mode = Literal["fork", "once", "compile"]
Checkpoint = Callable[[], None]  # raises CancelledError when it is time to give up


class WorkerGoneError(Exception):
    """The worker has died, hangs or talks nonsense."""


class Worker:
    def __init__(self, interpreter: Interpreter, mode: Mode, tempdir: TempDir, libraries: bool) -> None:
        folder = tempdir.worker_folder
        try:
            self.tree = ProcessTree(
                [interpreter.executable, _BOOT, mode, *["libraries"] * libraries],
                stderr=subprocess.DEVNULL,
                cwd=folder,
                env=clean_environment(interpreter, folder),
            )
        except OSError as error:
            raise InterpreterError(f"{interpreter.executable} can't be started: {error.strerror}.") from error
        self._process = self.tree.process
        self.pid = self._process.pid
        self._tempdir = tempdir
        self._warmed: set[str] = set()
        self._awaited = 1  # "ready" replies still to come: one for starting, one for each warm()
        self._replies: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self._longest_reply = _LONGEST_TREE if mode == "compile" else _LONGEST_REPLY
        self._is_gone = False
        self._is_killed = False
        tempdir.admit(self.pid)
        threading.Thread(target=self._listen, name="causeline-worker", daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return not (self._is_gone or self._is_killed)

    def warm(self, modules: frozenset[str]) -> None:
        if missing := modules - self._warmed:
            self._warmed |= missing
            self._awaited += 1
            self.send({"warm": sorted(missing)})

    def wait_until_ready(self, checkpoint: Checkpoint) -> None:
        """Wait for the worker's start and imports. If cancelled, it still gets ready for a later job."""
        while self._awaited:
            # On Windows, a virtual environment's python.exe only launches the real one.
            self.pid = self.expect("ready", _SECONDS_TO_GET_READY, checkpoint)
            self._awaited -= 1

    def send(self, request: dict[str, Any]) -> None:
        """Send a request. A failure shows only when the reply is awaited."""
        assert self._process.stdin is not None
        with suppress(OSError, ValueError):
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()

    def poll(self) -> dict[str, Any] | None:
        """Return the next reply, if one comes within a tick."""
        try:
            reply = self._replies.get(timeout=TICK)
        except queue.Empty:
            return None
        if reply is None:
            self._replies.put(None)
            raise WorkerGoneError
        return reply

    def expect(self, key: str, seconds: float, checkpoint: Checkpoint = lambda: None) -> Any:
        stopwatch = Stopwatch()
        while (reply := self.poll()) is None and stopwatch.read() < seconds:
            checkpoint()
        if reply is None or key not in reply:
            raise WorkerGoneError
        return reply[key]

    def kill(self) -> None:
        if self._is_killed:
            return
        self._is_killed = True
        self.tree.kill()
        self._tempdir.release(self._process.pid)
        assert self._process.stdin is not None
        with suppress(OSError):
            self._process.stdin.close()

    def _listen(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as replies, suppress(OSError, ValueError, RecursionError):
            # A sitecustomize module may print before the worker has the pipe to itself.
            while (line := replies.readline(_LONGEST_REPLY)) and b'{"ready"' not in line:
                pass
            line = line[line.find(b'{"ready"') :]
            while isinstance(reply := json.loads(line), dict) and self._replies.qsize() < 1000:
                self._replies.put(reply)
                line = replies.readline(self._longest_reply)
        self._is_gone = True
        self._replies.put(None)
