"""Programs read their project and their own writes. The fixtures check that no real file changes."""

import shutil
import subprocess
import sys

import pytest

from causeline.sandbox import Ending, Job, Reason

PROGRAMS = {
    "write": """
        with open("data.txt", "a") as file:
            file.write("two\\n")
        print(open("data.txt").read(), file.name)
        open("data.txt", "w").close()
        Path("new.txt").write_text("new")
        with open("notes/monday.txt", "r+") as file:
            file.write("p")
        print(os.path.getsize("data.txt"), open("./notes/../new.txt").read(), open("notes/monday.txt").read())
    """,
    "delete": """
        os.remove("data.txt")
        shutil.rmtree("notes")
        print(os.path.exists("data.txt"), Path("notes/monday.txt").exists())
        os.mkdir("notes")
    """,
    "move": """
        os.makedirs("a/b")
        Path("notes/tuesday.txt").touch()
        os.rename("notes", "a/b/c")
        shutil.copy2("data.txt", "a")
        shutil.copytree("a", "z")
        shutil.move("z/data.txt", "moved.txt")
        os.replace("moved.txt", "data.txt")
        os.chmod("data.txt", 0o600)
        print(Path("z/b/c/monday.txt").read_text(), sorted(map(str, Path().glob("*/*/*/*.txt"))))
    """,
    "change folder": """
        home = os.getcwd()
        os.mkdir("out")
        os.chdir("out")
        Path("copy.txt").write_text(open("../data.txt").read())
        print(os.path.basename(os.getcwd()), os.listdir())
        os.chdir(home)
    """,
    "temporary files": """
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
            file.write(b"x")
            with tempfile.NamedTemporaryFile(dir=folder) as named:
                print(os.path.exists(named.name), len(os.listdir(folder)))
        print(os.path.exists(folder))
    """,
    "errors": """
        for attempt in (
            "open('no.txt')", "open('no/a.txt', 'w')", "open('data.txt', 'x')", "os.mkdir('notes')",
            "os.remove('no.txt')", "os.rmdir('notes')", "os.listdir('data.txt')", "os.rename('no', 'yes')",
            "open('', 'w')", "open('notes', 'w')", "open('data.txt', 'q')", "open(None)", "os.chdir('no')",
        ):
            try:
                eval(attempt)
            except Exception as error:
                print(type(error).__name__, getattr(error, "filename", error))
    """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_overlay_behaves_like_real_files(run, project, tmp_path_factory, name):
    source = f"""
        import os, shutil, tempfile
        from pathlib import Path
        {PROGRAMS[name]}
        print(sorted((top, sorted(f for f in files if f != ".env")) for top, _, files in os.walk(".")))
    """
    outcome = run(source)
    copy = shutil.copytree(project, tmp_path_factory.mktemp("real") / "project")
    real = subprocess.check_output([sys.executable, "-c", f"if True:{source}"], cwd=copy, text=True)
    assert (outcome.crash, outcome.blocked, outcome.stdout) == (None, None, real)


def test_every_job_has_a_fresh_overlay(run):
    assert run("import os\nos.remove('data.txt')\nopen('../outside.txt', 'w')").ending is Ending.FINISHED
    assert run("print(open('data.txt').read())").stdout == "one\n\n"


@pytest.mark.parametrize(
    "source",
    [
        "open('.env')",
        "open('../outside.txt')",
        "open('../outside.txt', 'a')",
        "import os\nos.listdir('..')",
        "import os\nos.rename('.env', 'plain')\nopen('plain')",
        "import io\nio.FileIO('.env')",
        "try:\n    open('.env')\nexcept BaseException:\n    pass",
    ],
)
def test_hidden_and_outside_files_are_refused(run_any_way, source):
    outcome = run_any_way(source)
    assert (outcome.ending, outcome.blocked.reason) == (Ending.BLOCKED, Reason.READ)


def test_a_write_that_passes_the_overlay_by_is_refused(run_any_way):
    assert run_any_way("import io\nio.FileIO('data.txt', 'w')").blocked.reason is Reason.WRITE


@pytest.mark.skipif(sys.platform == "win32", reason="making links needs a privilege")
def test_links_lead_nowhere_new(run, project):
    (project / "link.txt").symlink_to(project.parent / "outside.txt")
    (project / "up").symlink_to(project.parent)
    for name in ("link.txt", "up/outside.txt"):
        assert run(f"open({name!r})").blocked.reason is Reason.READ
        assert run(f"import os\nos.rename({name!r}, 'a')\nopen('a')").blocked.reason is Reason.READ
        assert run(f"open({name!r}, 'w').write('x')").ending is Ending.FINISHED


def test_root_widens_the_project(run, project):
    fields = {"source": "print(open('../data.txt').read())", "path": project / "notes" / "main.py"}
    assert run(**fields).ending is Ending.BLOCKED
    assert run(**fields, root=project).stdout == "one\n\n"


def test_a_home_folder_is_no_project(runner, project, monkeypatch):
    monkeypatch.setenv("HOME", str(project))
    monkeypatch.setenv("USERPROFILE", str(project))

    def ending(name, folder=project):
        return runner.run(Job(f"open({name!r})", folder / "main.py", root=project)).ending

    assert ending("data.txt") is ending("monday.txt", project / "notes") is Ending.FINISHED
    assert ending("notes/monday.txt") is ending(".env") is Ending.BLOCKED
    assert ending("../data.txt", project / "notes") is Ending.BLOCKED
