"""The run stage as the pipeline uses it: course tests, levels, and the student's own interpreter."""

import sys

import pytest

from causeline import Assignment, Certainty, Document, Label, RunLevel, RunStatus, Settings, Stage, diagnose
from causeline.sandbox import Ending, Outcome, Runner
from pythons import other_python

STAGES = {Stage.SYNTAX, Stage.RULES, Stage.RUN}


def against(code, *tests, **fields):
    assignment = Assignment(name="Task", files=["*.py"], tests=tests, **fields)
    return diagnose(Document(code), Settings(assignment=assignment, stages=STAGES))


def test_the_three_forms_of_test_pass():
    diagnosis = against(
        "def show(n):\n    print(n, '')\n    return n / 2\n"
        "if line := input('n? '):\n    show(line and 3)\n    exit()\n",
        {"stdin": "x\n", "stdout": "3\n\n"},
        {"stdin": "\n", "call": "show(three)", "returns": "1.5"},
        {"stdin": "\n", "code": "show(4)", "stdout": "4"},
        prelude="three = 3",
        prompts=False,
    )

    assert (diagnosis.label, diagnosis.probability, diagnosis.findings) == (Label.NO_ERROR, 1.0, ())
    assert str(diagnosis.run.words) == "3 of 3 tests passed."


@pytest.mark.parametrize(
    ("printed", "expected", "phrase"),
    [
        (
            "Total: 4",
            "Total: 5",
            "It expects `Total: 5`, but the program prints `Total: 4`.\n"
            "The first difference is at character 8.",
        ),
        ("a  b", "a b", "`a·b` and `a··b`"),
        ("a\tb", "a b", "`a·b` and `a\\tb`"),
        ("yes", "Yes", "only in capital letters"),
        ("a：1", "a:1", "should be `: (U+003A)`, but is `： (U+FF1A)`"),
        ("a\u200bb", "ab", "a\\u200bb"),
        ("1\n3", "1\n2", "Line 2 of the output should be `2`, but is `3`"),
        ("1", "1\n2", "the output ends before that"),
        ("1\n2", "1", "goes on with `2`"),
        ("", "1", "prints nothing"),
        ("x" * 200 + "a", "x" * 200 + "b", "xxb`"),
    ],
)
def test_a_wrong_answer_shows_the_input_and_the_first_difference(printed, expected, phrase):
    [finding] = against(
        f"input()\nprint({printed!r})\nx = 1\n", {"stdin": "7 8\n", "stdout": expected}
    ).findings

    assert (finding.label, finding.certainty, finding.effect.line) == (Label.LOGIC_ERROR, Certainty.PROVEN, 2)
    assert "Test 1 types `7 8`" in finding.message
    assert phrase in finding.message


def test_a_wrong_value_points_at_its_return():
    code = "def sign(n):\n    if n < 0:\n        return 1\n    return 1\n"
    diagnosis = against(code, {"call": "sign(2)", "returns": "1"}, {"call": "sign(-2)", "returns": "-1"})

    assert diagnosis.findings[0].effect.line == 3
    assert "Test 2 runs `sign(-2)`.\nIt expects `-1`, but gets `1`." in diagnosis.findings[0].message
    assert (diagnosis.run.tests_passed, diagnosis.run.tests_total) == (1, 2)


def test_reading_more_than_the_test_gives_is_an_eof_error():
    [finding] = against("a = input()\nb = input()\n", {"stdin": "1\n", "stdout": ""}).findings

    assert (finding.label, finding.effect.line) == (Label.EOF_ERROR, 2)
    assert "more input than the test gives" in finding.message


def test_a_later_exception_outranks_an_earlier_wrong_answer():
    tests = ({"stdin": "1", "stdout": "9"}, {"stdin": "0", "stdout": "9"})
    diagnosis = against("print(6 // int(input()))\n", *tests)

    assert diagnosis.label is Label.OTHER_ERROR
    assert diagnosis.findings[0].exception.startswith("ZeroDivisionError")


def test_an_endless_run_is_a_logic_error():
    [finding] = against("n = 1\nwhile n:\n    print('again' * 999, n := n + 1)\n", {"stdout": "1"}).findings

    assert (finding.label, finding.rule) == (Label.LOGIC_ERROR, "endless-run")


def test_a_test_that_cannot_call_the_code_points_at_the_definition():
    [finding] = against("\ndef area():\n    return 1\n", {"call": "area(2)", "returns": "4"}).findings

    assert (finding.label, finding.cause.line) == (Label.TYPE_ERROR, 2)


def test_passing_the_tests_outranks_the_rules():
    diagnosis = against("def unused():\n    return missing\nprint(1)\n", {"stdout": "1"})

    assert diagnosis.label is Label.NO_ERROR
    assert [finding.certainty for finding in diagnosis.findings] == [Certainty.POSSIBLE]


def test_a_rule_that_a_run_confirms_is_one_proven_finding():
    [finding] = diagnose(Document("age = input()\nprint(age + 1)\n"), Settings(stages=STAGES)).findings

    assert (finding.rule, finding.certainty, finding.cause.line) == ("text-as-number", Certainty.PROVEN, 1)
    assert finding.exception.startswith("TypeError: can only concatenate")


