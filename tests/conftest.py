import gc
import os
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from causeline.cli import collect_less_often


def pytest_configure():
    # A shell's background jobs ignore Ctrl-C, and so would the processes that tests press it for.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Without bytecode, each of the many Causelines that tests start would take seconds to compile itself.
    sys.dont_write_bytecode = False
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # Idle threads of NumPy's would spin on the core that the other tests need.
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_collection_finish():
    """Or each of the collector's rounds would look at thousands of tests."""
    gc.freeze()
    collect_less_often()


@pytest.fixture(autouse=True)
def machine(tmp_path_factory, monkeypatch):
    """No test may read the real user's or machine's settings. These files stand in, once written."""
    folder = tmp_path_factory.mktemp("machine")
    files = SimpleNamespace(
        policy=folder / "policy.toml", settings=folder / "settings.toml", answers=folder / "answers"
    )
    for name in [name for name in os.environ if name.startswith("CAUSELINE_LLM_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("CAUSELINE_SETTINGS", str(files.settings))
    monkeypatch.setenv("CAUSELINE_POLICY", str(files.policy))
    monkeypatch.setenv("CAUSELINE_TRUST_STORE", str(files.answers))
    monkeypatch.setenv("CAUSELINE_LLM_STORE", str(folder / "llm"))
    monkeypatch.setenv("CAUSELINE_LIBRARY_CACHE", str(tmp_path_factory.getbasetemp() / "libraries"))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "isolation"), prepend=os.pathsep)
    monkeypatch.setattr("causeline.config.settings.files.policy_places", lambda: [files.policy])
    return files


@pytest.fixture(autouse=True)
def english_system(monkeypatch):
    """Else the commands would answer in the developer's language."""
    monkeypatch.delenv("LC_ALL", raising=False)
    monkeypatch.setenv("LC_MESSAGES", "C")
