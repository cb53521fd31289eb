"""`causeline serve`: the language server, on stdin and stdout."""

import argparse
import gc
import os
import signal
import sys
from pathlib import Path
from typing import BinaryIO

SUMMARY = "Run the language server, for an editor."

# By default a thread waits 5 ms for its turn, which is longer than the run that it has been waiting for.
_SECONDS_A_TURN = 0.0005


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="changes nothing; some editors pass it")


def run(arguments: argparse.Namespace) -> int:
    if sys.stdin.isatty():
        print(
            "This command waits for an editor. Press Ctrl+C, and try: causeline check FILE", file=sys.stderr
        )
    # After a KeyboardInterrupt, pygls would wait for its thread that is still reading stdin.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from_editor, to_editor = _take_stdin(), _take_stdout()

    # All that the imports make stays, so the garbage collector need not look at it, then or later.
    gc.disable()
    try:
        from causeline.lsp import serve
    finally:
        gc.freeze()
        gc.enable()
    sys.setswitchinterval(_SECONDS_A_TURN)

    return serve(from_editor, to_editor)


def _take_stdin() -> BinaryIO:
    """Keep stdin for the protocol. On Windows, our read would hang a library that looks at it on loading."""
    private = os.fdopen(os.dup(0), "rb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return private


def _take_stdout() -> BinaryIO:
    """Keep stdout for the protocol. What anything else prints, even a C library, goes to stderr."""
    private = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return private
