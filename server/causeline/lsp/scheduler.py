"""When files are analysed, and when the results are shown. It knows nothing of the protocol.

Only the steps of an analysis run in threads. All else happens on the event loop, where an edit cancels the
task of the version before it, so nothing can be shown for a text that has since changed.

The latest conclusion of each file is kept without words, so another depth or language needs no analysis.
"""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from causeline.config.settings.resolver import Resolved
from causeline.core import (
    Cancel,
    CancelledError,
    Conclusion,
    Depth,
    Diagnosis,
    Document,
    DocumentError,
    Finding,
    Language,
    RunLevel,
    RunStatus,
)
from causeline.explain import render
from causeline.lsp.folders import uri_key
from causeline.lsp.typing_pause import PAUSE_SECONDS, Typing
from causeline.pipeline.context import Context, load_context
from causeline.source.reading import refuse_if_too_large

Analyse = Callable[[Context, Cancel], Iterator[Conclusion]]
_Result = TypeVar("_Result")

# These threads mostly wait for a child process.
_MOST_FILES_AT_ONCE = 8
_ONLY_WORDING = ("language", "depth", "depth_limit")


@dataclass(frozen=True)
class CellFile:
    """To an editor, each cell of a notebook is a file of its own."""

    uri: str
    version: int


@dataclass(frozen=True)
class View:
    """What the student is shown of one version of a file.

    `diagnosis` is None while some of it is held back, and when the file could not be analysed.
    `cell_files` are a notebook's Python cells, by number. `depth` is that of the hint which the student asked
    for, for this text alone.
    """

    uri: str
    version: int
    document: Document
    resolved: Resolved
    findings: tuple[Finding, ...] = ()
    diagnosis: Diagnosis | None = None
    cell_files: Mapping[int, CellFile] = field(default_factory=dict)
    depth: Depth | None = None

    @property
    def language(self) -> Language:
        return self.resolved.settings.language

    @cached_property
    def context(self) -> Context:
        return load_context(self.document, self.resolved).at_level(depth=self.depth)

    @property
    def next_hint(self) -> Depth | None:
        """The depth of the next hint, or None if there is no more to tell."""
        return self.context.next_depth if self.findings else None


@dataclass
class _Job:
    """The work on one version of a file. Its tasks are the analysis and, after typing, the pause.

    Level `always` applies only `on_request`: libraries are too slow to run at every keystroke. A notebook
    runs only `on_request` at any level. `with_libraries` is what the student asked for, for this text alone.
    """

    view: View
    typing: Typing
    on_request: bool = False
    with_libraries: bool = False
    cancel: threading.Event = field(default_factory=threading.Event)
    latest: Conclusion | None = None
    tasks: list[asyncio.Task[None]] = field(default_factory=list)

    @property
    def is_held_at_safe(self) -> bool:
        return self.view.resolved.settings.run is RunLevel.ALWAYS and not self.on_request

    @property
    def context(self) -> Context:
        """The view's context, at the run level that this job may use."""
        run = RunLevel.SAFE if self.is_held_at_safe else self.view.resolved.settings.run
        if self.with_libraries and run is not RunLevel.NEVER:
            run = RunLevel.ALWAYS
        if self.view.document.is_notebook and not self.on_request:
            run = RunLevel.NEVER
        return self.view.context.at_level(run=run)

    def stop(self) -> None:
        self.cancel.set()
        for task in self.tasks:
            task.cancel()


