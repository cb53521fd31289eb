import pytest

from causeline.cli import main


@pytest.fixture
def causeline(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder, and gives its exit code and all that it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code = main(list(map(str, arguments)))
        return code, "".join(capsys.readouterr())

    return run
