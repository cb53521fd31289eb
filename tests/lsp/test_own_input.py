"""A student's own input is run as a test, but no message calls it one."""

import pytest

from causeline import Assignment, Depth, Document, Language, Settings, diagnose
from causeline.stages.run.failure import OwnInput

ENDLESS = "n = int(input())\nwhile n != 0:\n    n = n - 2\n"


@pytest.mark.parametrize(
    ("source", "typed", "said"),
    [
        ("print(int(input()))\n", "ten\n", "You typed `ten`."),
        ("print(int(input()))\n", "\n", "You typed an empty line."),
        ("input()\ninput()\n", "1\n", "This line asks for more input than you typed."),
        (ENDLESS, "3\n", "You typed `3`."),
    ],
)
def test_a_failure_speaks_of_what_was_typed(source, typed, said):
    assignment = Assignment(name="", files=("*",), test=(OwnInput(stdin=typed, code=""),))
    english, chinese = (
        diagnose(Document(source), Settings(assignment=assignment, language=language, depth=Depth.FIX))
        .findings[0]
        .message
        for language in Language
    )

    assert said in english
    assert not any(words in english.lower() for words in ("test 1", "the test", "this test"))
    assert "测试" not in chinese
