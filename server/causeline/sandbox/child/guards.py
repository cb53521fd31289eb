"""Puts all the guards in place: what can be done once in the worker, and the rest for each job."""

from __future__ import annotations

import sys
from functools import partial
from typing import TYPE_CHECKING

from .access import Access, Installation
from .adapters import guard_adapters
from .audit import AuditHook, Exemptions
from .clock import Clock
from .copies import Copies
from .file_calls import FileCalls
from .frames import Authors
from .imports import ImportGuard, forget_shadowed_modules
from .job import Job
from .library_paths import LibraryPaths
from .overlay import Overlay
from .report import Report
from .seeds import Seeds
from .user import User
from .violation import Refuse, refuse
from .write_ban import ban_writes

if TYPE_CHECKING:
    from .windows.modules import WindowModules


class Guards:
    def __init__(self, startup_modules: frozenset[str], use_kernel: bool, libraries: bool) -> None:
        self._startup_modules = startup_modules
        self._installation = Installation()
        self._exemptions = Exemptions()
        self._kernel = None
        if sys.platform == "linux" and use_kernel:
            from .kernel import Kernel

            self._kernel = Kernel()
        self._file_calls = FileCalls(self._exemptions)
        self._file_calls.install()
        self._library_paths = LibraryPaths(self._installation)
        if libraries:
            self._library_paths.install()
        self._user = User()
        self._clock = Clock()
        self._clock.install()
        self._windows: type[WindowModules] | None = None

    def prepare(self, job: Job) -> None:
        """Import the stand-ins for windows, which takes long, unless the job is plain."""
        if not job.is_plain:
            from .windows.modules import WindowModules

            self._windows = WindowModules

    def authors(self, job: Job) -> Authors:
        return Authors(job, self._installation)

    def enforce(self, job: Job, report: Report) -> AuditHook:
        """Put the job's guards in place for good: the process serves only jobs that have the same ones."""
        access = Access(job, self._installation)
        report.facts["kernel"] = self._kernel.confine(job, access, report) if self._kernel else {}
        if job.may_load_compiled_code and not self._kernel:
            report.facts["kernel"] = {"write_ban": int(ban_writes(job))}

        refuse_job: Refuse = partial(refuse, report)
        overlay = Overlay(access, refuse_job, access.resolve(job.folder))
        self._user.install(report, job.withheld_variables)
        self._clock.waiting.when_idle = partial(report.block, "slowed", "")
        if self._kernel:
            self._clock.waiting.before_thread = self._kernel.make_room_for_thread
        seeds = self._seeds = Seeds(job.seed, job.random_state)
        seeds.install()
        windows = self._windows(report) if self._windows and not job.is_plain else None
        if windows:
            windows.forget_real_ones()
        adapters = {
            **guard_adapters(report, refuse_job, access, overlay, self._exemptions),
            **self._clock.adapters(),
            **self._user.adapters(),
            **seeds.adapters(),
            **(windows.adapters() if windows else {}),
        }
        ImportGuard(self._installation, report.authors, refuse_job, adapters, job.libraries).install()
        if windows:
            sys.meta_path.insert(0, windows)
        forget_shadowed_modules(job.import_paths[0], self._startup_modules)
        hook = AuditHook(access, refuse_job, self._exemptions, job.libraries)
        if job.may_load_compiled_code:
            kernel = report.facts["kernel"]
            copies = Copies(overlay, access, job, bool(kernel.get("landlock") or kernel.get("write_ban")))
            copies.move_in(job)
            report.excuses.append(copies.excuse)
            self._library_paths.copies, hook.lend = copies, copies.lend
        self._file_calls.overlay, self._file_calls.charge = overlay, report.charge_to_overlay
        hook.install()
        return hook

    def start_afresh(self) -> None:
        """Give the next job the same time and the same random numbers as a new process would."""
        self._clock.waiting.start_afresh()
        self._seeds.start_afresh()
