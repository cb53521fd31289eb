"""What is said around a finding: the exception's meaning, the guessed input, and a test that doesn't fit."""

import pytest

from causeline import Assignment, CourseTest, Depth, Document, Language, Settings, Stage, diagnose

STATIC = {Stage.SYNTAX, Stage.RULES}
RUNNING = {*STATIC, Stage.RUN, Stage.CAUSE}


def only_finding(text, stages=RUNNING, **settings):
    [finding] = diagnose(Document(text), Settings(stages=stages, trial_seconds=0, **settings)).findings
    return finding


@pytest.mark.parametrize("language", Language)
@pytest.mark.parametrize(
    ("text", "stages", "name"),
    [
        ("print(1 / 0)", STATIC, "ZeroDivisionError"),
        ("[].push(1)", STATIC, "AttributeError"),
        ("d = {1: 2, 3: 4}\nfor k in d:\n    del d[k]", STATIC, "RuntimeError"),
        ("import maths", RUNNING, "ModuleNotFoundError"),
        ("class Overdrawn(Exception): pass\nraise Overdrawn('by: 5')", RUNNING, "Overdrawn"),
    ],
)
def test_the_meaning_of_an_other_error_names_the_exception(text, stages, name, language):
    assert name in str(only_finding(text, stages, language=language).explanation.meaning)


def test_a_guessed_input_is_named_only_where_no_step_shows_it():
    assert "Causeline saw this on a trial run" in only_finding("name = input()\nprint(nam)").message
    assert "trial run" not in only_finding("age = input()\nprint(age + 1)").message


@pytest.mark.parametrize("language", Language)
@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("import math\ndef Largest(xs):\n    return max(xs)", 2, "`Largest`"),
        ("def best(xs):\n    return max(xs)", 1, "`largest`"),
        ("class Tools:\n    def largest(xs):\n        return max(xs)", 2, "`def`"),
        ("import math\ndef largest(a, b):\n    return max(a, b)", 2, "`largest(a, b)`"),
    ],
)
def test_a_function_that_the_test_cannot_call_is_marked(text, line, words, language):
    finding = only_finding(text, assignment=largest(), language=language)

    assert (finding.rule, finding.cause.line, finding.effect.line) == ("test-mismatch", line, line)
    assert words in finding.message


def test_an_empty_function_is_only_not_written_yet():
    finding = only_finding("def largest(xs):\n    pass", assignment=largest(), depth=Depth.FIX)

    assert finding.message == "`largest` is not written yet.\nWrite the body of `largest` in place of line 2."


def largest():
    return Assignment(
        name="Largest", files=("*.py",), test=(CourseTest(call="largest([1, 5])", returns="5"),)
    )
