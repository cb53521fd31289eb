"""Reads a job's report, which was written by the student's process and so may hold anything."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from causeline.sandbox.outcome import (
    Blocked,
    CaseResult,
    Crash,
    Ending,
    Entry,
    FailedCheck,
    Frame,
    Outcome,
    Reason,
    Role,
    Seen,
    Snapshot,
    SuiteResult,
)
from causeline.sandbox.real_run import RealCrash
from causeline.sandbox.recording import Console, Steps
from causeline.sandbox.window_use import WindowUse

_LONGEST_TEXT = 20_000
BATCH_OUTPUT = 32 << 20  # bytes


@dataclass(frozen=True)
class PackedLog:
    """The log as it is sent. An entry is a moment, a probe's index, a frame, an id and a value's index."""

    probes: tuple[tuple[Role, int, int, int, int], ...] = ()
    values: tuple[Snapshot, ...] = ()
    entries: tuple[tuple[int, int, int, int, int], ...] = ()

    def __post_init__(self) -> None:
        probes, values = range(len(self.probes)), range(len(self.values))
        if not all(entry[1] in probes and entry[4] in values for entry in self.entries):
            raise ValueError("an entry points at nothing")

    def unpacked(self) -> tuple[Entry, ...]:
        probes = [(probe[0], probe[1:]) for probe in self.probes]
        return tuple(
            Entry(moment, *probes[probe], frame, identity, self.values[value])
            for moment, probe, frame, identity, value in self.entries
        )


_NOTHING_SEEN, _NO_LOG, _NO_CONSOLE, _NO_STEPS = Seen(), PackedLog(), Console(), Steps()


class ChildReport(BaseModel, str_max_length=_LONGEST_TEXT):
    ending: Literal["finished", "crashed", "out-of-time", "out-of-memory", "blocked", "stopped"]
    frames: Annotated[tuple[Frame, ...], Field(max_length=40)] = ()
    returned: str | None = None
    returned_matches: bool | None = None
    crash: Crash | None = None
    blocked: Blocked | None = None
    # Factories, because pydantic would copy a default that it can't hash, deeply and for every report.
    seen: Seen = Field(default_factory=lambda: _NOTHING_SEEN)
    log: PackedLog = Field(default_factory=lambda: _NO_LOG)
    has_exited: bool = False
    failed_check: FailedCheck | None = None
    suite: SuiteResult | None = None
    window: WindowUse | None = None
    console: Console = Field(default_factory=lambda: _NO_CONSOLE)
    steps: Steps = Field(default_factory=lambda: _NO_STEPS)
    kernel: dict[str, int] = Field(default_factory=dict)
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0.0
    # Only in a batch, whose runs share one file for their output.
    stdout: Annotated[str, Field(max_length=BATCH_OUTPUT)] = ""
    has_too_much_output: bool = False


def parse_report(data: bytes) -> ChildReport | None:
    try:
        report = ChildReport.model_validate_json(data)
    except ValidationError:
        return None
    lacks_details = {"crashed": report.crash is None, "blocked": report.blocked is None}
    return None if lacks_details.get(report.ending) else report


def batch_outcome(line: bytes, source: str) -> Outcome:
    """Return the outcome of the run that one line of a batch's report describes."""
    if (report := parse_report(line)) is None:
        return Outcome(Ending.LOST)
    verdict = Ending.TOO_MUCH_OUTPUT if report.has_too_much_output else None
    return conclude(report, verdict, report.stdout.replace(os.linesep, "\n"), source)


def merged_repeats(frames: Iterable[Frame]) -> tuple[Frame, ...]:
    """Return a traceback's frames with each stretch of equal ones as one."""
    alike = (list(group) for _, group in groupby(frames))
    return tuple(replace(group[0], repeats=sum(each.repeats for each in group)) for group in alike)


def _up_to_the_recursion(frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
    """Return the frames up to the repeated call, without what the last call was doing at the limit."""
    repeated = [index for index, frame in enumerate(frames) if frame.repeats > 1 or frame in frames[:index]]
    return frames[: repeated[-1] + 1] if repeated else frames


def usable_frames(
    frames: tuple[Frame, ...], crash: Crash | RealCrash | None, source: str
) -> tuple[Frame, ...]:
    last_line = source.count("\n") + source.count("\r") + 1
    frames = tuple(frame for frame in frames if 1 <= frame.line <= frame.end_line <= last_line)
    return _up_to_the_recursion(frames) if crash and crash.exception == "RecursionError" else frames


def case_outcome(case: CaseResult, whole: Outcome, source: str) -> Outcome:
    """Return one test's share of a suite's outcome, as it would be if the test had been run alone."""
    frames = usable_frames(case.frames, case.crash, source)
    return Outcome(
        Ending.CRASHED if case.crash else Ending.FINISHED,
        whole.stdout.encode()[slice(*case.output)].decode(errors="replace"),
        crash=case.crash and replace(case.crash, frames=frames),
        frames=frames,
        seen=case.seen,
        failed_check=case.failed_check,
    )


def conclude(report: ChildReport | None, verdict: Ending | None, stdout: str, source: str) -> Outcome:
    """Return a job's outcome. The watchdog's verdict outranks the report, unless a refusal excuses it."""
    frames = usable_frames(report.frames, report.crash, source) if report else ()
    outcome = _outcome(report, verdict, stdout, frames)
    if not report or not (report.suite or report.console.pieces or report.steps.total):
        return outcome
    return replace(outcome, suite=report.suite, console=report.console, steps=report.steps)


def _excuses(refusal: Blocked | None, verdict: Ending | None) -> bool:
    """Whether a job that met both a guard and a limit counts as stopped by the guard."""
    # The output came first. Only chance decides whether the watchdog sees it before the program is refused.
    if verdict is Ending.TOO_MUCH_OUTPUT:
        return False
    return verdict is not Ending.OUT_OF_MEMORY or not refusal or refusal.reason is not Reason.SLOWED


def _outcome(
    report: ChildReport | None, verdict: Ending | None, stdout: str, frames: tuple[Frame, ...]
) -> Outcome:
    if report is not None and report.ending == "blocked" and _excuses(report.blocked, verdict):
        return Outcome(
            Ending.BLOCKED,
            stdout,
            blocked=report.blocked,
            frames=frames,
            window=report.window,
            seconds=report.seconds,
        )
    if verdict is not None:
        blocked = Blocked(Reason.DISK, "") if verdict is Ending.BLOCKED else None
        seen, window = (report.seen, report.window) if report else (Seen(), None)
        return Outcome(verdict, stdout, blocked=blocked, frames=frames, seen=seen, window=window)
    if report is None or report.ending == "stopped":
        return Outcome(Ending.LOST, stdout)
    crash = replace(report.crash, frames=frames) if report.crash and report.ending == "crashed" else None
    return Outcome(
        Ending(report.ending),
        stdout,
        report.returned,
        report.returned_matches,
        crash,
        frames=frames,
        seen=report.seen,
        log=report.log.unpacked(),
        has_exited=report.has_exited,
        failed_check=report.failed_check,
        window=report.window,
        seconds=report.seconds,
    )
