"""Gives a short program to what is said to be Python, and may be a wrapper script that never answers."""

import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from causeline.sandbox.errors import InterpreterError, TempFolderError
from causeline.sandbox.process_tree import ProcessTree
from causeline.sandbox.stopwatch import Stopwatch
from causeline.sandbox.tempdir import TempDir

_SECONDS_TO_ANSWER = 30
_SECONDS_TO_REMEMBER = 300
_STEP = 0.4
_hung: dict[Path, float] = {}  # so that each edit doesn't wait for it anew


def answer_of(executable: Path, program: str) -> subprocess.CompletedProcess[bytes]:
    """Return what the program printed. Raises InterpreterError, and leaves no process behind."""
    if time.monotonic() >= _hung.get(executable, 0):
        try:
            # It goes through stdin, because a launcher written as a batch file can't pass on newlines.
            tree = ProcessTree([executable, "-E", "-"], stderr=subprocess.PIPE)
        except OSError as error:
            raise InterpreterError(f"{executable} can't be started as Python: {error.strerror}.") from error
        if printed := _await(tree, program.encode()):
            return subprocess.CompletedProcess(executable, tree.process.returncode, *printed)
        _hung[executable] = time.monotonic() + _SECONDS_TO_REMEMBER
    raise InterpreterError(f"{executable} didn't answer as Python would within {_SECONDS_TO_ANSWER} seconds.")


def _await(tree: ProcessTree, program: bytes) -> tuple[bytes, bytes] | None:
    stopwatch = Stopwatch()
    with ExitStack() as afterwards:
        afterwards.callback(tree.kill)
        _hand_over(program, tree.process)
        with suppress(subprocess.TimeoutExpired):
            return tree.process.communicate(timeout=_STEP)
        # The folder's reaper ends the wrapper if Causeline is closed while it waits.
        with suppress(TempFolderError):
            tempdir = TempDir()
            tempdir.admit(tree.process.pid)
            afterwards.callback(tempdir.close)
            afterwards.callback(tempdir.release, tree.process.pid)
        while stopwatch.read() < _SECONDS_TO_ANSWER:
            with suppress(subprocess.TimeoutExpired):
                return tree.process.communicate(timeout=_STEP)
    return None


def _hand_over(program: bytes, process: subprocess.Popen[bytes]) -> None:
    """Write a program that fits a pipe. `communicate` would never send it if it timed out before it could."""
    pipe, process.stdin = process.stdin, None
    assert pipe is not None
    with suppress(OSError), pipe:  # what isn't Python may have ended already
        pipe.write(program)
