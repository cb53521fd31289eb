"""Keystrokes are analysed as far as the allowance goes. The clock is the test's."""

import asyncio
from dataclasses import replace

import pytest

from causeline import Document
from causeline.lsp.allowance import Allowance
from causeline.lsp.typing import is_keystroke
from lsp.editor import analysed, until
from lsp.test_scheduler import URI, Editor


class SlowEditor(Editor):
    """Each analysis takes 0.3 seconds, and ends with trial edits."""

    def analyse(self, context, cancel):
        self.now += 0.3
        for conclusion in super().analyse(context, cancel):
            yield replace(conclusion, awaits_trials="wrong" in context.document.text)
        self.finished.append(context.document.text)

    @property
    def texts(self):
        return [each.document.text for each in self.contexts]

    async def type(self, text):
        self.edit(text)
        await until(lambda: self.scheduler.view(URI).is_answered)
        return [each.effect.line for each in self.scheduler.view(URI).findings]

    async def keys(self, *texts):
        return [await self.type(text) for text in texts]


@pytest.fixture
async def editor():
    editor = SlowEditor()
    editor.finished = []
    await editor.type("name\n")
    await editor.settle()
    yield editor
    editor.scheduler.stop()


async def test_a_burst_of_keys_is_put_off_and_the_marks_stay(editor):
    assert await editor.keys("name\na", "name\nab", "name\nabc") == [[1]] * 3
    assert editor.texts == ["name\n", "name\na"]

    editor.pause_over.set()
    await editor.settle()
    assert editor.texts[2:] == ["name\nabc"]


async def test_once_it_is_spent_only_a_stop_has_the_last_key_analysed(editor):
    editor.pause_over.set()
    for text in ("name\na", "name\nab"):
        await editor.type(text)
        await editor.settle()
    await editor.keys("name\nabc", "name\nabcd")
    assert editor.texts[-1] == "name\nab"

    editor.long_pause_over.set()
    await analysed(editor.scheduler)
    assert editor.texts[-2:] == ["name\nab", "name\nabcd"]


async def test_a_mended_mark_goes_at_a_pause_even_then(editor):
    editor.pause_over.set()
    for text in ("name\na", "name\nab", "nam\nab"):
        await editor.type(text)
        await editor.settle()
    assert editor.scheduler.view(URI).findings == ()


async def test_a_request_for_the_verdict_does_not_wait(editor):
    await editor.keys("name\nn", "name\nname")
    view = await asyncio.wait_for(editor.scheduler.final_view(URI), 30)
    assert [each.effect.line for each in view.findings] == [1, 2]


async def test_a_line_that_is_left_is_read_at_once(editor):
    await editor.keys("name\nn", "name\nname", "name\nname\n")
    await until(lambda: len(editor.scheduler.view(URI).findings) == 2)
    assert editor.texts[-1] == "name\nname"


async def test_other_edits_are_never_put_off(editor):
    await editor.keys("name\na", "name\nab", "name\nsomething else")
    assert editor.texts[-1] == "name\nsomething else"


async def test_trial_edits_wait_until_the_typing_stops(editor):
    await editor.type("name\nwron")
    editor.now += 60
    await editor.type("name\nwrong")
    await editor.is_in_long_pause.wait()
    assert editor.texts[-1] == "name\nwrong" and "name\nwrong" not in editor.finished

    editor.scheduler.stop_typing(URI)
    await analysed(editor.scheduler)
    assert editor.finished[-1] == "name\nwrong"


def test_it_is_saved_up_again_and_a_debt_is_bounded():
    now = [0.0]
    allowance = Allowance(lambda: now[0])
    with allowance.paying():
        now[0] += 500
    states = []
    for seconds in (0, 55, 25):
        now[0] += seconds
        states.append((allowance.is_spent, allowance.is_ample))
    assert states == [(True, False), (False, False), (False, True)]


@pytest.mark.parametrize(
    ("old", "new", "is_key"),
    [
        ("a\nprint", "a\nprint()", True),
        ("aab", "ab", True),
        ("if a:", "if a:\n        ", True),
        ("x = ''", "x = '你好'", True),
        ("x = 1", "x = 2", False),
        ("pr", "print(total)", False),
    ],
)
def test_which_edits_are_keystrokes(old, new, is_key):
    assert is_keystroke(Document(old), Document(new)) is is_key
