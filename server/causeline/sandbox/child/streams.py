"""The program's stdin and stdout: real files on descriptors 0 and 1, so every way of using them works."""

from __future__ import annotations

import builtins
import os
import sys
from typing import Any

from .job import Job

BINARY: int = getattr(os, "O_BINARY", 0)
_open = open  # taken before file_calls replaces it with a slower one


def connect(job: Job) -> None:
    for target, path, flags in ((0, job.stdin_file, os.O_RDONLY), (1, job.stdout_file, os.O_WRONLY)):
        descriptor = os.open(path, flags | BINARY)
        os.dup2(descriptor, target)
        os.close(descriptor)
    _open_streams()
    if not job.echo_prompts:
        _silence_prompts()
    if job.silent_lines:
        _silence_prints(job.filename, job.silent_lines)


def rewind() -> None:
    """Open the streams again from their start, for the next job in this process."""
    for descriptor in (0, 1):
        os.lseek(descriptor, 0, os.SEEK_SET)
    _open_streams()


def _open_streams() -> None:
    streams = {
        "stdin": _open(0, "r", encoding="utf-8", errors="replace", closefd=False),
        # Line by line, as on a terminal, so that the output survives a program that has to be killed.
        "stdout": _open(1, "w", 1, encoding="utf-8", newline="\n", closefd=False),
        "stderr": _open(2, "w", encoding="utf-8", errors="backslashreplace", closefd=False),
    }
    for name, stream in streams.items():
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def _silence_prompts() -> None:
    real_input = builtins.input

    def input(*prompt: object) -> str:
        # Two arguments are a common mistake, which must fail in Python's own words.
        return real_input(*prompt) if len(prompt) > 1 else real_input()

    setattr(builtins, "input", input)  # noqa: B010


def _silence_prints(filename: str, lines: list[int]) -> None:
    real_print = builtins.print

    def print(*values: object, **options: Any) -> None:
        caller = sys._getframe(1)
        if caller.f_code.co_filename != filename or caller.f_lineno not in lines:
            real_print(*values, **options)

    setattr(builtins, "print", print)  # noqa: B010
