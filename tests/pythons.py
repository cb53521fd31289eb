"""Other versions of Python to test with."""

import os
from pathlib import Path

import pytest

from causeline.run.guarded import InterpreterError, find_interpreter


def other_python(version):
    """From PATH, pyenv or the folders in CAUSELINE_TEST_PYTHONS. The test is skipped without one."""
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
    return pytest.skip(f"Python {version} was not found")
