"""The scheduler, with a made-up analysis and a pause that the test ends, so that no clock takes part."""

import asyncio
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from causeline import Document, Label, RunStatus, Settings
from causeline.config.settings.resolver import resolve_given
from causeline.core.diagnosis import Conclusion
from causeline.core.mistake import Certainty, Mistake
from causeline.lsp.allowance import Allowance
from causeline.lsp.scheduler import Scheduler
from causeline.stages.model.libraries import NO_MODEL_HERE
from lsp.editor import analysed
from made_up import diagnosis, run_summary

URI = "file:///a.py"
LABELS = {"syntax": Label.SYNTAX_ERROR, "name": Label.NAME_ERROR}
PATIENCE = 30


class Editor:
    """Lines that start with `syntax` or `name` have that error. Other words steer the analysis."""

    def __init__(self):
        self.views, self.notices, self.calls = asyncio.Queue(), [], []
        self.pause_over, self.go_on, self.stuck = asyncio.Event(), threading.Event(), threading.Event()
        self.is_in_long_pause, self.long_pause_over = asyncio.Event(), asyncio.Event()
        self.version, self.contexts, self.now = 0, [], 0.0
        self.notice = "No model."
        self.settings, self.warmed = Settings(), []
        self.scheduler = Scheduler(
            self.analyse,
            lambda document, python: self.warmed.append(document.text),
            lambda document: resolve_given(self.settings, None),
            self.views.put_nowait,
            self.notices.append,
            self.pause_over.wait,
            self.long_pause,
            allowance=Allowance(lambda: self.now),
        )

    async def long_pause(self):
        self.is_in_long_pause.set()
        await self.long_pause_over.wait()

    def analyse(self, context, cancel):
        document, settings = context.document, context.settings
        self.calls.append((settings, cancel))
        self.contexts.append(context)
        text = document.text
        if "crash" in text:
            raise RuntimeError("inner detail")
        if "slow start" in text:
            self.get_stuck()
        mistakes = tuple(
            Mistake(
                rule="model-suspicion",
                label=label,
                certainty=Certainty.PROVEN,
                cause=document.line_span(number),
                effect=document.line_span(number),
            )
            for number, line in enumerate(document.lines, 1)
            for word, label in LABELS.items()
            if line.startswith(word)
        )

        def conclusion(**fields):
            return Conclusion(document, replace(diagnosis(*mistakes, **fields), findings=()), mistakes)

        yield conclusion(notices=(self.notice,) if "notice" in text else ())
        if "slow model" in text:
            self.get_stuck()
            yield conclusion(probability=0.5)
        if "library" in text:
            status = RunStatus.RAN if settings.run == "always" else RunStatus.NEEDS_LIBRARY
            yield conclusion(run=run_summary(status))

    def get_stuck(self):
        self.stuck.set()
        self.go_on.wait(PATIENCE)

    def edit(self, text):
        self.version += 1
        self.scheduler.update(URI, self.version, Document(text, Path("a.py")))

    async def shown(self):
        view = await asyncio.wait_for(self.views.get(), PATIENCE)
        assert view.version == self.version
        return [each.effect.line for each in view.findings]

    async def settle(self):
        await analysed(self.scheduler)
        while not self.views.empty():
            self.views.get_nowait()

    async def type(self, text):
        self.edit(text)
        return await self.shown()


@pytest.fixture
async def editor():
    editor = Editor()
    yield editor
    editor.go_on.set()
    editor.scheduler.stop()


async def test_a_new_error_waits_until_the_typing_stops(editor):
    assert await editor.type("syntax\nname\n") == [1, 2]
    assert await editor.type("syntax\nname\nsyntax 3") == [1, 2]
    assert editor.scheduler.view(URI).diagnosis is None

    editor.long_pause_over.set()
    assert await editor.shown() == [1, 2, 3]
    assert editor.scheduler.view(URI).diagnosis.label is Label.SYNTAX_ERROR


@pytest.mark.parametrize(
    ("texts", "lines"),
    [
        pytest.param(["ok", "name"], [], id="any kind of error waits"),
        pytest.param(["ok", "syntax", "syntax 2"], [], id="typing on keeps it waiting"),
        pytest.param(["ok\nok", "syntax 1\nok", "syntax 1\nok 2"], [1], id="moving on shows it"),
        pytest.param(["ok", "syntax:", "syntax:\n  "], [], id="a block that was just opened waits"),
        pytest.param(["syntax", "syntax 2", "syntax 3"], [1], id="one on show stays"),
        pytest.param(["syntax", "syntax\n"], [1], id="one on show stays after Enter"),
        pytest.param(["syntax", "ok", "syntax"], [], id="one that was mended waits again"),
        pytest.param(["", "a\nb\nc\nsyntax"], [4], id="a paste is not typing"),
    ],
)
async def test_what_is_shown_before_any_pause(editor, texts, lines):
    for text in texts:
        await editor.type(text)
        await editor.settle()
    assert [each.effect.line for each in editor.scheduler.view(URI).findings] == lines


