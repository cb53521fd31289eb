import textwrap

import pytest

from causeline.sandbox import Job, Runner, find_interpreter
from pythons import students_interpreter


@pytest.fixture(scope="package", params=[False, True], ids=["native", "portable"])
def portable(request):
    return request.param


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
