"""The work on one version of an open file, and what lasts from one version to the next."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from causeline.core import Conclusion, RunLevel
from causeline.lsp.allowance import Allowance
from causeline.lsp.dependencies import Change, Dependencies, Occasion
from causeline.lsp.last_run import LastRun
from causeline.lsp.line_map import lines_of
from causeline.lsp.marks import Marks
from causeline.lsp.view import View
from causeline.pipeline.context import Context


@dataclass
class Memory:
    """What lasts from one version of a file to the next."""

    marks: Marks = field(default_factory=Marks)
    last_run: LastRun | None = None
    typed: range = range(0)
    """The lines of the last edit, until the student has stopped typing."""
    tasks: dict[str, asyncio.Task[None]] = field(default_factory=dict)
    """The wait for that stop, and for the analysis of a line that was left."""

    @property
    def is_mending(self) -> bool:
        """Whether the typing is on a marked line."""
        mistakes = self.marks.shown.mistakes if self.marks.shown else ()
        return any(not lines_of(each).isdisjoint(self.typed) for each in mistakes)

    def start(self, name: str, work: Coroutine[Any, Any, None]) -> None:
        if old := self.tasks.get(name):
            old.cancel()
        self.tasks[name] = asyncio.create_task(work)

    def stop_typing(self) -> None:
        self.typed = range(0)
        while self.tasks:
            self.tasks.popitem()[1].cancel()


@dataclass
class FileJob:
    """The work on one version of a file.

    Level `always` applies only `on_request`: libraries are too slow to run at every keystroke. A notebook
    runs only `on_request` at any level. `with_libraries` is what the student asked for, for this text alone.
    """

    view: View
    memory: Memory
    on_request: bool = False
    with_libraries: bool = False
    cancel: threading.Event = field(default_factory=threading.Event)
    first: Conclusion | None = None
    latest: Conclusion | None = None
    is_complete: bool = False
    task: asyncio.Task[None] = field(init=False)
    changes: dict[tuple[Path, Occasion], Change] = field(default_factory=dict)
    """What has happened to other files since it began."""
    gives_way: bool = False
    """Nobody asked for it, so typing in any file stops it."""
    is_keystroke: bool = False
    is_put_off: bool = False
    is_left: bool = False
    """The student has gone on to another line, and so to a newer version."""
    was_mending: bool = False
    """The line that was left has a mark, which perhaps only a run can take away."""
    is_due: asyncio.Event = field(default_factory=asyncio.Event)
    """Set when it may wait no longer, even if it is a keystroke's."""

    @property
    def is_running(self) -> bool:
        return not self.cancel.is_set() and not self.task.done()

    @property
    def is_outdated(self) -> bool:
        """Whether it was stopped, or has ended and depends on one of the `changes`. It drops the rest."""
        if self.cancel.is_set():
            return True
        if self.is_running or not self.changes:
            return False
        dependencies = Dependencies(self.view.context, self.latest.project if self.latest else None)
        self.changes = {key: each for key, each in self.changes.items() if dependencies.is_touched_by(each)}
        return bool(self.changes)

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
            is_held_back = run is not RunLevel.NEVER
            return replace(self.view.context.at_level(run=RunLevel.NEVER), is_run_held_back=is_held_back)
        return self.view.context.at_level(run=run)

    async def await_turn(self, allowance: Allowance, pause: Callable[[], Awaitable[object]]) -> None:
        """Wait until the job is due, or for a pause if there is allowance left or a mark to take away."""
        due, paused = asyncio.create_task(self.is_due.wait()), asyncio.ensure_future(pause())
        try:
            await asyncio.wait([due, paused], return_when=asyncio.FIRST_COMPLETED)
            if allowance.is_spent and not self.memory.is_mending:
                await due
        finally:
            due.cancel()
            paused.cancel()

    def stop(self) -> None:
        self.cancel.set()
        self.task.cancel()
