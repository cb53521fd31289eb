import os
from pathlib import Path

import pytest

from causeline.cli.files import find_files, roots_of
from causeline.cli.outcome import Refused


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_a_folder_gives_only_the_students_programs(tmp_path):
    wanted = ["a.py", "b.PY", "game.pyw", "env/c.py", "第一周/d.py"]
    make(tmp_path, *wanted, "notes.txt", "._a.py", ".git/x.py", "__pycache__/x.py", "node_modules/x.py")
    make(tmp_path, "one/pyvenv.cfg", "one/lib/x.py", "two/conda-meta/history", "two/x.py")

    assert find_files([tmp_path]) == [tmp_path / name for name in wanted]


def test_named_paths_are_kept_in_order_and_checked_once(tmp_path):
    make(tmp_path, "z.txt", ".hidden/a.py")
    paths = [tmp_path / name for name in ("z.txt", ".hidden", ".hidden/../.hidden/a.py", "gone.py")]

    assert find_files(paths) == [tmp_path / name for name in ("z.txt", ".hidden/a.py", "gone.py")]


def test_the_root_is_the_outermost_given_folder_that_holds_the_file():
    given = [Path("week"), Path(), Path("../other.py")]

    assert list(roots_of([Path("week/a.py"), Path("../other.py")], given)) == [Path.cwd(), None]


def test_a_folder_without_programs_is_refused(tmp_path):
    assert find_files([tmp_path]) == [Refused(tmp_path, "This folder has no Python file or notebook in it.")]


@pytest.mark.skipif(os.name != "posix", reason="needs pipes and links")
def test_pipes_and_loops_are_passed_over_and_a_broken_link_is_not(tmp_path):
    os.mkfifo(tmp_path / "pipe.py")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "broken.py").symlink_to(tmp_path / "gone.py")

    assert find_files([tmp_path]) == [tmp_path / "broken.py"]