def test_a_guard_is_no_evidence_against_the_student():
    diagnosis = against("import os\nos.system('dir')\nprint(1)\n", {"stdout": "1"})

    assert (diagnosis.label, diagnosis.run.status) == (Label.NO_ERROR, RunStatus.STOPPED_BY_GUARD)


@pytest.mark.parametrize(
    ("level", "status", "label"),
    [
        (RunLevel.NEVER, RunStatus.NOT_ALLOWED, Label.NO_ERROR),
        (RunLevel.SAFE, RunStatus.NEEDS_LIBRARY, Label.NO_ERROR),
        (RunLevel.ALWAYS, RunStatus.RAN, Label.INDEX_ERROR),
    ],
)
def test_levels(level, status, label):
    diagnosis = diagnose(
        Document("import numpy\nprint(numpy.ones(2)[numpy.ones(2).argmax() + 2])\n"),
        Settings(run=level, stages=STAGES),
    )

    assert (diagnosis.run.status, diagnosis.label) == (status, label)
    assert (Stage.RUN in diagnosis.stages) == (level is not RunLevel.NEVER)


def test_the_buffer_runs_with_its_course_file_neighbours_and_data(tmp_path):
    (tmp_path / "causeline.toml").write_text(
        'version = 1\n[[assignment]]\nname = "Sum"\nfiles = ["week/*.py"]\n'
        '[[assignment.test]]\nstdout = "3"\n'
    )
    (tmp_path / "data.txt").write_text("2")
    (tmp_path / "week").mkdir()
    (tmp_path / "week" / "tools.py").write_text("one = 1\n")
    (tmp_path / "week" / "main.py").write_text("saved = 'stale'\n")
    text = "from tools import one\nprint(one + int(open('../data.txt').read()))\n"
    run = diagnose(Document(text, tmp_path / "week" / "main.py"), Settings(stages=STAGES)).run

    assert (run.assignment, run.tests_passed) == ("Sum", 1)


def test_a_bad_course_file_or_interpreter_is_a_notice_and_the_rules_still_answer(tmp_path):
    (tmp_path / "causeline.toml").write_text("version = one")
    for path, python, named in (
        (tmp_path / "a.py", None, "causeline.toml"),
        (None, tmp_path / "nothing", "nothing"),
    ):
        diagnosis = diagnose(Document("print(totl)\n", path), Settings(python=python, stages=STAGES))

        assert (diagnosis.label, diagnosis.run.status) == (Label.NAME_ERROR, RunStatus.UNAVAILABLE)
        assert named in diagnosis.notices[0]


def test_an_older_python_decides_what_is_valid():
    settings = Settings(python=other_python("3.9"), stages=STAGES)
    [finding] = diagnose(Document("x = 1\nmatch x:\n    case 1:\n        pass\n"), settings).findings
    [crash] = diagnose(Document("row = [0] * int(input())\nprint(row[len(row) + 1])\n"), settings).findings

    assert (finding.label, finding.rule, finding.effect.line) == (Label.SYNTAX_ERROR, "needs-newer-python", 2)
    assert "`match` needs Python 3.10 or newer, but this file was checked with 3.9" in finding.message
    assert (crash.label, crash.effect.line) == (Label.INDEX_ERROR, 2)


@pytest.mark.parametrize("version", ["3.9", "3.10", "3.11", "3.12", "3.13"])
def test_the_same_quote_inside_an_f_string_is_an_error_only_before_3_12(version):
    settings = Settings(python=other_python(version), stages=STAGES)
    findings = diagnose(Document('x = {"a": 1}\nprint(f"{x["a"]}")\n'), settings).findings
    found = [(finding.label, finding.effect.line, "3.12" in finding.message) for finding in findings]

    assert found == ([] if version in ("3.12", "3.13") else [(Label.SYNTAX_ERROR, 2, True)])


def test_a_run_that_is_killed_from_outside_is_repeated(monkeypatch):
    run, losses = Runner.run, [Outcome(Ending.LOST)] * 2
    monkeypatch.setattr(Runner, "run", lambda *arguments: losses.pop() if losses else run(*arguments))

    assert diagnose(Document("print(eval('{}')[1])\n"), Settings(stages=STAGES)).label is Label.KEY_ERROR
    assert not losses


def test_a_newer_python_decides_what_is_valid():
    settings = Settings(
        python=sys.executable if sys.version_info >= (3, 12) else other_python("3.13"), stages=STAGES
    )
    text = 'x = {"a": 1}\nprint(f"{x["a"]}")\n'

    def found(text):
        return [
            (finding.label, finding.effect.line) for finding in diagnose(Document(text), settings).findings
        ]

    assert found(text) == []
    assert found(text + "print(list(x)[1])\n") == [(Label.INDEX_ERROR, 3)]
    assert found(text + "if x\n    pass\n") == [(Label.SYNTAX_ERROR, 3)]
