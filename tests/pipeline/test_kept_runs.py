"""An edit repeats only the runs that it can change, and the diagnosis is that of a first analysis."""

import ast
import os
import random
from dataclasses import replace

import pytest

from bench.speed.programs import read_programs
from causeline import Assignment, CourseTest, Document, Settings
from causeline.pipeline import diagnosis_in
from causeline.pipeline.context import load_context
from causeline.sandbox import Runner, kept_runs
from causeline.sandbox.kept_runs import KeptRuns
from causeline.source.bare_code import bare_code

SUM = "total = 0\nfor n in range(int(input())):\n    total += n\nprint(total)\n"
TASK = Assignment(name="sum", files=["*.py"], tests=[CourseTest(stdin=n, stdout=s) for n, s in ("36", "11")])
HALF = "def half(n):\n    return n // 2\n"
TESTS = "import unittest\nfrom main import half\nclass T(unittest.TestCase):\n    def test(self):\n"
CASES = {
    "a crash on guessed input": ("age = input()\nolder = age\nprint(older + 1)\n", {}, None),
    "a crash in a probe": ("def mean(marks):\n    n = len(marks)\n    return marks[n]\n", {}, None),
    "an endless loop": ("n = 3\nwhile n != 0:\n    n -= 2\n", {}, None),
    "a wrong answer, with trial edits": (SUM, {}, TASK),
    "a failing test file": (HALF, {"test_main.py": f"{TESTS}        self.assertEqual(half(3), 1.5)\n"}, None),
    "a doctest": ('def half(n):\n    """\n    >>> half(3)\n    1.5\n    """\n    return n // 2\n', {}, None),
    "another module": ("import tools\nn = '4'\nprint(tools.half(n))\n", {"tools.py": HALF}, None),
    "a data file": ("import csv\nrows = list(csv.reader(open('a.csv')))\nrows[2]\n", {"a.csv": "1\n"}, None),
}


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """Returns a text's diagnosis, and how many requests the runner got for it."""
    kept, requests, ask = KeptRuns(), [], Runner._ask
    monkeypatch.setattr(Runner, "_ask", lambda *given: requests.append(given) or ask(*given))

    def analyse(text, assignment=None, *, keeps=True):
        (tmp_path / "main.py").write_text(text)
        context = load_context(Document(text, tmp_path / "main.py"), Settings(assignment=assignment))
        requests.clear()
        return diagnosis_in(replace(context, kept_runs=kept if keeps else None)), len(requests)

    return analyse


@pytest.mark.parametrize(("text", "files", "assignment"), CASES.values(), ids=CASES)
def test_comments_and_blank_lines_repeat_no_run(editor, tmp_path, text, files, assignment):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    before, requests = editor(text, assignment)
    assert before.findings and requests

    *lines, last = text.splitlines()
    edited = "\n".join(["# What it's for", "", *lines, "", "    # the end", f"{last}  # 'here"])
    after, requests = editor(edited, assignment)

    assert requests == 0
    assert after.findings[0].effect.line > before.findings[0].effect.line
    assert after == editor(edited, assignment, keeps=False)[0]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("text = '# 1'\n", "text = '# x'\n"),
        ("text = '''#\n1'''\n", "text = '''#\n1\n\n2'''\n"),
        ("text = 'a1' # b\n", "text = 'ab' # b\n"),
    ],
)
def test_an_edit_inside_a_text_is_run(editor, before, after):
    end = "import json\nprint(json.loads(text[1:]))\n"
    assert editor(before + end)[0].label == "NoError"
    assert editor(after + end)[0].label == "OtherError"


@pytest.mark.parametrize("most_files", [1000, 1], ids=["a small folder", "too many files to look at"])
def test_a_changed_data_file_is_read_again(editor, tmp_path, monkeypatch, most_files):
    monkeypatch.setattr(kept_runs, "_MOST_FILES", most_files)
    text = "print(int(open('data/n.txt').read()))\n"
    (tmp_path / "data").mkdir()
    assert editor(text)[0].label == "OtherError"
    (tmp_path / "data" / "n.txt").write_text("1")
    assert editor(text)[0].label == "NoError"
    (tmp_path / "data" / "n.txt").write_text("one")
    assert editor(text)[0].label == "ValueError"


def test_a_file_that_hides_a_standard_module_counts_as_it_comes_and_goes(editor, tmp_path):
    text, labels = "import random\nprint(random.randint(1, 6))\n", []
    for _ in range(2):
        labels.append(editor(text)[0].label)
        (tmp_path / "random.py").write_text("sides = 6\n")
        labels.append(editor(text)[0].label)
        (tmp_path / "random.py").unlink()
    assert labels == ["NoError", "OtherError"] * 2


def test_a_data_file_with_the_same_size_and_date_is_read_again(editor, tmp_path):
    labels = []
    for content in "1x":
        (tmp_path / "n.txt").write_text(content)
        os.utime(tmp_path / "n.txt", (1e9, 1e9))
        labels.append(editor("print(int(open('n.txt').read()))\n")[0].label)
    assert labels == ["NoError", "ValueError"]


@pytest.mark.parametrize("reading", ["open(__file__).read()", "Path(__file__).read_text()"])
def test_a_program_that_reads_its_own_comments_is_run_again(editor, reading):
    text = f"from pathlib import Path\nprint(1 / {reading}.count(chr(35)))\n"
    assert [editor(each)[0].label for each in (text, f"{text}# a\n")] == ["OtherError", "NoError"]


def test_a_failed_check_is_quoted_without_its_comments(editor, tmp_path):
    check = "        self.assertEqual(half(  # odd\n            3), 1.5)\n"
    (tmp_path / "test_main.py").write_text(TESTS + check)
    [finding] = editor(HALF)[0].findings
    assert "`half(3)`" in finding.message


def test_a_test_that_reads_the_programs_comments_is_run_again(editor, tmp_path):
    check = "        self.assertIn(chr(35), open('main.py').read())\n        half(2)\n"
    (tmp_path / "test_main.py").write_text(TESTS + check)
    assert editor(HALF)[0].run.tests_passed == 0
    assert editor(f"# Halves\n{HALF}")[0].run.tests_passed == 1


def test_the_oldest_runs_make_room(editor, monkeypatch):
    monkeypatch.setattr(kept_runs, "_MOST_BYTES", 5000)
    assert [editor(f"print({n})")[1] for n in (1, 1, 2, 1)] == [1, 0, 1, 1]


@pytest.mark.parametrize("seed", range(4))
def test_texts_with_the_same_bare_code_have_the_same_tree(seed):
    chance, source = random.Random(seed), read_programs()[seed].code + 'a = """x\n\n# y"""\nb = 1 + \\\n2\n'
    alike = 0
    for _ in range(150):
        at = chance.choice([chance.randrange(len(source)), len(source) - chance.randrange(30)])
        at = chance.choice([at, source.rfind("\n", 0, at)])
        edited = source[:at] + chance.choice(["#", " # '", "\n", " ", "'", '"""', "\\", "\f"]) + source[at:]
        if bare_code(edited).text == bare_code(source).text:
            alike += 1
            assert ast.dump(ast.parse(edited)) == ast.dump(ast.parse(source))
    assert alike > 10
