"""Puts all the guards in place: what can be done once in the worker, and the rest for each job."""

from __future__ import annotations

import os
import sys
from functools import partial

from .access import Access, Installation
from .adapters import guard_adapters
from .audit import AuditHook, Exemptions
from .clock import Clock
from .file_calls import FileCalls
from .frames import Authors
from .imports import ImportGuard, forget_shadowed_modules
from .job import Job
from .overlay import Overlay
from .report import Report
from .seeds import Seeds
from .violation import Refuse, refuse
from .windows.modules import WindowModules


class Guards:
    def __init__(self, startup_modules: frozenset[str], use_kernel: bool) -> None:
        self._startup_modules = startup_modules
        self._installation = Installation()
        self._exemptions = Exemptions()
        self._kernel = None
        if sys.platform == "linux" and use_kernel:
            from .kernel import Kernel

            self._kernel = Kernel()
        self._file_calls = FileCalls(self._exemptions)
        self._file_calls.install()
        self._clock = Clock()
        self._clock.install()

    def authors(self, job: Job) -> Authors:
        return Authors(job, self._installation)

    def enforce(self, job: Job, report: Report) -> AuditHook:
        """Put the job's guards in place for good: the process serves only jobs that have the same ones."""
        access = Access(job, self._installation)
        report.facts["kernel"] = self._kernel.confine(job, access, report) if self._kernel else {}

        refuse_job: Refuse = partial(refuse, report)
        overlay = Overlay(access, refuse_job, os.getcwd())
        seeds = self._seeds = Seeds(job.seed, job.random_state)
        seeds.install()
        windows = WindowModules(report)
        windows.forget_real_ones()
        adapters = {
            **guard_adapters(report, refuse_job, overlay, self._exemptions),
            **self._clock.adapters(),
            **seeds.adapters(),
            **windows.adapters(),
        }
        ImportGuard(self._installation, report.authors, refuse_job, adapters, job.libraries).install()
        sys.meta_path.insert(0, windows)
        forget_shadowed_modules(job.import_paths[0], self._startup_modules)
        self._file_calls.overlay = overlay
        hook = AuditHook(access, refuse_job, self._exemptions, job.libraries)
        hook.install()
        return hook

    def start_afresh(self) -> None:
        """Give the next job the same time and the same random numbers as a new process would."""
        self._clock.start_afresh()
        self._seeds.start_afresh()
