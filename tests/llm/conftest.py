import pytest

from llm.stand_in import serving


@pytest.fixture(autouse=True)
def llm(machine, tmp_path, monkeypatch):
    """The LLM that is set up is a stand-in on this computer."""
    with serving() as server:
        monkeypatch.setenv("CAUSELINE_LLM_URL", server.url)
        monkeypatch.setenv("CAUSELINE_LLM_MODEL", "stand-in")
        monkeypatch.setenv("CAUSELINE_LLM_STORE", str(tmp_path / "store"))
        yield server


@pytest.fixture
def other():
    with serving() as server:
        yield server
