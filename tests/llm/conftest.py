import os

import pytest

from llm.stand_in import serving


@pytest.fixture(autouse=True)
def llm(tmp_path, monkeypatch):
    """No test may reach the user's own LLM, or their answers."""
    for name in [name for name in os.environ if name.startswith("CAUSELINE_LLM_")]:
        monkeypatch.delenv(name)
    with serving() as server:
        monkeypatch.setenv("CAUSELINE_LLM_URL", server.url)
        monkeypatch.setenv("CAUSELINE_LLM_MODEL", "stand-in")
        monkeypatch.setenv("CAUSELINE_LLM_STORE", str(tmp_path / "store"))
        monkeypatch.setenv("CAUSELINE_TRUST_STORE", str(tmp_path / "trust"))
        monkeypatch.setenv("LC_ALL", "C.UTF-8")
        yield server


@pytest.fixture
def other():
    with serving() as server:
        yield server
