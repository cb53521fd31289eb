import pytest


@pytest.fixture(autouse=True)
def english_system(monkeypatch):
    monkeypatch.delenv("LC_ALL", raising=False)
    monkeypatch.setenv("LC_MESSAGES", "C")
