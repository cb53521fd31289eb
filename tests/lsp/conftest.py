import pytest


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """No test may read or change the user's own answers."""
    monkeypatch.setenv("CAUSELINE_TRUST_STORE", str(tmp_path / "answers"))
    return tmp_path / "answers"


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "course").mkdir()
    return tmp_path / "course"
