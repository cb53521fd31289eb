"""Where the disk takes two spellings for one name, so do the guards."""

import os
import sys
import unicodedata

import pytest

from causeline.sandbox import Job
from causeline.sandbox.child.spelling import Spellings, ignores_case
from causeline.source.project.layout import is_too_wide


@pytest.fixture
def lenient_project(project):
    if not (project / "DATA.TXT").exists():
        pytest.skip("this disk minds case")
    return project


def test_the_disk_is_asked_whether_it_minds_case(project):
    assert ignores_case(str(project)) == (project / "DATA.TXT").exists()


def test_a_name_is_spelt_as_on_disk_or_as_when_it_was_made(tmp_path):
    decomposed = unicodedata.normalize("NFD", "Café")
    on_disk = {str(tmp_path): [decomposed], str(tmp_path / decomposed): ["Marks.csv"]}
    spellings = Spellings(lambda folder: on_disk.get(folder, []))
    folder = tmp_path / decomposed
    assert spellings.of(str(tmp_path / "CAFÉ" / "marks.CSV")) == str(folder / "Marks.csv")
    spellings.add(str(folder / "New.txt"))
    assert spellings.of(str(folder / "NEW.TXT")) == str(folder / "New.txt")
    spellings.remove(str(folder / "New.txt"))
    assert spellings.of(str(folder / "NEW.TXT")) == str(folder / "NEW.TXT")


def test_the_home_folder_is_known_in_another_spelling(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "Zoë"))
    assert is_too_wide(tmp_path / unicodedata.normalize("NFD", "zoë"))
    assert not is_too_wide(tmp_path / "Zo")


def test_the_overlay_ignores_case_where_the_disk_does(run, lenient_project):
    outcome = run("""
        import os
        with open("DATA.txt", "a") as file: file.write("two")
        with open("Notes/New.txt", "w") as file: file.write("new")
        print(open("data.txt").read().split(), open("notes/NEW.TXT").read())
        os.remove("NOTES/Monday.txt")
        os.rename("data.txt", "Data.txt")
        print(os.path.exists("notes/monday.txt"), os.listdir("notes"), sorted(os.listdir()))
        print(open("DATA.TXT").read().split())
    """)
    assert outcome.stdout == "['one', 'two'] new\nFalse ['New.txt'] ['Data.txt', 'notes']\n['one', 'two']\n"


@pytest.mark.parametrize("name", ["PROJECT", "project"])
def test_a_folder_in_another_spelling_is_still_the_project(runner, lenient_project, name):
    other = lenient_project.with_name(name.swapcase()) / "data.txt"
    source = f"print(open('data.txt').read() + open({str(other)!r}).read())"
    assert runner.run(Job(source, lenient_project.with_name(name) / "main.py")).stdout == "one\none\n\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows tells the forms apart")
def test_a_folder_in_another_unicode_form_is_still_the_project(runner, lenient_project):
    on_disk = lenient_project / unicodedata.normalize("NFD", "año")
    on_disk.mkdir()
    (on_disk / "data.txt").write_text("uno")
    source = f"print(open('data.txt').read(), open({os.fspath(on_disk / 'data.txt')!r}).read())"
    assert runner.run(Job(source, lenient_project / "año" / "main.py")).stdout == "uno uno\n"