async def test_one_on_show_is_followed_through_edits_that_were_never_analysed(editor):
    await editor.type("syntax")
    editor.edit("a\nb\nsyntax")
    assert await editor.type("a\nb\nsyntax 2") == [3]


async def test_an_edit_cancels_the_analysis_and_its_answer_is_dropped(editor):
    editor.edit("name\nslow start")
    await asyncio.to_thread(editor.stuck.wait, PATIENCE)
    editor.edit("ok")
    assert editor.calls[0][1].is_set()

    editor.go_on.set()
    assert await editor.shown() == []
    assert editor.views.empty()


async def test_a_first_answer_does_not_wait_for_an_older_model_stage(editor):
    assert await editor.type("name\nslow model") == [1]
    await asyncio.to_thread(editor.stuck.wait, PATIENCE)
    assert await editor.type("ok\nname") == [2]


async def test_a_slow_run_holds_back_no_answer_for_another_file(editor):
    await editor.type("slow model")
    await asyncio.to_thread(editor.stuck.wait, PATIENCE)
    editor.scheduler.update("file:///b.py", 1, Document("library"))

    assert (await editor.scheduler.final_view("file:///b.py")).diagnosis.run
    assert editor.scheduler.view(URI).diagnosis.probability is None


@pytest.mark.parametrize(
    ("level", "levels", "warmed"),
    [
        ("always", ["safe", "always", "always", "safe", "safe", "always"], 3),
        ("safe", ["safe"] * 5, 0),
        ("never", ["never"] * 5, 0),
    ],
)
async def test_libraries_run_on_request_and_are_warmed_before(editor, level, levels, warmed):
    editor.settings, scheduler = Settings(run=level), editor.scheduler
    edit, repeat = lambda: editor.edit("library"), lambda: scheduler.follow_disk([Path("causeline.toml")])
    for step in (edit, lambda: scheduler.saved(URI), repeat, edit, repeat, lambda: scheduler.run(URI)):
        step()
        await scheduler.final_view(URI)

    assert [settings.run for settings, _ in editor.calls] == levels
    assert editor.warmed == ["library"] * warmed


async def test_the_same_text_keeps_its_answer_until_the_new_one_is_complete(editor):
    editor.edit("library")
    await editor.scheduler.final_view(URI)
    editor.scheduler.run(URI)
    await editor.scheduler.final_view(URI)

    views = [editor.views.get_nowait() for _ in range(editor.views.qsize())]
    assert [bool(view.diagnosis.run) for view in views] == [False, True, True]


@pytest.mark.parametrize("text", ["name", "name\nslow model"], ids=["afterwards", "meanwhile"])
async def test_a_hint_a_depth_and_a_language_need_no_analysis(editor, text):
    async def message(**settings):
        if settings:
            editor.settings = Settings(**settings)
            editor.scheduler.reconfigure()
        else:
            editor.scheduler.next_hint(URI)
        assert await editor.shown() == [1]
        return editor.scheduler.view(URI).findings[0].message

    editor.settings = Settings(depth="nudge")
    await editor.type(text)
    nudge = editor.scheduler.view(URI).findings[0].message
    explained, fixed = await message(), await message()
    assert len({nudge, explained, fixed}) == 3
    assert editor.scheduler.view(URI).next_hint is None
    assert await message(depth="explain") == explained
    chinese = await message(language="zh-cn")
    assert not chinese.isascii()

    editor.go_on.set()
    view = await editor.scheduler.final_view(URI)
    assert (view.findings[0].message, view.diagnosis.probability) == (
        chinese,
        0.5 if "slow" in text else None,
    )
    [(_, cancel)] = editor.calls
    assert not cancel.is_set()


async def test_a_hint_during_a_second_analysis_keeps_the_first_ones_answer(editor):
    editor.go_on.set()
    editor.edit("name\nslow model")
    await editor.scheduler.final_view(URI)
    editor.go_on.clear()
    editor.stuck.clear()
    editor.scheduler.run(URI)
    await asyncio.to_thread(editor.stuck.wait, PATIENCE)
    editor.scheduler.next_hint(URI)

    view = editor.scheduler.view(URI)
    assert (view.depth, view.diagnosis.probability, len(editor.calls)) == ("fix", 0.5, 2)


