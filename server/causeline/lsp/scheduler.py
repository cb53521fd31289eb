"""When files are analysed, and when the results are shown. It knows nothing of the protocol.

Only the steps of an analysis run in threads. All else happens on the event loop, where an edit cancels the
task of the version before it. Only the version in which a line was left is analysed further. Keystrokes are
analysed as far as the `Allowance` goes, and the last one in full once the typing has stopped.

`Marks` decides which conclusion is on show. That is kept without words, so another depth or language needs
no analysis.

A change to one file is noted for all the others. Each weighs it once its own analysis has shown which files
it uses. After an edit they also wait until the edited file is analysed and the typing has paused, so that
they neither slow it down nor report a half-typed line.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from causeline.config.examples import Example
from causeline.config.settings.resolver import Resolved
from causeline.core import Cancel, CancelledError, Conclusion, Document, DocumentError, RunLevel, RunStatus
from causeline.lsp.allowance import Allowance
from causeline.lsp.dependencies import Change, Occasion
from causeline.lsp.file_job import FileJob, Memory
from causeline.lsp.folders import is_course_file, saved_document, uri_key
from causeline.lsp.last_run import LastRun, waits_for_a_run
from causeline.lsp.marks import Marks, looks
from causeline.lsp.typing import PAUSE_SECONDS, STOP_SECONDS, is_keystroke, left_line, typed_lines
from causeline.lsp.view import CellFile, View
from causeline.pipeline.context import Context
from causeline.pipeline.starter import not_started
from causeline.sandbox.kept_runs import KeptRuns
from causeline.sandbox.real_run import OwnRun
from causeline.source.project.layout import real_path
from causeline.source.reading import refuse_if_too_large
from causeline.stages.model.libraries import NO_MODEL_HERE

Analyse = Callable[[Context, Cancel], Iterator[Conclusion]]
_Result = TypeVar("_Result")

# These threads mostly wait for a child process.
_MOST_FILES_AT_ONCE = 8
_ONLY_WORDING = ("language", "depth", "depth_limit")


class Scheduler:
    def __init__(
        self,
        analyse: Analyse,
        warm: Callable[[Document, Path | None], None],
        resolve: Callable[[Document], Resolved],
        show: Callable[[View], None],
        tell: Callable[[str], None],
        pause: Callable[[], Awaitable[object]] = lambda: asyncio.sleep(PAUSE_SECONDS),
        long_pause: Callable[[], Awaitable[object]] = lambda: asyncio.sleep(STOP_SECONDS),
        on_rest: Callable[[View], None] = lambda view: None,
        examples: Callable[[Path], tuple[Example, ...]] = lambda path: (),
        allowance: Allowance | None = None,
    ) -> None:
        self._analyse, self._warm, self._resolve = analyse, warm, resolve
        self._show, self._tell, self._pause, self._long_pause = show, tell, pause, long_pause
        self._on_rest, self._examples = on_rest, examples
        self._allowance, self._kept_runs = allowance or Allowance(), KeptRuns()
        self._being_typed: dict[Path, asyncio.Task[None]] = {}
        self._jobs: dict[str, FileJob] = {}
        self._told: set[str] = set()
        # Two lanes, so that a first answer never queues behind the slow stages of another analysis.
        self._first_steps = ThreadPoolExecutor(1, "causeline-first")
        self._later_steps = ThreadPoolExecutor(_MOST_FILES_AT_ONCE, "causeline-later")

    def update(
        self, uri: str, version: int, document: Document, cell_files: Mapping[int, CellFile] | None = None
    ) -> None:
        """Analyse a file that was opened or edited. Its uri stays spelt as when it was opened."""
        old = self._jobs.get(uri_key(uri))
        is_key = bool(old and is_keystroke(old.view.document, document))
        is_put_off = is_key and not self._allowance.is_ample
        resolved = old.view.resolved if old and is_put_off else self._resolve(document)
        view = View(uri, version, document, resolved, cell_files=cell_files or {})
        if old:
            own_run = old.view.own_run and old.view.own_run.after_edit()
            view = replace(
                view, uri=old.view.uri, hint=old.view.hint, examples=old.view.examples, own_run=own_run
            )
            self._follow_edit(old, document)
        elif view.path and not document.is_notebook:
            view = replace(view, examples=self._examples(view.path))
        job = FileJob(view, old.memory if old else Memory(), is_keystroke=is_key, is_put_off=is_put_off)
        if not job.memory.typed:
            job.is_due.set()
        self._start(job)
        if old and is_put_off:
            self._carry_marks(old.view, job)
        if not view.path or document.is_notebook:
            return
        if old:
            self._end_typing(view.path)
            self._being_typed[view.path] = asyncio.create_task(self._follow_typing(job, view.path))
            for other in self._jobs.values():
                if other.gives_way and other.is_running:
                    other.stop()
            self._note([Change(view.path, document, Occasion.EDITED)])
        elif not (saved := saved_document(view.path)) or saved.lines != document.lines:
            self._note([Change(view.path, document)])

    def _carry_marks(self, before: View, job: FileJob) -> None:
        """Give the marks to a version that waits for its analysis. They are sent again only if they move."""
        is_held = before.is_answered and not before.diagnosis and not before.has_failed
        is_in_line = len(before.document.lines) == len(job.view.document.lines)
        if is_held and is_in_line and not job.memory.is_mending:
            job.view = replace(
                job.view, findings=before.findings, conclusion=before.conclusion, is_answered=True
            )
        else:
            self._refresh(job)

    def _follow_edit(self, old: FileJob, document: Document) -> None:
        memory, uri = old.memory, old.view.uri
        left, old.was_mending = left_line(memory.typed, old.view.document, document), memory.is_mending
        # Typing over a bracket that the editor has closed changes nothing, and stays on its line.
        if old.view.document.lines != document.lines:
            memory.typed = typed_lines(old.view.document, document)
        memory.marks = memory.marks.after_edit(document, memory.typed)
        memory.last_run = memory.last_run and memory.last_run.after_edit(document)
        if not memory.typed:
            memory.stop_typing()
            return
        memory.start("stop", self._await_stop(uri))
        if left and not old.cancel.is_set():
            old.is_left = True
            old.is_due.set()
            memory.start("left", self._show_left_line(self._jobs.pop(uri_key(uri)), left))
            memory.tasks["left"].add_done_callback(lambda _: old.stop())

    def stop_typing(self, uri: str) -> None:
        """Show all that was held back while the student typed."""
        if (job := self._jobs.get(uri_key(uri))) and job.memory.typed:
            job.memory.stop_typing()
            job.is_due.set()
            if job.latest and job.memory.marks.is_held:
                self._take(job, job.latest, is_last=job.is_complete)
            elif job.view.hint:  # It goes only now, if its mistake has.
                self._refresh(job)

    def follow_own_run(self, uri: str, run: OwnRun | None, *, with_libraries: bool = False) -> None:
        """Take a run of the student's in the place of their last one. If it failed, that is a finding."""
        if not (job := self._jobs.get(uri_key(uri))):
            return
        has_failed = any(each and each.has_failed for each in (run, job.view.own_run))
        job.view = replace(job.view, own_run=run)
        job.memory.last_run = job.memory.last_run and job.memory.last_run.without_real_run()
        if has_failed:
            self.run(uri, with_libraries=with_libraries and bool(run and run.has_failed))
        elif job.view.diagnosis:
            self._refresh(job)

    def follow_examples(self, uri: str, examples: tuple[Example, ...]) -> None:
        if job := self._jobs.get(uri_key(uri)):
            job.view = replace(job.view, examples=examples)
            self.run(uri)

    def run(self, uri: str, *, with_libraries: bool = False) -> None:
        """Analyse a file again, at the whole level that its settings allow, or this once at `always`."""
        self.stop_typing(uri)
        if job := self._jobs.get(uri_key(uri)):
            self._repeat(job, on_request=True, with_libraries=with_libraries or job.with_libraries)

    def next_hint(self, uri: str) -> None:
        """Explain the same findings at the next depth, for as long as one of them is left."""
        if (job := self._jobs.get(uri_key(uri))) and (hint := job.view.next_hint):
            job.view = replace(job.view, hint=hint)
            self._refresh(job)

    def show_again(self, uri: str) -> None:
        if (view := self.view(uri)) and view.diagnosis:
            self._show(view)

    async def aside(
        self, uri: str, work: Callable[[Context, Cancel], _Result], *, with_libraries: bool
    ) -> tuple[View, _Result] | None:
        """Return the result of other work on a file, unshown. None if an edit or a closing ends it."""
        if (job := self._jobs.get(uri_key(uri))) and job.is_outdated:
            self._make_up(job)
        if not (job := self._jobs.get(uri_key(uri))):
            return None
        job.gives_way = False
        asked = FileJob(job.view, job.memory, True, with_libraries or job.with_libraries)
        task = self._later_steps.submit(work, self._with_unsaved(asked.context), job.cancel)
        try:
            return asked.view, await asyncio.wrap_future(task)
        except CancelledError:
            return None

    def saved(self, uri: str) -> None:
        """At level `always`, run a saved file with its libraries, and so the files that depend on it."""
        job = self._jobs.get(uri_key(uri))
        if job and job.view.resolved.settings.run is RunLevel.ALWAYS and not job.view.document.is_notebook:
            self._repeat(job, on_request=True)
            self._note([Change(job.view.path, occasion=Occasion.SAVED)] if job.view.path else [])

    def follow_disk(self, paths: Iterable[Path]) -> None:
        """Analyse the files that depend on these again, each at the level that it last had."""
        opened = self._open_files()
        changes = [Change(path, opened.get(path)) for path in map(real_path, paths)]
        # A course's new limits can't wait for the end of a run.
        courses = [each.path.parent for each in changes if is_course_file(each.path)]
        for job in self._jobs.values():
            if job.view.path and any(map(job.view.path.is_relative_to, courses)):
                job.stop()
        self._note(changes)

    def close(self, uri: str) -> None:
        if job := self._jobs.pop(uri_key(uri), None):
            job.stop()
            job.memory.stop_typing()
            if (path := job.view.path) and not job.view.document.is_notebook:
                self._end_typing(path)
                saved = saved_document(path)
                is_unchanged = saved and saved.lines == job.view.document.lines
                self._note([] if is_unchanged else [Change(path, saved)])

    def reconfigure(self) -> None:
        """Resolve each file's settings anew, and analyse it again unless only the wording can differ."""
        for job in list(self._jobs.values()):
            old, view = job.view.resolved, self._resolved_anew(job.view)
            if _analysis_inputs(view.resolved) != _analysis_inputs(old):
                self._told.clear()
                job.memory.last_run = None
                self._start(FileJob(view, job.memory, latest=job.latest))
                continue
            job.view = view
            if view.resolved.settings != old.settings:
                self._refresh(job)

    def stop(self) -> None:
        while self._jobs:
            _, job = self._jobs.popitem()
            job.stop()
            job.memory.stop_typing()
        for path in list(self._being_typed):
            self._end_typing(path)
        for lane in (self._first_steps, self._later_steps):
            lane.shutdown(wait=False, cancel_futures=True)

    def views(self) -> list[View]:
        return [job.view for job in self._jobs.values()]

    def view(self, uri: str) -> View | None:
        """Return what is on show for a file's present text, which is empty until its first answer."""
        job = self._jobs.get(uri_key(uri))
        return job.view if job else None

    def is_being_typed(self, view: View) -> bool:
        """Whether the file's last edit may be half a line. `on_rest` is called when that ends."""
        return view.path in self._being_typed

    def view_at(self, path: Path) -> View | None:
        """Return the view of the open file with this real path."""
        return next((job.view for job in self._jobs.values() if job.view.path == path), None)

    async def final_view(self, uri: str) -> View | None:
        """Return the view once the analysis is complete: after an edit of any file, that of the new text."""
        while job := self._jobs.get(uri_key(uri)):
            if job.is_outdated:
                self._make_up(job)
                continue
            if job.task.done():
                self.stop_typing(uri)
                return job.view
            job.is_due.set()
            await asyncio.wait([job.task])
        return None

    def _open_files(self) -> dict[Path, Document]:
        views = (view for view in self.views() if not view.document.is_notebook)
        return {view.path: view.document for view in views if view.path and not view.has_failed}

    def _with_unsaved(self, context: Context) -> Context:
        unsaved = {path: file.text for path, file in self._open_files().items()}
        return replace(context, unsaved=unsaved, kept_runs=self._kept_runs)

    def _note(self, changes: list[Change]) -> None:
        for job in self._jobs.values():
            job.changes |= {
                (each.path, each.occasion): each for each in changes if each.path != job.view.path
            }
        self._catch_up()

    async def _follow_typing(self, job: FileJob, path: Path) -> None:
        """Keep an edit from the other files until the student seems done with the line."""
        await asyncio.gather(self._pause(), asyncio.wait([job.task]))
        if job.memory.marks.is_held and (stop := job.memory.tasks.get("stop")):
            await asyncio.wait([stop])
        del self._being_typed[path]
        self._on_rest(self.view(job.view.uri) or job.view)
        self._catch_up()

    def _end_typing(self, path: Path) -> None:
        if task := self._being_typed.pop(path, None):
            task.cancel()

    def _catch_up(self) -> None:
        for job in list(self._jobs.values()):
            if not any(path in self._being_typed for path, _ in job.changes) and job.is_outdated:
                self._make_up(job)

    def _make_up(self, job: FileJob) -> None:
        """Analyse an outdated file again. As in the file itself, an edit runs no libraries and a save may."""
        occasions = [occasion for _, occasion in job.changes]
        on_request = Occasion.SAVED in occasions or (job.on_request and Occasion.EDITED not in occasions)
        on_request &= not job.view.document.is_notebook
        self._repeat(job, on_request=on_request, gives_way=not on_request)

    def _resolved_anew(self, view: View) -> View:
        resolved = self._resolve(view.document)
        hint = view.hint if resolved.settings.depth == view.resolved.settings.depth else None
        return replace(view, resolved=resolved, hint=hint, has_failed=False)

    def _repeat(
        self, old: FileJob, *, on_request: bool, with_libraries: bool = False, gives_way: bool = False
    ) -> None:
        view = self._resolved_anew(old.view)
        if on_request:  # Whoever asks for a run may know of a change that no file shows.
            self._kept_runs.clear()
        self._start(
            FileJob(view, old.memory, on_request, with_libraries, latest=old.latest, gives_way=gives_way)
        )

    def _start(self, job: FileJob) -> None:
        if old := self._jobs.get(uri_key(job.view.uri)):
            old.stop()
        self._jobs[uri_key(job.view.uri)] = job
        job.task = asyncio.create_task(self._follow_analysis(job))
        job.task.add_done_callback(lambda _: self._catch_up())

    async def _follow_analysis(self, job: FileJob) -> None:
        if job.is_put_off:
            await job.await_turn(self._allowance, self._pause)
            # With no answer yet, so that the first one is sent even if it changes nothing.
            job.view = replace(self._resolved_anew(job.view), is_answered=False)
        context, earlier, last = self._with_unsaved(job.context), job.latest, None
        try:
            async for last in self._conclusions(context, job):
                job.first = job.first or last
                # When the text is the same, a first answer would only make the run's findings blink.
                if not earlier:
                    self._take(job, last, is_last=False)
            if earlier and last:
                # A course file that was mended, and is then broken in the same way, is news again.
                self._told -= set(earlier.diagnosis.notices) - set(last.diagnosis.notices)
            if last and not job.is_left:
                job.is_complete = True
                self._take(job, last, is_last=True)
            run = last.diagnosis.run if last else None
            if job.is_held_at_safe and run and run.status is RunStatus.NEEDS_LIBRARY:
                warming = self._later_steps.submit(self._warm, context.document, context.settings.python)
                await asyncio.wrap_future(warming)
        except DocumentError as error:
            self._give_up(job, str(error))
        except Exception:
            logging.getLogger(__name__).exception("Could not analyse %s", job.view.uri)
            self._give_up(job, "Checking failed, through no fault of yours. The log has the details.")

    async def _conclusions(self, context: Context, job: FileJob) -> AsyncIterator[Conclusion]:
        steps, lane = (
            self._steps(context, job),
            self._later_steps if job.gives_way else self._first_steps,
        )

        def step() -> Conclusion | None:
            with self._allowance.paying() if job.is_keystroke and job.memory.typed else nullcontext():
                return next(steps, None)

        while conclusion := await asyncio.wrap_future(lane.submit(step)):
            yield conclusion
            lane = self._later_steps
            if conclusion.awaits_trials and job.is_keystroke:
                await job.is_due.wait()
            if job.is_left and (
                conclusion.awaits_trials or (self._allowance.is_spent and not job.was_mending)
            ):
                return

    def _steps(self, context: Context, job: FileJob) -> Iterator[Conclusion]:
        refuse_if_too_large(context.document)
        # A starter may have errors to find, which are shown to whoever asks.
        is_asked = job.on_request or context.examples
        waiting = None if is_asked else not_started(context)
        yield from [waiting] if waiting else self._analyse(context, job.cancel)

    def _take(self, job: FileJob, conclusion: Conclusion, *, is_last: bool) -> None:
        """Show a conclusion, as far as that leaves the marks calm."""
        memory, job.latest = job.memory, conclusion
        if self._jobs.get(uri_key(job.view.uri)) is not job:
            return
        fresh = memory.last_run.added_to(conclusion) if memory.last_run else conclusion
        has_run = not waits_for_a_run(conclusion) and not conclusion.diagnosis.label.is_compile_error
        if is_last and has_run and job.first:
            memory.last_run = LastRun(fresh, job.first)
        self._mark(job, memory.marks.with_answer(fresh, is_typing=bool(memory.typed), is_last=is_last))

    def _mark(self, job: FileJob, marks: Marks) -> None:
        old, job.memory.marks = job.memory.marks, marks
        has_changed = not old.shown or not marks.shown or looks(old.shown) != looks(marks.shown)
        is_the_same = old.shown is marks.shown or (marks.is_held and not has_changed)
        if not job.view.is_answered or not is_the_same:
            self._refresh(job, is_news=has_changed)

    def _refresh(self, job: FileJob, *, is_news: bool = False) -> None:
        """Put the conclusion that is on show into words."""
        marks, is_typing = job.memory.marks, bool(job.memory.typed)
        if not marks.shown:
            return
        view = job.view.showing(marks.shown)
        is_over = not marks.is_held and not is_typing and marks.shown.diagnosis.run is not None
        if view.hint and is_over and not any(map(view.hint.is_for, view.findings)):
            view = view if marks.shown.diagnosis.label.is_compile_error else replace(view, hint=None)
        # The panel and the status bar stay as they are, unless the marks have changed.
        is_current = not marks.is_held or is_news or (job.view.diagnosis is not None)
        job.view = view if is_current else replace(view, diagnosis=None)
        self._show(job.view)
        for notice in marks.shown.diagnosis.notices:
            self._tell_once(notice)

    async def _await_stop(self, uri: str) -> None:
        await self._long_pause()
        self.stop_typing(uri)

    async def _show_left_line(self, left: FileJob, line: int) -> None:
        """Let the analysis of the text in which a line was left go on, and show what is settled."""
        await asyncio.wait([left.task])
        if left.latest and (job := self._jobs.get(uri_key(left.view.uri))) and job.memory.typed:
            marks = job.memory.marks.without_mended_in(left.latest, job.view.document)
            self._mark(job, marks.with_left_line(left.latest, line, job.view.document))

    def _give_up(self, job: FileJob, reason: str) -> None:
        if self._jobs.get(uri_key(job.view.uri)) is not job:
            return
        if not job.latest:
            # Else the squiggles of an earlier version would stay.
            job.memory.marks = Marks()
            job.view = replace(job.view, is_answered=True, has_failed=True)
            self._show(job.view)
        path = job.view.document.path
        self._tell_once(f"{path.name}: {reason}" if path else reason)

    def _tell_once(self, notice: str) -> None:
        # That this computer has no model is nothing to interrupt a student for at every start.
        if notice not in self._told and notice != NO_MODEL_HERE:
            self._told.add(notice)
            self._tell(notice)


def _analysis_inputs(resolved: Resolved) -> object:
    """Return all of a file's settings that a conclusion can depend on, to compare."""
    settings = {name: value for name, value in resolved.settings if name not in _ONLY_WORDING}
    return settings, resolved.course, resolved.course_problem
