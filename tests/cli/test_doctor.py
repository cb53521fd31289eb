import platform
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import pytest

from causeline.cli import main
from causeline.cli.doctor import describe_guards
from causeline.config.settings.answers import TrustStore
from causeline.sandbox import Guards

COURSE = """version = 1
[[assignment]]
name = "Double\\u001b"
files = ["double.py"]
test = [{ stdin = "2", stdout = "4" }]
"""


@pytest.fixture
def doctor(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CAUSELINE_TRUST_STORE", str(tmp_path / "answers"))
    Path("causeline.toml").write_text(COURSE)
    Path("double.py").touch()
    Path("other.py").touch()
    return lambda *arguments: (main(["doctor", *arguments]), capsys.readouterr().out)


@pytest.fixture
def sound_model(monkeypatch):
    model = SimpleNamespace(manifest=SimpleNamespace(encoder="tiny"))
    monkeypatch.setattr("causeline.stages.model.classifier.load_classifier", lambda folder: model)


@pytest.mark.parametrize(
    ("arguments", "assignment"),
    [
        ([], r"Assignment 'Double\x1b': 1 test"),
        (["double.py"], r"Assignment 'Double\x1b': 1 test"),
        (["other.py"], "No assignment lists other.py"),
    ],
)
def test_a_sound_set_up(doctor, sound_model, tmp_path, arguments, assignment):
    store = TrustStore(tmp_path / "answers")
    store.keep(Path.cwd(), False)
    code, out = doctor(*arguments)

    assert code == 0
    for fact in (
        f"Causeline: {version('causeline')}",
        f"Python: {platform.python_version()}",
        "Model: tiny",
        f"Course file: {Path('causeline.toml').absolute()}",
        assignment,
        f"kept in {store.place}",
        f"You declined to run the programs in {Path.cwd()}",
    ):
        assert fact in out


def test_every_fault_is_named(doctor):
    Path("causeline.toml").write_text("version =")
    code, out = doctor("--python", "./gone", "--model", ".")

    assert code == 2
    for fact in (
        "doesn't exist",
        "bundle.json is missing",
        "a fixed rule decides",
        "not valid TOML",
        "To mend: Python, Model, Course file.",
    ):
        assert fact in out


def test_a_missing_path(doctor, sound_model):
    code, out = doctor("gone.py")
    assert code == 2
    assert "no file or folder named 'gone.py'" in out


def test_the_guards_are_tried_and_not_assumed(doctor, sound_model, monkeypatch):
    monkeypatch.setenv("CAUSELINE_PORTABLE_RUNNER", "1")
    code, out = doctor()

    assert code == 0
    assert "off  Landlock" in out
    assert "can change your files and use the network" in out


@pytest.mark.parametrize(
    ("landlock", "seccomp", "meaning"),
    [
        (4, True, "can't change your files"),
        (0, True, "can change your files,"),
        (4, False, "can use the network,"),
    ],
)
def test_what_the_guards_come_to(landlock, seccomp, meaning):
    _, lines = describe_guards(Guards(forks=True, landlock=landlock, seccomp=seccomp))
    assert meaning in " ".join(lines)
