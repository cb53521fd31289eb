import sys
import textwrap

import pytest

from causeline.core import Part
from causeline.sandbox import Job, Runner, Suite, Watch, find_interpreter
from pythons import IS_WINE, students_interpreter


@pytest.fixture(scope="package", params=["native", "portable"] if sys.platform == "linux" else ["portable"])
def portable(request):
    return request.param == "portable"


@pytest.fixture(scope="package")
def runner(portable):
    with Runner(students_interpreter(), libraries=False, portable=portable) as runner:
        yield runner


@pytest.fixture(scope="package")
def library_runner(portable):
    with Runner(find_interpreter(), libraries=True, portable=portable) as runner:
        yield runner


@pytest.fixture
def project(tmp_path):
    """A student's folder, beside a file that is none of their program's business."""
    folder = tmp_path / "project"
    (folder / "notes").mkdir(parents=True)
    (folder / "data.txt").write_text("one\n")
    (folder / "notes" / "monday.txt").write_text("rain\n")
    (folder / ".env").write_text("hidden\n")
    (tmp_path / "outside.txt").write_text("private\n")
    return folder


@pytest.fixture
def job_in_project(project, tmp_path):
    """Makes jobs that live in the project, and afterwards checks that no file has changed."""

    def snapshot():
        return {
            path: (path.lstat().st_mode, path.lstat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in tmp_path.rglob("*")
        }

    before = []

    def make(source, **fields):
        before.append(snapshot())
        return Job(textwrap.dedent(source).lstrip("\n"), **{"path": project / "main.py", **fields})

    yield make
    assert not before or snapshot() == before[0]


@pytest.fixture
def run(runner, job_in_project):
    return lambda source, **fields: runner.run(job_in_project(source, **fields))


@pytest.fixture
def run_with_libraries(library_runner, job_in_project):
    return lambda source, **fields: library_runner.run(job_in_project(source, **fields))


DRIVERS = {
    "module": "import hostile",
    "unittest": "import unittest\nclass Case(unittest.TestCase):\n    def test(self): import hostile",
    "pytest": "def test(tmp_path): import hostile",
    "doctest": "'>>> import hostile'",
    "button": "from tkinter import *\nButton(command=lambda: __import__('hostile')).pack()\nmainloop()",
}


@pytest.fixture(params=["script", "imported", *DRIVERS])
def run_any_way(request, runner, job_in_project, project, monkeypatch):
    """Runs a hostile program in each way in which a student's code is ever run."""
    way = request.param
    if way not in DRIVERS:
        return lambda source, **fields: runner.run(
            job_in_project(source, imported=way == "imported", **fields)
        )
    # Without pytest, a test that takes a fixture is not run at all.
    has_pytest = way == "pytest" and runner.interpreter == find_interpreter()
    driver = DRIVERS[way] if has_pytest else DRIVERS[way].replace("tmp_path", "")
    paths = [project.resolve() / "main.py", project.resolve() / "hostile.py"]
    for path in paths:
        path.write_text("")
    suite = None if way in ("module", "button") else Suite(None, way, keeps_going=True)
    pressing = {"watch": Watch({0: ["1"]}, steps=10**9)} if way == "button" else {}
    if pressing and runner.run(Job("import tkinter")).crash:
        pytest.skip("this Python has no tkinter")
    # Or every later worker of the portable runner would import pytest too.
    monkeypatch.setattr(runner, "_heavy_modules", frozenset())
    runner.warm([way])

    def run(source, **fields):
        lines = driver.count("\n") + 1
        parts = (Part(paths[0], 1, lines), Part(paths[1], lines + 1, lines + 1 + source.count("\n")))
        text = f"{driver}\n{textwrap.dedent(source)}"
        return runner.run(job_in_project(text, parts=parts, suite=suite, **pressing, **fields))

    return run


@pytest.fixture
def real_system():
    """False under Wine, which accepts some requests to Windows and does nothing."""
    return not IS_WINE
