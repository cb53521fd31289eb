"""Causeline and the tools that it is held against: how each is started, and what its processes hold."""

import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import psutil

_SECONDS_BETWEEN_LOOKS = 0.25


class ToolError(Exception):
    """A tool didn't do the work that was to be timed."""


@dataclass(frozen=True)
class Tool:
    """A tool's commands. `check` is to be followed by a path. Without a language server, `serve` is empty."""

    name: str
    version: str
    check: Sequence[str]
    serve: Sequence[str] = ()
    exit_code_for_errors: int = 1
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Finished:
    seconds: float
    megabytes: float
    exit_code: int


def causeline() -> Tool:
    command = (sys.executable, "-m", "causeline")
    check = (*command, "check", "--run", "safe", "--no-trials", "--format", "json")
    return Tool("Causeline", _version(*command), check, (*command, "serve"))


def installed_tools(folder: Path | None) -> list[Tool]:
    """Return the other tools that are in `folder`, or without one on PATH."""

    def find(name: str) -> str | None:
        return shutil.which(name, path=folder.absolute() if folder else None)

    tools = []
    if (program := find("basedpyright")) and (server := find("basedpyright-langserver")):
        tools.append(Tool("basedpyright", _version(program), (program,), (server, "--stdio")))
    if program := find("ty"):
        tools.append(Tool("ty", _version(program), (program, "check"), (program, "server")))
    if program := find("pylint"):
        tools.append(
            Tool(
                "pylint",
                _version(program),
                (program, "--errors-only", "--recursive=y"),
                exit_code_for_errors=2,
            )
        )
    return tools


def start(
    command: Sequence[str], folder: Path, output: IO[bytes] | int, variables: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    # An installed package has its bytecode, so a checkout must be allowed to keep its own.
    environment = {name: text for name, text in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment |= variables
    return subprocess.Popen(
        command, cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=output, stderr=subprocess.DEVNULL
    )


def run_check(tool: Tool, path: Path, output: IO[bytes] | int = subprocess.DEVNULL) -> Finished:
    """Run the tool's check, and return its time from start to exit and the most memory that was seen."""
    began, megabytes = time.perf_counter(), 0.0
    with start([*tool.check, path.name], path.parent, output, tool.environment) as process:
        # A wait with a timeout would poll, and notice the exit up to 50 ms late.
        waiter = threading.Thread(target=process.wait, daemon=True)
        waiter.start()
        while waiter.is_alive():
            megabytes = max(megabytes, megabytes_of(process.pid))
            waiter.join(_SECONDS_BETWEEN_LOOKS)
    return Finished(time.perf_counter() - began, megabytes, process.returncode)


def family(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    return []


def megabytes_of(pid: int) -> float:
    """Return the resident memory of a process and its descendants. Shared pages count once for each."""
    total = 0
    for process in family(pid):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 1e6


def cpu_seconds_of(pid: int) -> float:
    """Return the CPU time of a process and its descendants. Only Linux tells of those that have ended."""
    total = 0.0
    for process in family(pid):
        with suppress(psutil.Error):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def _version(*command: str) -> str:
    said = subprocess.run([*command, "--version"], capture_output=True, text=True, check=False).stdout
    return said.partition("\n")[0] or f"{Path(command[0]).name} of an unknown version"
