"""Other versions of Python to test with. `python tests/pythons.py 3.9` prints where one is, or exits 1."""

import ctypes
import os
import sys
from pathlib import Path

import pytest

from causeline.sandbox import InterpreterError, find_interpreter

IS_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")


def find_python(version):
    """From the folders in CAUSELINE_TEST_PYTHONS, PATH or pyenv."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    folders = filter(None, os.environ.get("CAUSELINE_TEST_PYTHONS", "").split(os.pathsep))
    name = f"python{version}"
    for candidate in (
        *(Path(folder, name) for folder in folders),
        Path(name),
        *pyenv.glob(f"versions/*/bin/{name}"),
    ):
        try:
            return find_interpreter(candidate).executable
        except InterpreterError:
            continue
    return None


def other_python(version):
    """The test is skipped without one."""
    return find_python(version) or pytest.skip(f"Python {version} was not found")


def students_interpreter():
    """What tests/sandbox runs programs with: the Python at CAUSELINE_TEST_RUNNER_PYTHON, else ours."""
    path = os.environ.get("CAUSELINE_TEST_RUNNER_PYTHON")
    return find_interpreter(Path(path) if path else None)


if __name__ == "__main__":
    print(find_python(sys.argv[1]) or sys.exit(1))
