"""What the parent learns of a job. Once the report is sent, no `except` can undo it."""

from __future__ import annotations

import _thread
import errno
import json
import mmap
import os
import sys
import threading
import time
from contextlib import suppress
from types import FrameType
from typing import Any, Callable, NoReturn

from .frames import Authors, Step, public_name, stack_steps, traceback_steps
from .job import Job
from .mirror import Mirror
from .streams import BINARY

_LONGEST_TEXT = 2000
_SPARE_BYTES = 8 << 20
# What such a guard hears of, as `socket.__new__`, means nothing to the student. Their own call does.
_NAMED_BY_CALL = ("network", "process", "system")
_SCRATCH_IS_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)
# Taken now, since `sys.setrecursionlimit = 10**6` is a common slip.
_set_recursion_limit = sys.setrecursionlimit
_now, _cpu_seconds = time.perf_counter, time.process_time  # taken before the clock replaces the first


class RefusedError(PermissionError):
    """Raised in a library that is expected to carry on without what it asked for."""

    def __init__(self, reason: str, subject: str) -> None:
        super().__init__(errno.EACCES, "Refused by Causeline", subject)
        self.reason = reason
        self.subject = subject


class SentError(BaseException):
    """The job is over, and its process may take another."""


class Report:
    def __init__(self, job: Job, authors: Authors) -> None:
        self.facts: dict[str, Any] = {}
        self.phase = "program"
        self.watch = job.watch
        # Called just before sending, with the exception if it crashed, to add to the facts.
        self.exit_hooks: list[Callable[[BaseException | None], None]] = []
        self.authors = authors
        # Libraries that met a refusal while being imported, which is forgiven if the import succeeded.
        self.refused_imports: dict[str, RefusedError] = {}
        # Given a crash's message, each returns the reason and subject of what the guards held back, if that
        # may be behind it.
        self.excuses: list[Callable[[str], tuple[str, str] | None]] = []
        self._seconds_in_overlay = 0.0
        self._seconds, self._mirror = job.seconds, Mirror(job.scratch)
        self._began, self._cpu_before = _now(), _cpu_seconds()
        # Given the ending, says whether the process is kept for another run.
        self.may_go_on: Callable[[str], bool] = lambda ending: False
        self.deliver: Callable[[dict[str, Any]], None] = self.write_whole
        self._descriptor = os.open(job.report_file, os.O_WRONLY | BINARY)
        self._sending = _thread.RLock()
        self._is_sent = self._is_written = False
        # Never touched, so it costs nothing; let go to leave room for reporting a MemoryError.
        self._spare_memory = mmap.mmap(-1, _SPARE_BYTES)

    def start_afresh(self, job: Job) -> None:
        self.authors.follow(job)
        self.facts = {"kernel": self.facts["kernel"]}
        self.exit_hooks.clear()
        self._seconds, self._seconds_in_overlay = job.seconds, 0.0
        self._began, self._cpu_before = _now(), _cpu_seconds()
        if self._spare_memory.closed:
            self._spare_memory = mmap.mmap(-1, _SPARE_BYTES)
        if self._is_sent:
            self._is_sent = self._is_written = False
            self._sending.release()

    def rewind(self) -> None:
        os.lseek(self._descriptor, 0, os.SEEK_SET)

    def write_whole(self, report: dict[str, Any]) -> None:
        self.write(json.dumps(report))

    def write(self, text: str) -> None:
        os.write(self._descriptor, text.encode())

    def charge_to_overlay(self, seconds: float) -> None:
        self._seconds_in_overlay += seconds

    def stop_if_sent(self) -> None:
        """Leave the job again, after a test runner has taken SentError for a test's own error."""
        if self._is_written:
            raise SentError

    def finish(self) -> NoReturn:
        self._send("finished", [])

    def stop(self, frame: FrameType | None) -> None:
        """Report where the program is, as the parent asks when it has found a limit exceeded."""
        if not self._is_sent:
            self._block_if_slowed(frame)
            _make_room()
            self._send("stopped", stack_steps(frame))

    def run_out_of_time(self, frame: FrameType) -> NoReturn:
        """Report that one run of a batch has used up its time."""
        self._block_if_slowed(frame)
        self.give_up(frame)

    def give_up(self, frame: FrameType) -> NoReturn:
        """Report that the job has used up its steps or its answers."""
        _make_room()
        self._send("out-of-time", stack_steps(frame))

    def block(self, reason: str, subject: str, steps: list[Step] | None = None) -> NoReturn:
        _make_room()
        steps = steps or stack_steps(sys._getframe())
        if not subject or reason in _NAMED_BY_CALL:
            subject = self.authors.call_at(steps) or public_name(subject)
        self.block_as(reason, subject, steps)

    def block_as(self, reason: str, subject: str, steps: list[Step] | None = None) -> NoReturn:
        """Do as `block`, with a subject that is already in the student's words."""
        steps = steps or stack_steps(sys._getframe())
        subject = self._mirror.with_real_names(subject)
        self.facts["blocked"] = {"reason": reason, "subject": shortened(subject)}
        self._send("blocked", steps)

    def crash(self, error: BaseException) -> NoReturn:
        self._spare_memory.close()
        _make_room()
        steps = traceback_steps(error.__traceback__)
        if refusal := self._refusal_behind(error, steps):
            self.block(*refusal, steps)
        if isinstance(error, MemoryError):
            self._send("out-of-memory", steps)
        self.facts["crash"] = self.crash_facts(error, steps)
        if isinstance(error, SyntaxError) and error.filename in self.authors.offsets and error.lineno:
            line = error.lineno + self.authors.offsets[error.filename]
            self.facts["frames"] = [{"line": line, "end_line": line, "function": "<module>"}]
        self._send("crashed", steps, error)

    def fail_check(self, check: dict[str, Any]) -> NoReturn:
        """Report that a test ran to a comparison that failed."""
        self.facts["failed_check"] = check
        self._send("finished", [])

    def is_plain_crash(self, error: BaseException) -> bool:
        """Whether an exception is neither the guards' doing nor a lack of memory."""
        steps = traceback_steps(error.__traceback__)
        return not isinstance(error, MemoryError) and not self._refusal_behind(error, steps)

    def crash_facts(self, error: BaseException, steps: list[Step]) -> dict[str, Any]:
        raised_in, module = self.authors.innermost(steps)
        return {
            "exception": type(error).__name__[:200],
            "bases": [base.__name__[:200] for base in type(error).__mro__[1:20] if base is not object],
            "message": self._mirror.with_real_names(message_of(error)),
            "phase": self.phase,
            "raised_in": raised_in,
            "module": module,
        }

    def _refusal_behind(self, error: BaseException, steps: list[Step]) -> tuple[str, str] | None:
        """Return the reason and subject of the refusal, if the exception is the guards' doing."""
        if isinstance(error, RefusedError):
            return error.reason, error.subject
        if isinstance(error, PermissionError) and error.errno and any(self.facts["kernel"].values()):
            is_named = isinstance(error.filename, str)
            return ("read", error.filename) if is_named else ("system", "")
        if isinstance(error, OSError) and error.errno in _SCRATCH_IS_FULL:
            return "disk", str(error.filename or "")
        said = message_of(error)
        is_out_of_files = isinstance(error, OSError) and error.errno == errno.EMFILE
        if is_out_of_files or (type(error) is RuntimeError and "start new thread" in said):
            return "system", ""
        if isinstance(error, KeyError) and steps and steps[-1][0].f_globals is vars(os):
            return "environment", said.strip("'")
        names_mirror = isinstance(error, ValueError) and self._mirror.is_named_in(said)
        if names_mirror and (self.authors.innermost(steps)[1] or "").startswith("pathlib"):
            return "system", ""  # a library has handed back a path in the mirror
        return next(filter(None, (excuse(said) for excuse in self.excuses)), None)

    def _block_if_slowed(self, frame: FrameType | None) -> None:
        """Take the blame for a late job that spent much of its time on files, which the overlay slows."""
        # As a share of the time that has passed, since a busy computer stretches both alike.
        if self._seconds_in_overlay > max(self._seconds, _now() - self._began) / 4:
            self.block("slowed", "", stack_steps(frame))

    def _send(self, ending: str, steps: list[Step], error: BaseException | None = None) -> NoReturn:
        self._sending.acquire()
        if self._is_written:  # the program caught SentError, and carried on
            os._exit(0)
        self._is_sent = True
        goes_on = False
        try:
            if ending in ("finished", "crashed"):
                for module, refusal in self.refused_imports.items():
                    if module not in sys.modules:
                        ending = "blocked"
                        is_raw = refusal.reason in _NAMED_BY_CALL
                        subject = public_name(module) if is_raw else refusal.subject
                        self.facts["blocked"] = {"reason": refusal.reason, "subject": subject}
            sys.settrace(None)
            threading.settrace(None)
            for hook in self.exit_hooks:
                hook(error)
            report = {"frames": self.authors.program_frames(steps), **self.facts, "ending": ending}
            report["seconds"] = _cpu_seconds() - self._cpu_before
            for stream in (sys.stdout, sys.__stdout__):
                with suppress(Exception):
                    stream.flush()  # type: ignore[union-attr]
            self._is_written = True
            self.deliver(report)
            goes_on = self.may_go_on(ending)
        finally:
            if not goes_on:
                os._exit(0)
        raise SentError


def bounded_repr(value: object) -> str:
    try:
        return shortened(repr(value))
    except Exception:
        return shortened(f"<{type(value).__name__} object>")


def message_of(error: BaseException) -> str:
    try:
        return shortened(str(error))
    except Exception:
        return ""


def shortened(text: str) -> str:
    text = text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"
    return text.encode(errors="backslashreplace").decode()


def _make_room() -> None:
    sys.settrace(None)
    _set_recursion_limit(min(sys.getrecursionlimit() + 100, 2**31 - 1))
