"""When files are analysed, and when the results are shown. It knows nothing of the protocol.

Only the steps of an analysis run in threads. All else happens on the event loop, where an edit cancels the
task of the version before it, so nothing can be shown for a text that has since changed.
"""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from causeline import Cancel, Depth, Diagnosis, Document, Finding, RunLevel, RunStatus, Settings
from causeline.core.cancel import CancelledError
from causeline.lsp.folders import uri_key
from causeline.lsp.typing_pause import PAUSE_SECONDS, Typing
from causeline.source.reading import DocumentError, refuse_if_too_large

Analyse = Callable[[Document, Settings, Cancel], Iterator[Diagnosis]]
_Result = TypeVar("_Result")

# These threads mostly wait for a child process.
_MOST_FILES_AT_ONCE = 8


@dataclass(frozen=True)
class CellFile:
    """To an editor, each cell of a notebook is a file of its own."""

    uri: str
    version: int


@dataclass(frozen=True)
class View:
    """What the student is shown of one version of a file.

    `diagnosis` is None while some of it is held back, and when the file could not be analysed.
    `cell_files` are a notebook's Python cells, by number.
    """

    uri: str
    version: int
    document: Document
    findings: tuple[Finding, ...] = ()
    diagnosis: Diagnosis | None = None
    cell_files: Mapping[int, CellFile] = field(default_factory=dict)


@dataclass
class _Job:
    """The work on one version of a file. Its tasks are the analysis and, after typing, the pause.

    `settings` are the file's own, but level `always` applies only `on_request`: libraries are too slow to run
    at every keystroke. A notebook runs only `on_request` at any level. `depth` and `with_libraries` are what
    the student asked for, for this text alone.
    """

    view: View
    typing: Typing
    settings: Settings
    on_request: bool = False
    depth: Depth | None = None
    with_libraries: bool = False
    cancel: threading.Event = field(default_factory=threading.Event)
    latest: Diagnosis | None = None
    tasks: list[asyncio.Task[None]] = field(default_factory=list)

    @property
    def is_held_at_safe(self) -> bool:
        return self.settings.run is RunLevel.ALWAYS and not self.on_request

    @property
    def settings_in_force(self) -> Settings:
        run = RunLevel.SAFE if self.is_held_at_safe else self.settings.run
        if self.with_libraries and run is not RunLevel.NEVER:
            run = RunLevel.ALWAYS
        if self.view.document.is_notebook and not self.on_request:
            run = RunLevel.NEVER
        return self.settings.model_copy(update={"run": run, "depth": self.depth or self.settings.depth})

    def stop(self) -> None:
        self.cancel.set()
        for task in self.tasks:
            task.cancel()


