"""Finding the student's Python."""

import os
import shutil
import sys
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from causeline.sandbox.errors import InterpreterError as InterpreterError
from causeline.sandbox.launcher import answer_of

OLDEST_VERSION = (3, 9)

# Even Python 2 must be able to run this, so that it can be told that it is too old.
_PROBE = """
import sys
sys.path = [entry for entry in sys.path if entry]
import json, os, site
names = set(getattr(sys, "stdlib_module_names", ()))
if not names:
    import pkgutil
    library = os.path.dirname(os.__file__)
    compiled = [entry for entry in sys.path if os.path.basename(entry) in ("lib-dynload", "DLLs")]
    names.update(module[1] for module in pkgutil.iter_modules([library] + compiled))
    names.update(sys.builtin_module_names)
    names.update("curses fcntl grp msvcrt nt posix pwd readline resource termios tkinter".split())
    names.update("turtle winreg winsound".split())
    names -= set(["sitecustomize", "test"])
print("\\n" + json.dumps({
    "executable": sys.executable, "version": list(sys.version_info[:3]),
    "standard_modules": list(names), "user_base": site.getuserbase(),
}))
"""


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    version: tuple[int, int, int]
    standard_modules: frozenset[str]
    user_base: str | None = None  # where `pip install --user` puts libraries


def find_interpreter(path: Path | None = None) -> Interpreter:
    """Return the Python at `path`, or of that name on PATH; by default the one that runs Causeline."""
    if path is None:
        return _ask(Path(sys.executable))
    if len(path.parts) == 1 and not path.is_absolute():
        return _ask(_on_path(path))
    # Links are not resolved: a virtual environment is known by where its link to Python lies.
    path = Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (pathlib's fails on an unknown user)
    if path.is_dir():
        raise InterpreterError(f"{path} is a folder. Give the Python program inside it, such as bin/python.")
    if not os.path.lexists(path):
        raise InterpreterError(f"There is no Python at {path}: the file doesn't exist.")
    return _ask(path)


def _on_path(name: Path) -> Path:
    # Folder by folder, because Windows would otherwise prefer a python.exe in the current folder.
    suffixes = ("", ".exe", ".bat", ".cmd") if sys.platform == "win32" else ("",)
    for folder in map(Path, os.get_exec_path()):
        for suffix in suffixes if folder.is_absolute() else ():
            if found := shutil.which(str(folder / f"{name}{suffix}")):
                return Path(found)
    raise InterpreterError(f"There is no program called {name} on PATH. Give the full path of a Python.")


@lru_cache(maxsize=32)
def _ask(executable: Path) -> Interpreter:
    probe = answer_of(executable, _PROBE)
    try:
        answer = TypeAdapter(Interpreter).validate_json(probe.stdout.strip().rpartition(b"\n")[2])
    except ValidationError as error:
        said = probe.stderr.decode(errors="replace").strip().partition("\n")[0][:200]
        detail = f" It said: {said!r}" if said else ""
        raise InterpreterError(f"{executable} is not a working Python interpreter.{detail}") from error
    if answer.version < OLDEST_VERSION:
        major, minor, _ = answer.version
        raise InterpreterError(f"{executable} is Python {major}.{minor}. Causeline needs 3.9 or newer.")
    # With the path that Python gives: a launcher such as pyenv's needs the environment that jobs don't get.
    return answer
