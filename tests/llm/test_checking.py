"""What is kept of a reply."""

from dataclasses import replace
from pathlib import Path

import pytest

from causeline import Assignment, CourseTest, Depth, Diagnosis, Document, Label, Settings, Stage, diagnose
from causeline.explain.voice import Voice
from causeline.llm.checking import check, within_depth
from causeline.llm.escalation import is_in_doubt
from causeline.llm.question import Reply, question_about
from llm.stand_in import PROGRAM, claim

STAGES = frozenset(Stage) - {Stage.MODEL}


def diagnosis_of(text):
    assignment = Assignment(
        name="A", files=("*",), prompts=False, test=(CourseTest(stdin="1\n", stdout="2"),)
    )
    return diagnose(Document(text), Settings(assignment=assignment, stages=STAGES, trial_seconds=0))


def kept(text, *claims):
    suggestions = check(Reply(errors=claims), Document(text), diagnosis_of(text), Depth.EXPLAIN)
    return [(each.label, each.cause.line, each.effect.line) for each in suggestions]


def test_claims_without_a_real_line_or_against_proof_are_dropped():
    assert kept(
        PROGRAM,
        *(claim(cause=line) for line in (None, -1, 0, 2, 3, 5, 99)),
        claim(effect=3),
        claim("NoError"),
        claim("style"),
        claim("SyntaxError", 1, 1),
        claim("LogicError"),
        claim(),
        claim(),
        claim("EOFError", 1, 1),
    ) == [("TypeError", 1, 4), ("EOFError", 1, 1)]


def test_nothing_is_claimed_of_a_program_that_passes_its_tests():
    assert kept("print(int(input()) + 1)\n", claim("LogicError", 1, 1)) == []


def test_the_students_own_passing_tests_refute_nothing():
    document = Document("def double(n):\n    return n + 2\n\n\ndef test_two():\n    assert double(2) == 4\n")
    found = diagnose(document, Settings(stages=STAGES))

    assert found.run.tests_passed == found.run.tests_total == 1
    assert check(Reply(errors=[claim("LogicError", 2, 2)]), document, found, Depth.EXPLAIN)


def test_another_file_is_neither_sent_nor_named(tmp_path):
    (tmp_path / "sums.py").write_text("def double(n):\n    return n + 2\n")
    tests = "from sums import double\n# a private note\ndef test_five():\n    assert double(5) == 10\n"
    (tmp_path / "test_li ming.py").write_text(tests)
    document = Document((tmp_path / "sums.py").read_text(), tmp_path / "sums.py")
    found = diagnose(document, Settings(stages=STAGES, trial_seconds=0))
    sent = question_about(document, found, Voice("en", Depth.EXPLAIN)).material

    assert "effect in another file, not shown, to which line 2 leads" in sent
    assert "4 of <other file> checks `double(5)`" in sent
    assert not any(text in sent for text in ("private", "ming", "sums", ".py"))


def test_another_files_syntax_error_is_not_believed_of_this_ones_lines(tmp_path):
    (tmp_path / "broken.py").write_text("def f(\n")
    document = Document("import broken\nprint(1)\n", tmp_path / "a.py")
    found = diagnose(document, Settings(stages=STAGES))
    claims = [claim("SyntaxError", line, line) for line in (1, 2)]

    assert [each.effect.line for each in check(Reply(errors=claims), document, found, Depth.EXPLAIN)] == [1]


@pytest.mark.parametrize(
    "solution",
    [
        "Write `age = int(age)` first.",
        "Write age = int(age) first.",
        "Use print(int(age)+1).",
        "Try `age` `-` `1` there.",
        "Use age - 1 there.",
        "改成ａｇｅ＝ｉｎｔ（ａｇｅ）。",
        "Add this: return age",
        "for year in ages:",
        "import math",
        "```python\nage = 3\n```",
        "```\nage = 3",
        "    return age",
        "See https://llm.example/solution for more.",
        "[Click](command:quit)",
    ],
)
def test_new_code_and_links_are_withheld(solution):
    words = within_depth(f"`age` holds text.\n{solution}", Depth.EXPLAIN, PROGRAM)
    assert str(words) == "`age` holds text."


@pytest.mark.parametrize(
    "text",
    [
        "`age + 1` adds a number to text (which is not allowed). `input()` always gives a `str`.",
        "It is text. So print(age+1) fails, and that is a well-known slip.",
        "`age` 是文本。它不能和数字相加。",
    ],
)
def test_the_students_own_code_may_be_quoted(text):
    assert str(within_depth(text, Depth.EXPLAIN, PROGRAM)) == text


def test_a_nudge_has_none_of_its_words_and_a_fix_one_short_change():
    text = "It is text. Write `int(age) + 1`. Then write `age = 5`.\n```\nprint(6)\n```"
    assert within_depth(text, Depth.NUDGE, PROGRAM) is None
    assert str(within_depth(text, Depth.FIX, PROGRAM)) == "It is text. Write `int(age) + 1`."


def test_paths_in_the_evidence_are_not_sent():
    diagnosis = diagnosis_of(PROGRAM)
    exception = r"OSError: '/srv/li ming/a.txt', 'C:\Users\li ming\b.txt' in homework.py, 1/2/3"
    diagnosis = replace(diagnosis, findings=(replace(diagnosis.findings[0], exception=exception),))
    material = question_about(Document(PROGRAM, Path("homework.py")), diagnosis, Voice()).material
    assert "OSError: '<path>', '<path>' in <file>, 1/2/3" in material


def test_doubt_is_an_unsure_model_or_several_kinds():
    sure = Diagnosis(label=Label.TYPE_ERROR, findings=(), probability=0.9, kinds=(Label.TYPE_ERROR,))
    assert not is_in_doubt(sure) and not is_in_doubt(replace(sure, probability=None))
    assert is_in_doubt(replace(sure, probability=0.4))
    assert is_in_doubt(replace(sure, kinds=(Label.TYPE_ERROR, Label.KEY_ERROR)))
