"""Typing over a closing bracket sends the same text once more."""

from lsp.test_typing import Typist


async def test_a_line_above_others_is_not_left_by_typing_over_its_bracket():
    student = Typist("word = input()\n")
    student.after = "\nprint(word)"
    try:
        await student.send()
        await student.type("if len(word)>1: pass", closes_brackets=True)
        await student.stop()
    finally:
        student.scheduler.stop()

    assert [view.document.text for view in student.views if view.findings] == []
