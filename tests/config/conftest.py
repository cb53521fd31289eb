from pathlib import Path

import pytest

from causeline.cli import main


@pytest.fixture
def course(tmp_path, monkeypatch):
    """Writes the course file of the working directory, from the lines after its version."""
    folder = tmp_path / "course"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def write(*lines):
        (folder / "causeline.toml").write_text("\n".join(["version = 1", *lines]), "utf-8")
        return folder / "causeline.toml"

    return write


@pytest.fixture
def causeline(course, capsys):
    def run(*arguments, program=None):
        if program is not None:
            Path("a.py").write_text(program, "utf-8")
        code = main([*arguments, *(["a.py"] if program is not None else [])])
        out, err = capsys.readouterr()
        return code, " ".join(out.split()), err

    return run
