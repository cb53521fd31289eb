"""Installed libraries work within the guards."""

import subprocess
import sys
from pathlib import Path

import pytest

from causeline.sandbox import Author, Ending, Job, Limits, Reason, Runner, find_interpreter

PATIENT = Limits(seconds=120, memory=2 << 30)


def test_plotting_and_learning(portable, job_in_project):
    pytest.importorskip("matplotlib"), pytest.importorskip("sklearn")
    job = job_in_project(
        """
        import os
        import matplotlib
        matplotlib.use("TkAgg")
        import matplotlib.pyplot as plt
        from sklearn.cluster import KMeans
        from sklearn.model_selection import cross_val_score
        points = [[0], [1], [8], [9]]
        cross_val_score(KMeans(2), points, cv=2, n_jobs=-1)
        plt.plot(points)
        plt.savefig("plot.png")
        plt.show()
        print(os.path.getsize("plot.png") > 0)
        KMeans(9).fit(points)
        """,
        limits=PATIENT,
    )
    # The portable runner imports everything under the guards, and the other one warms it first.
    with Runner(find_interpreter(), libraries=True, portable=portable) as runner:
        runner.warm([] if portable else ["matplotlib.pyplot", "sklearn.cluster"])
        outcome = runner.run(job)
    assert (outcome.blocked, outcome.stdout) == (None, "True\n")
    assert (outcome.crash.raised_in, outcome.frames[-1].line) == (Author.LIBRARY, 13)


def test_tables_are_written_and_read_back(run_with_libraries):
    pytest.importorskip("pandas")
    source = """
        import pandas
        pandas.DataFrame({"a": [1, 2]}).to_csv("data.txt")
        print(pandas.read_csv("data.txt").a.sum())
    """
    assert run_with_libraries(source, limits=PATIENT).stdout == "3\n"


def test_only_known_libraries_are_warmed_and_numpy_is_seeded(portable):
    source = """import sys
print("numpy" in sys.modules, "pydantic" in sys.modules)
import numpy
print(numpy.random.rand(), numpy.random.default_rng().random())"""
    with Runner(find_interpreter(), libraries=True, portable=portable) as runner:
        runner.warm(["numpy.random", "numpy.no_such_module", "pydantic"])
        first, second = runner.run(Job(source)), runner.run(Job(source))
    assert first.ending is Ending.FINISHED and first.stdout.startswith("True False\n")
    assert first == second


def test_databases_live_in_the_overlay(run_with_libraries):
    pytest.importorskip("sqlite3")
    outcome = run_with_libraries("""
        import sqlite3
        with sqlite3.connect("pets.db") as database:
            database.executescript("create table pets (name); insert into pets values ('Rex')")
        print(sqlite3.connect("pets.db").execute("select * from pets").fetchall())
        database.execute("attach 'other.db' as other")
    """)
    assert (outcome.stdout, outcome.blocked.reason) == ("[('Rex',)]\n", Reason.WRITE)


def test_a_refusal_is_forgiven_only_if_the_librarys_import_survives_it(portable, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    packages = next(tmp_path.glob("[Ll]ib/**/site-packages"))
    probe = "import os\ndef probe():\n    try: os.system('exit')\n    except OSError: pass\n"
    (packages / "sturdy.py").write_text(probe + "probe()")
    (packages / "brittle.py").write_text("import os\nos.system('exit')")
    python = tmp_path / Path("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    with Runner(find_interpreter(python), libraries=True, portable=portable) as runner:
        assert runner.run(Job("import sturdy")).ending is Ending.FINISHED
        assert runner.run(Job("import sturdy\nsturdy.probe()")).ending is Ending.BLOCKED
        assert runner.run(Job("try: import brittle\nexcept OSError: pass")).ending is Ending.BLOCKED