class Scheduler:
    def __init__(
        self,
        analyse: Analyse,
        warm: Callable[[Document, Path | None], None],
        resolve: Callable[[Document], Resolved],
        show: Callable[[View], None],
        tell: Callable[[str], None],
        pause: Callable[[], Awaitable[object]] = lambda: asyncio.sleep(PAUSE_SECONDS),
    ) -> None:
        self._analyse, self._warm, self._resolve = analyse, warm, resolve
        self._show, self._tell, self._pause = show, tell, pause
        self._jobs: dict[str, _Job] = {}
        self._told: set[str] = set()
        # Two lanes, so that a first answer never queues behind the slow stages of another analysis.
        self._first_steps = ThreadPoolExecutor(1, "causeline-first")
        self._later_steps = ThreadPoolExecutor(_MOST_FILES_AT_ONCE, "causeline-later")

    def update(
        self, uri: str, version: int, document: Document, cell_files: Mapping[int, CellFile] | None = None
    ) -> None:
        """Analyse a file that was opened or edited. Its uri stays spelt as when it was opened."""
        typing = Typing()
        if old := self._jobs.get(uri_key(uri)):
            uri, typing = old.view.uri, old.typing.after_edit(old.view.document, document)
        view = View(uri, version, document, self._resolve(document), cell_files=cell_files or {})
        self._start(_Job(view, typing))

    def run(self, uri: str, *, with_libraries: bool = False) -> None:
        """Analyse a file again, at the whole level that its settings allow, or this once at `always`."""
        if job := self._jobs.get(uri_key(uri)):
            self._repeat(job, on_request=True, with_libraries=with_libraries or job.with_libraries)

    def next_hint(self, uri: str) -> None:
        """Explain the same findings at the next depth, until the text or the settings change."""
        if (job := self._jobs.get(uri_key(uri))) and (depth := job.view.next_hint):
            job.view = replace(job.view, depth=depth)
            self._refresh(job)

    def show_again(self, uri: str) -> None:
        if (view := self.view(uri)) and view.diagnosis:
            self._show(view)

    async def aside(
        self, uri: str, work: Callable[[Context, Cancel], _Result], *, with_libraries: bool
    ) -> tuple[View, _Result] | None:
        """Return the result of other work on a file, unshown. None if an edit or a closing ends it."""
        if not (job := self._jobs.get(uri_key(uri))):
            return None
        asked = replace(job, on_request=True, with_libraries=with_libraries or job.with_libraries)
        task = self._later_steps.submit(work, asked.context, job.cancel)
        try:
            return asked.view, await asyncio.wrap_future(task)
        except CancelledError:
            return None

    def saved(self, uri: str) -> None:
        job = self._jobs.get(uri_key(uri))
        if job and job.view.resolved.settings.run is RunLevel.ALWAYS and not job.view.document.is_notebook:
            self._repeat(job, on_request=True)

    def repeat_where(self, is_outdated: Callable[[Document], bool]) -> None:
        """Analyse files again, each at the level that it last had. A notebook is not run again."""
        for job in list(self._jobs.values()):
            if is_outdated(job.view.document):
                self._repeat(job, on_request=job.on_request and not job.view.document.is_notebook)

    def close(self, uri: str) -> None:
        if job := self._jobs.pop(uri_key(uri), None):
            job.stop()

    def reconfigure(self) -> None:
        """Resolve each file's settings anew, and analyse it again unless only the wording can differ."""
        for job in list(self._jobs.values()):
            old, view = job.view.resolved, self._resolved_anew(job.view)
            if _analysis_inputs(view.resolved) != _analysis_inputs(old):
                self._told.clear()
                self._start(_Job(view, job.typing, latest=job.latest))
                continue
            job.view = view
            if view.resolved.settings != old.settings:
                self._refresh(job)

    def stop(self) -> None:
        while self._jobs:
            self._jobs.popitem()[1].stop()
        for lane in (self._first_steps, self._later_steps):
            lane.shutdown(wait=False, cancel_futures=True)

    def views(self) -> list[View]:
        return [job.view for job in self._jobs.values()]

    def view(self, uri: str) -> View | None:
        """Return what is on show for a file's present text, which is empty until its first answer."""
        job = self._jobs.get(uri_key(uri))
        return job.view if job else None

    async def final_view(self, uri: str) -> View | None:
        """Return the view once the analysis is complete: after an edit meanwhile, that of the new text."""
        while job := self._jobs.get(uri_key(uri)):
            pending = [task for task in job.tasks if not task.done()]
            if not pending or (job.tasks[0].done() and job.view.diagnosis):
                return job.view
            await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
        return None

    def _resolved_anew(self, view: View) -> View:
        resolved = self._resolve(view.document)
        depth = view.depth if resolved.settings == view.resolved.settings else None
        return replace(view, resolved=resolved, depth=depth)

    def _repeat(self, old: _Job, *, on_request: bool, with_libraries: bool = False) -> None:
        self._start(
            _Job(self._resolved_anew(old.view), old.typing, on_request, with_libraries, latest=old.latest)
        )

    def _start(self, job: _Job) -> None:
        if old := self._jobs.get(uri_key(job.view.uri)):
            old.stop()
        self._jobs[uri_key(job.view.uri)] = job
        job.tasks.append(asyncio.create_task(self._follow_analysis(job)))
        if job.typing.edited:
            job.tasks.append(asyncio.create_task(self._release_after_pause(job)))

    async def _follow_analysis(self, job: _Job) -> None:
        context, earlier, last = job.context, job.latest, None
        try:
            async for last in self._conclusions(context, job.cancel):
                # When the text is the same, a first answer would only make the run's findings blink.
                if not earlier:
                    job.latest = last
                    self._refresh(job)
            if earlier and last:
                # A course file that was mended, and is then broken in the same way, is news again.
                self._told -= set(earlier.diagnosis.notices) - set(last.diagnosis.notices)
                job.latest = last
                self._refresh(job)
            run = last.diagnosis.run if last else None
            if job.is_held_at_safe and run and run.status is RunStatus.NEEDS_LIBRARY:
                warming = self._later_steps.submit(self._warm, context.document, context.settings.python)
                await asyncio.wrap_future(warming)
        except DocumentError as error:
            self._give_up(job, str(error))
        except Exception:
            logging.getLogger(__name__).exception("Could not analyse %s", job.view.uri)
            self._give_up(job, "Checking failed, through no fault of yours. The log has the details.")

    async def _conclusions(self, context: Context, cancel: Cancel) -> AsyncIterator[Conclusion]:
        steps, lane = self._steps(context, cancel), self._first_steps
        while conclusion := await asyncio.wrap_future(lane.submit(lambda: next(steps, None))):
            yield conclusion
            lane = self._later_steps

    def _steps(self, context: Context, cancel: Cancel) -> Iterator[Conclusion]:
        refuse_if_too_large(context.document)
        yield from self._analyse(context, cancel)

    async def _release_after_pause(self, job: _Job) -> None:
        await self._pause()
        job.typing = job.typing.paused()
        if not job.view.diagnosis:
            self._refresh(job)

    def _refresh(self, job: _Job) -> None:
        """Put the latest conclusion into words, and show it."""
        if not job.latest:
            return
        diagnosis = render(job.latest, job.view.context.voice)
        findings = tuple(finding for finding in diagnosis.findings if not job.typing.holds_back(finding))
        is_whole = len(findings) == len(diagnosis.findings)
        job.typing = job.typing.showing(findings)
        job.view = replace(job.view, findings=findings, diagnosis=diagnosis if is_whole else None)
        self._show(job.view)
        for notice in diagnosis.notices:
            self._tell_once(notice)

    def _give_up(self, job: _Job, reason: str) -> None:
        if not job.latest:
            # Else the squiggles of an earlier version would stay.
            self._show(job.view)
        path = job.view.document.path
        self._tell_once(f"{path.name}: {reason}" if path else reason)

    def _tell_once(self, notice: str) -> None:
        if notice not in self._told:
            self._told.add(notice)
            self._tell(notice)


def _analysis_inputs(resolved: Resolved) -> object:
    """Return all of a file's settings that a conclusion can depend on, to compare."""
    settings = {name: value for name, value in resolved.settings if name not in _ONLY_WORDING}
    return settings, resolved.course, resolved.course_problem