async def test_there_is_nothing_to_hover_over_between_an_edit_and_its_answer(editor):
    await editor.type("name")
    editor.edit("name\nslow start")
    assert editor.scheduler.view(URI).findings == ()


async def test_the_final_view_is_that_of_the_last_stage_and_the_newest_text(editor):
    await editor.type("name\nslow model")
    request = asyncio.create_task(editor.scheduler.final_view(URI))
    await editor.type("ok\nslow model")
    editor.go_on.set()

    view = await request
    assert (view.version, view.diagnosis.label, view.diagnosis.probability) == (2, Label.NO_ERROR, 0.5)


async def test_closing_ends_the_work(editor):
    await editor.type("slow model")
    request = asyncio.create_task(editor.scheduler.final_view(URI))
    await asyncio.to_thread(editor.stuck.wait, PATIENCE)
    editor.scheduler.close("file:///%61.py")

    assert await request is None
    assert editor.calls[0][1].is_set()


async def test_a_computer_without_a_model_is_no_reason_to_interrupt(editor):
    editor.notice = NO_MODEL_HERE
    await editor.type("notice")
    assert editor.notices == []


async def test_a_notice_is_told_once_and_new_settings_start_afresh(editor):
    await editor.type("notice")
    await editor.type("notice 2")
    await editor.settle()
    assert editor.notices == ["No model."]

    editor.settings = Settings(model="mine")
    editor.scheduler.reconfigure()
    await editor.settle()
    assert editor.calls[-1][0].model == Path("mine")
    assert editor.notices == ["No model."] * 2


@pytest.mark.parametrize(
    ("text", "reason"),
    [("crash", "Checking failed"), ("#" * 3_000_000, "too large"), ("x" + "+x" * 600, "nested too deeply")],
    ids=["crash", "size", "depth"],
)
async def test_a_file_that_gets_no_answer_is_cleared_with_a_reason(editor, text, reason):
    await editor.type("name")
    assert await editor.type(text) == []
    assert reason in editor.notices[0]
    assert "inner detail" not in editor.notices[0]
    assert await editor.type("name") == [1]


class Importer:
    """A second open file, which imports the edited one."""

    def __init__(self, editor):
        self._editor = editor

    @property
    def texts_seen(self):
        return [
            each.unsaved[Path("a.py").resolve()]
            for each in self._editor.contexts
            if each.document.text == "import a"
        ]

    async def rest(self):
        """Wait until the edited file is analysed, and all that this sets off has begun."""
        await analysed(self._editor.scheduler)
        for _ in range(20):
            await asyncio.sleep(0)

    async def answered(self):
        while (await asyncio.wait_for(self._editor.views.get(), PATIENCE)).uri == URI:
            pass


@pytest.fixture
async def importer(editor):
    editor.edit("ok")
    editor.scheduler.update("file:///b.py", 1, Document("import a", Path("b.py")))
    await editor.scheduler.final_view("file:///b.py")
    await Importer(editor).answered()
    return Importer(editor)


async def test_a_file_that_depends_on_the_edited_one_waits_for_the_pause(editor, importer):
    for text in ("ok 1", "ok 12"):
        editor.edit(text)
        await importer.rest()
    editor.pause_over.set()
    await importer.answered()

    assert importer.texts_seen == ["ok", "ok 12"]


@pytest.mark.parametrize("text", ["syntax", "name"])
async def test_a_half_typed_line_reaches_other_files_only_after_a_long_pause(editor, importer, text):
    editor.pause_over.set()
    editor.edit(text)
    editor.scheduler.follow_disk([Path("a.py")])  # The editor saves on a timer.
    await asyncio.wait_for(editor.is_in_long_pause.wait(), PATIENCE)
    await importer.rest()
    assert importer.texts_seen == ["ok"]

    editor.long_pause_over.set()
    await importer.answered()
    assert importer.texts_seen == ["ok", text]


async def test_a_request_waits_for_no_pause(editor, importer):
    editor.edit("syntax")
    await editor.scheduler.final_view("file:///b.py")

    assert importer.texts_seen == ["ok", "syntax"]


async def test_libraries_of_a_dependent_file_run_on_saving_but_not_on_typing(editor, importer):
    async def level():
        await editor.scheduler.final_view("file:///b.py")
        return [each.settings.run for each in editor.contexts if each.document.text == "import a"][-1]

    editor.settings = Settings(run="always")
    editor.edit("ok 1")
    editor.scheduler.saved(URI)
    assert await level() == "always"
    editor.edit("ok 2")
    assert await level() == "safe"
