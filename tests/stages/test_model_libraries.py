"""Computers that onnxruntime is not made for, or on which it doesn't load."""

import sys
import tomllib
from itertools import product
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from causeline import Document, Label, diagnose
from causeline.cli import main
from causeline.stages.model.libraries import NO_MODEL_HERE, Computer, explained, missing_build, this_computer

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LINUX = Computer("linux", "x86_64", (3, 13), "6.1.0-13-amd64")
WINDOWS = Computer("win32", "AMD64", (3, 13), "11")


def is_model_installed_on(computer):
    [model] = [each for each in map(Requirement, PROJECT["dependencies"]) if each.extras == {"model"}]
    versions = {
        "darwin": f"Darwin Kernel Version {computer.release}: Mon Aug 22 20:17:10 PDT 2022",
        "win32": "10.0.22631",
    }
    return model.marker.evaluate(
        {
            "sys_platform": computer.system,
            "platform_machine": computer.processor,
            "platform_release": computer.release,
            "platform_version": versions.get(computer.system, "#1 SMP Debian 6.1.55-1 (2023-09-29)"),
            "python_version": "{}.{}".format(*computer.python),
        }
    )


def test_pip_leaves_the_model_out_exactly_where_a_reason_is_given():
    systems = [
        *product(["linux"], ["x86_64", "aarch64", "armv7l", "i686"], ["6.1.0-13-amd64"]),
        *product(["win32"], ["AMD64", "ARM64", "x86"], ["10", "2022Server"]),
        *product(["darwin"], ["arm64", "x86_64"], [f"{major}.6.0" for major in range(19, 28)]),
        ("freebsd14", "amd64", "14.1-RELEASE"),
    ]
    for (system, processor, release), minor in product(systems, range(11, 17)):
        computer = Computer(system, processor, (3, minor), release)
        assert is_model_installed_on(computer) == (missing_build(computer) is None), computer


def test_only_the_model_asks_for_its_libraries():
    names = {Requirement(each).name for each in PROJECT["dependencies"]}
    assert names.isdisjoint(Requirement(each).name for each in PROJECT["optional-dependencies"]["model"])


@pytest.mark.parametrize(
    "computer",
    [
        LINUX,
        WINDOWS,
        Computer("win32", "ARM64", (3, 14)),
        Computer("darwin", "x86_64", (3, 13), "22.6.0"),
        Computer("darwin", "arm64", (3, 14), "23.0.0"),
    ],
)
def test_computers_with_a_build(computer):
    assert missing_build(computer) is None


@pytest.mark.parametrize(
    ("computer", "gap"),
    [
        (Computer("linux", "x86_64", (3, 15)), "Python 3.15."),
        (Computer("linux", "armv7l", (3, 11)), "linux on armv7l."),
        (Computer("linux", "x86_64", (3, 13), libc=("", "")), "a Linux without glibc"),
        (Computer("linux", "x86_64", (3, 13), libc=("glibc", "2.17")), "a Linux without glibc"),
        (Computer("win32", "AMD64", (3, 13), is_64_bit=False), "a 32-bit Python."),
        (Computer("win32", "AMD64", (3, 14), is_usual_python=False), "PyPy, a free-threaded Python"),
        (Computer("darwin", "x86_64", (3, 14), "24.1.0"), "Python 3.14 on an Intel Mac."),
        (Computer("darwin", "arm64", (3, 14), "22.6.0"), "Python 3.14 on macOS 13."),
        # Another Python would not help here.
        (Computer("darwin", "arm64", (3, 15), "21.6.0"), "macOS 12 or older. To get the model, update macOS"),
    ],
)
def test_what_has_no_build(computer, gap):
    assert missing_build(computer).startswith(gap)


def test_a_computer_that_runs_onnxruntime_is_not_said_to_lack_it():
    assert missing_build(this_computer()) is None


@pytest.mark.parametrize(
    ("error", "computer", "said"),
    [
        (
            ModuleNotFoundError("No module named 'numpy'", name="numpy"),
            LINUX,
            "'numpy'). Reinstall Causeline",
        ),
        (ImportError("DLL load failed while importing x"), WINDOWS, "Microsoft Visual C++ Redistributable"),
        (
            ImportError("x.so (built for macOS 13.4 which is newer than running OS)"),
            Computer("darwin", "arm64", (3, 13), "22.1.0"),
            "Update macOS",
        ),
        (RuntimeError("\nA page of advice.\n\nThe cause\n"), LINUX, "can't be loaded (The cause)."),
        (OSError(), LINUX, "(OSError)"),
    ],
)
def test_a_library_that_should_load_gets_its_cause_and_remedy(error, computer, said):
    assert said in str(explained(error, computer))


@pytest.fixture
def python_3_15(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("causeline.stages.model.this_computer", lambda: Computer("linux", "x86_64", (3, 15)))
    monkeypatch.delitem(sys.modules, "causeline.stages.model.classifier", raising=False)
    for library in ("numpy", "onnxruntime", "tokenizers"):
        monkeypatch.setitem(sys.modules, library, None)


def test_without_a_build_the_rest_works(python_3_15):
    diagnosis = diagnose(Document("age = input()\nprint(age + 1)\n"))
    assert (diagnosis.label, diagnosis.findings[0].cause.line) == (Label.TYPE_ERROR, 1)
    assert diagnosis.notices == (NO_MODEL_HERE,)


def test_without_a_build_a_class_report_says_so_once(python_3_15, capsys, monkeypatch):
    # A worker process would find the model.
    monkeypatch.setattr(
        "causeline.cli.report.steps.in_order", lambda work, tasks, *_, **__: (work(t) for t in tasks)
    )
    for student in ("Ann", "Bo"):
        Path("class", student).mkdir(parents=True)
        Path("class", student, "a.py").write_text("print(1)\n")
    assert main(["report", "class", "--out", "out", "--jobs", "1", "--run-unconfined"]) == 0

    written = [Path("out", name).read_text("utf-8") for name in ("report.html", "report.csv")]
    counts = [each.count("Checked without the model") for each in (*written, capsys.readouterr().err)]
    assert counts == [1, 0, 1]


def test_without_a_build_a_correct_program_passes_with_one_note(python_3_15, capsys):
    for name in ("a.py", "b.py"):
        Path(name).write_text("print(1)\n")
    assert main(["check", "--jobs", "1", "a.py", "b.py"]) == 0
    assert capsys.readouterr().err.count(NO_MODEL_HERE) == 1


def test_doctor_says_what_is_missing_and_why(python_3_15, capsys):
    assert main(["doctor"]) == 2
    out = capsys.readouterr().out
    for fact in ("onnxruntime, which isn't installed", "no build for Python 3.15", "To mend: Model."):
        assert fact in out
