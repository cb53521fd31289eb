import pytest


@pytest.fixture
def store(machine):
    return machine.answers


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "course").mkdir()
    return tmp_path / "course"
