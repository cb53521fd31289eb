import pytest

from causeline.cli import main
from llm.stand_in import PROGRAM, serving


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


@pytest.fixture
def explain(tmp_path, capsys):
    def run(*options, text=PROGRAM, command="explain"):
        (tmp_path / "li_ming.py").write_text(text)
        code = main([command, str(tmp_path / "li_ming.py"), "--run", "never", *options])
        captured = capsys.readouterr()
        return code, " ".join(captured.out.split()), captured.err

    return run
