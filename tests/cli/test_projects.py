"""`causeline check` on several files, and on the student's own tests."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

import causeline
from causeline import Certainty, Document, Label, Language, Place, RunStatus, Span, Verdict
from causeline.cli import main
from causeline.cli.outcome import Checked, Tally
from causeline.cli.repeats import Repeats
from causeline.cli.text_format import TextReport
from made_up import diagnosis, finding, run_summary, words

BANK = """RATE = 2


def load():
    balance = input()
    return balance

def deposit(balance, amount):
    return balance + amount
"""
DOUBLE = "def double(n):\n    return n + 2\n"
TESTS = """import unittest
from double import double


class Doubling(unittest.TestCase):
    def test_a(self):
        self.assertEqual(double(2), 4)

    def test_b(self):
        self.assertEqual(double(5), 10)

    def test_c(self):
        self.assertEqual(double(6), 12, "twice six")

    @unittest.skip("later")
    def test_d(self):
        pass
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(**files):
    for name, text in files.items():
        path = Path(name.replace("__", "/") + ".py")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)


def check(capsys, *arguments):
    code = main(["check", *arguments])
    return code, capsys.readouterr().out.replace("\\", "/")


def test_each_file_shows_its_real_lines_under_its_name(capsys):
    write(bank=BANK, main="import bank\nsaved = bank.load()\nbank.deposit(saved, 25)\n")
    code, out = check(capsys, ".")
    lines = [re.sub(r"[-^]+ ", "", line) for line in out.splitlines()]

    assert (code, lines[0]) == (1, "TypeError in bank.py:9")
    assert [" ".join(line.split()) for line in lines[3:14]] == [
        "main.py",
        "2 | saved = bank.load()",
        "| this leads to the cause",
        "3 | bank.deposit(saved, 25)",
        "| called from here",
        "bank.py",
        "5 | balance = input()",
        "| the cause",
        "...",
        "9 | return balance + amount",
        "| where it goes wrong",
    ]
    assert lines[-1] == "Found 1 error in 1 of 2 files."


def test_a_modules_syntax_error_shows_its_import_and_is_counted_once(capsys):
    write(bank="def load()\n    pass\n", main="import bank\n")
    _, alone = check(capsys, "main.py")
    _, both = check(capsys, ".")

    assert alone.startswith("SyntaxError in bank.py:1")
    assert re.search(r"1 \| import bank\n +\| -+ this leads there", alone)
    assert both.count("SyntaxError in") == 1
    assert both.endswith("Found 1 error in 1 of 2 files.\n")


def test_a_module_and_its_test_file_tell_their_mistake_and_their_tests_once(capsys):
    write(src__double=DOUBLE, tests__test_double=TESTS)
    code, out = check(capsys, ".")
    listed = " ".join(out.partition("src/double.py: ")[2].split())

    assert (code, out.count("LogicError in tests/test_double.py:10"), out.count("tests passed")) == (1, 1, 1)
    assert listed.startswith("1 of 3 tests passed. Failed: `Doubling.test_b` Failed: `Doubling.test_c`.")
    assert all(text in listed for text in ("`12`", "`8`", "twice six", "Skipped: `Doubling.test_d`"))
    assert listed.endswith("Found 1 error in 1 of 2 files.")


@pytest.mark.parametrize("given", ["src", "tests"])
def test_an_inner_folder_finds_the_project_above_it(capsys, given):
    write(src__double=DOUBLE, tests__test_double=TESTS)

    assert "1 of 3 tests passed." in check(capsys, given, "--no-trials")[1]


def test_json_keeps_each_files_findings_and_lists_the_tests(capsys):
    write(double=DOUBLE, test_double=TESTS)
    main(["check", ".", "--format", "json", "--no-trials"])
    module, tests = map(json.loads, capsys.readouterr().out.splitlines())
    failed = module["run"]["tests"][2]

    assert [len(each["findings"]) for each in (module, tests)] == [1, 1]
    assert [each["verdict"] for each in tests["run"]["tests"]] == ["passed", "failed", "failed", "skipped"]
    assert (failed["name"], failed["place"]["inside"]["path"]) == ("Doubling.test_c", "test_double.py")
    assert failed["details"][-1] == "The test says: twice six"


def test_tests_are_counted_where_the_program_itself_cant_be_run(capsys):
    doctest = 'def one():\n    """\n    >>> one()\n    1\n    """\n    return 1\n'
    write(plot=doctest + "\n\nif __name__ == '__main__':\n    import numpy\n    print(numpy.ones(one()))\n")

    assert "plot.py: 1 of 1 tests passed. Not run, because it needs `numpy`." in check(capsys, "plot.py")[1]


def with_tests(*verdicts):
    tests = tuple(
        causeline.TestResult(
            name=f"t{number}\x1b", verdict=verdict, details=(words("Why."),) * (verdict == "failed")
        )
        for number, verdict in enumerate(verdicts)
    )
    run = run_summary(RunStatus.RAN, tests=tests, is_complete=True)
    return Checked(Path("a.py"), Document(""), diagnosis(run=run))


def test_a_long_list_of_tests_is_cut_and_their_names_stay_text(capsys):
    TextReport(Language.ENGLISH).show(with_tests(Verdict.NOT_RUN, *[Verdict.FAILED] * 7, Verdict.PASSED))

    assert capsys.readouterr().out.splitlines()[1:-1] == [
        *(f"  Failed: `t{number}\\x1b`. Why." for number in range(1, 6)),
        "  Failed: 2 more",
        "  Not run: `t0\\x1b`",
    ]


def test_a_skipped_or_failed_test_leaves_a_file_in_doubt():
    tallies = [Tally().adding(with_tests(each)) for each in (Verdict.PASSED, Verdict.SKIPPED, Verdict.FAILED)]

    assert [(each.not_run_in_full, each.failing_tests) for each in tallies] == [(0, 0), (1, 0), (0, 1)]


def caller(name, cause, effect, **fields):
    """Return a checked file with a finding whose places are lines of `shared.py`, or its own if None."""

    def span(line):
        shared = Document("\n" * 9, Path("shared.py").resolve())
        span = Span(1, 0, 1, 1)
        return span.leading_to(Place(shared, Span(line, 0, line, 0))) if line else span

    found = replace(finding(span(effect), span(cause)), **fields)
    return Checked(Path(name), Document("x", Path(name)), diagnosis(found))


@pytest.mark.parametrize(
    ("first", "second", "shown"),
    [
        pytest.param((2, 5, {}), (2, None, {"label": Label.NAME_ERROR}), [1, 0], id="one line to change"),
        pytest.param((None, 5, {}), (None, 5, {}), [1, 1], id="two callers' own mistakes"),
        pytest.param((2, 5, {"is_cause_a_guess": True}), (3, 5, {}), [0, 1], id="a guess gives way"),
        pytest.param((2, 5, {"certainty": Certainty.POSSIBLE}), (2, 5, {}), [0, 1], id="a doubt gives way"),
        pytest.param((None, None, {}), (None, None, {}), [1, 1], id="the same line of two files"),
    ],
)
def test_which_findings_are_one_mistake(first, second, shown):
    files = [caller(name, *each[:2], **each[2]) for name, each in (("a.py", first), ("b.py", second))]

    assert [len(each.findings) for each in Repeats().marked(files)] == shown


def test_a_doubt_that_was_already_shown_hides_no_later_error():
    repeats = Repeats()
    repeats.marked([caller("a.py", 2, 5, certainty=Certainty.POSSIBLE)])

    assert [len(repeats.marked([caller(name, 2, 5)])[0].findings) for name in ("b.py", "c.py")] == [1, 0]
