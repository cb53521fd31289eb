"""The two sides of a comparison. Each is a commit, a checkout, an install, or answers that were saved."""

import io
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from pydantic import BaseModel

from bench.records import DataError, read_jsonl

_PROJECT = Path(__file__).parents[2]
_WORKER = Path(__file__).with_name("worker.py")


class Answer(BaseModel):
    """One side's diagnosis of one program. `input` is a hash of the program and its settings."""

    id: str
    input: str
    label: list[str]
    lines: list[str]
    words: list[str]
    details: list[str] = []


def answers_of(side: str, programs: Path, scratch: Path) -> list[Answer]:
    """Have a side diagnose the programs in a JSON Lines file. Raises DataError."""
    path = Path(side)
    if path.suffix != ".jsonl":
        python, package_folder = _python_for(side, scratch)
        path = scratch / "answers.jsonl"
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        if package_folder:
            environment["PYTHONPATH"] = str(package_folder.absolute())
        command = [str(python), "-P", str(_WORKER), str(programs), str(path)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
        if done.returncode:
            reason = done.stderr.strip().rpartition("\n")[2] or f"exit code {done.returncode}"
            raise DataError(f"{side} could not diagnose the programs: {reason}")
    return [answer for _, answer in read_jsonl(path, Answer)]


def _python_for(side: str, scratch: Path) -> tuple[Path, Path | None]:
    """Return the interpreter to run, and the folder to import Causeline from unless it is installed there."""
    path = Path(side)
    if (path / "server" / "causeline").is_dir():
        return Path(sys.executable), path / "server"
    for python in (path, path / "bin" / "python", path / "Scripts" / "python.exe"):
        if python.is_file():
            return python.absolute(), None
    _export(side, scratch)
    return Path(sys.executable), scratch / "server"


def _export(commit: str, folder: Path) -> None:
    command = ["git", "archive", "--format=zip", "--end-of-options", commit, "server", "models/shipped"]
    done = subprocess.run(command, cwd=_PROJECT, capture_output=True) if shutil.which("git") else None
    if not done or done.returncode:
        raise DataError(
            f"{commit!r} is no commit that git knows here, nor a checkout, a Python, a virtual environment "
            "or a .jsonl file of saved answers."
        )
    zipfile.ZipFile(io.BytesIO(done.stdout)).extractall(folder)