class Scheduler:
    def __init__(
        self,
        analyse: Analyse,
        warm: Callable[[Document, Path | None], None],
        settings_for: Callable[[Document], Settings],
        show: Callable[[View], None],
        tell: Callable[[str], None],
        pause: Callable[[], Awaitable[object]] = lambda: asyncio.sleep(PAUSE_SECONDS),
    ) -> None:
        self._analyse, self._warm, self._settings_for = analyse, warm, settings_for
        self._show, self._tell, self._pause = show, tell, pause
        self._jobs: dict[str, _Job] = {}
        self._told: set[str] = set()
        # Two lanes, so that a first answer never queues behind the slow stages of another analysis.
        self._first_steps = ThreadPoolExecutor(1, "causeline-first")
        self._later_steps = ThreadPoolExecutor(_MOST_FILES_AT_ONCE, "causeline-later")

    def update(
        self, uri: str, version: int, document: Document, cell_files: Mapping[int, CellFile] | None = None
    ) -> None:
        """A file was opened or edited. Its uri stays spelt as when it was opened."""
        typing = Typing()
        if old := self._jobs.get(uri_key(uri)):
            uri, typing = old.view.uri, old.typing.after_edit(old.view.document, document)
        view = View(uri, version, document, cell_files=cell_files or {})
        self._start(_Job(view, typing, self._settings_for(document)))

    def run(self, uri: str, *, with_libraries: bool = False) -> None:
        """Analyse a file again, at the whole level that its settings allow, or this once at `always`."""
        if job := self._jobs.get(uri_key(uri)):
            self._repeat(job, on_request=True, with_libraries=with_libraries or job.with_libraries)

    def deepen(self, uri: str, depth: Depth) -> None:
        """Explain the same findings at another depth, until the text or the settings change."""
        if job := self._jobs.get(uri_key(uri)):
            job.depth = depth
            self._repeat(job, on_request=job.on_request, with_libraries=job.with_libraries)

    def settings(self, uri: str) -> Settings | None:
        """Those that the file's latest analysis was started with."""
        job = self._jobs.get(uri_key(uri))
        return job.settings_in_force if job else None

    async def aside(
        self, uri: str, work: Callable[[Document, Settings, Cancel], _Result], *, with_libraries: bool
    ) -> tuple[View, _Result] | None:
        """Does other work on a file's text, and shows nothing. None if an edit or a closing cuts it short."""
        if not (job := self._jobs.get(uri_key(uri))):
            return None
        asked = replace(job, on_request=True, with_libraries=with_libraries or job.with_libraries)
        task = self._later_steps.submit(work, job.view.document, asked.settings_in_force, job.cancel)
        try:
            return asked.view, await asyncio.wrap_future(task)
        except CancelledError:
            return None

    def saved(self, uri: str) -> None:
        job = self._jobs.get(uri_key(uri))
        if job and job.settings.run is RunLevel.ALWAYS and not job.view.document.is_notebook:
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
        """Analyse the files whose settings have changed."""
        for job in list(self._jobs.values()):
            if self._settings_for(job.view.document) != job.settings:
                self._told.clear()
                self._repeat(job, on_request=False)

    def stop(self) -> None:
        while self._jobs:
            self._jobs.popitem()[1].stop()
        for lane in (self._first_steps, self._later_steps):
            lane.shutdown(wait=False, cancel_futures=True)

    def documents(self) -> list[Document]:
        return [job.view.document for job in self._jobs.values()]

    def uris(self) -> list[str]:
        return [job.view.uri for job in self._jobs.values()]

    def view(self, uri: str) -> View | None:
        """What is on show for the file's present text: nothing, until its first answer."""
        job = self._jobs.get(uri_key(uri))
        return job.view if job else None

    async def final_view(self, uri: str) -> View | None:
        """The view once the analysis is complete. If the file is edited meanwhile, that of the new text."""
        while job := self._jobs.get(uri_key(uri)):
            pending = [task for task in job.tasks if not task.done()]
            if not pending or (job.tasks[0].done() and job.view.diagnosis):
                return job.view
            await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
        return None

    def _repeat(self, old: _Job, *, on_request: bool, with_libraries: bool = False) -> None:
        settings = self._settings_for(old.view.document)
        depth = old.depth if settings == old.settings else None
        job = _Job(old.view, old.typing, settings, on_request, depth, with_libraries, latest=old.latest)
        self._start(job)

    def _start(self, job: _Job) -> None:
        if old := self._jobs.get(uri_key(job.view.uri)):
            old.stop()
        self._jobs[uri_key(job.view.uri)] = job
        job.tasks.append(asyncio.create_task(self._follow_analysis(job)))
        if job.typing.edited:
            job.tasks.append(asyncio.create_task(self._release_after_pause(job)))

    async def _follow_analysis(self, job: _Job) -> None:
        document, earlier = job.view.document, job.latest
        try:
            async for diagnosis in self._diagnoses(job):
                job.latest = diagnosis
                # When the text is the same, a first answer would only make the run's findings blink.
                if not earlier:
                    self._refresh(job)
            if earlier and job.latest:
                # A course file that was mended, and is then broken in the same way, is news again.
                self._told -= set(earlier.notices) - set(job.latest.notices)
                self._refresh(job)
            run = job.latest.run if job.latest else None
            if job.is_held_at_safe and run and run.status is RunStatus.NEEDS_LIBRARY:
                await asyncio.wrap_future(self._later_steps.submit(self._warm, document, job.settings.python))
        except DocumentError as error:
            self._give_up(job, str(error))
        except Exception:
            logging.getLogger(__name__).exception("Could not analyse %s", job.view.uri)
            self._give_up(job, "Checking failed, through no fault of yours. The log has the details.")

    async def _diagnoses(self, job: _Job) -> AsyncIterator[Diagnosis]:
        steps = self._steps(job.view.document, job.settings_in_force, job.cancel)
        lane = self._first_steps
        while diagnosis := await asyncio.wrap_future(lane.submit(lambda: next(steps, None))):
            yield diagnosis
            lane = self._later_steps

    def _steps(self, document: Document, settings: Settings, cancel: Cancel) -> Iterator[Diagnosis]:
        refuse_if_too_large(document)
        yield from self._analyse(document, settings, cancel)

    async def _release_after_pause(self, job: _Job) -> None:
        await self._pause()
        job.typing = job.typing.paused()
        if not job.view.diagnosis:
            self._refresh(job)

    def _refresh(self, job: _Job) -> None:
        if not job.latest:
            return
        findings = tuple(finding for finding in job.latest.findings if not job.typing.holds_back(finding))
        is_whole = len(findings) == len(job.latest.findings)
        job.typing = job.typing.showing(findings)
        job.view = replace(job.view, findings=findings, diagnosis=job.latest if is_whole else None)
        self._show(job.view)
        for notice in job.latest.notices:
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
