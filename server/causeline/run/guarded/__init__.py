"""Runs one job of a student's program, in their own interpreter and under guards. See docs/safety.md."""

from causeline.run.guarded.interpreter import Interpreter, InterpreterError, find_interpreter
from causeline.run.guarded.job import Job, Limits, Watch
from causeline.run.guarded.log import Entry, Role, Snapshot
from causeline.run.guarded.outcome import (
    Author,
    Blocked,
    CompileError,
    Crash,
    Ending,
    Frame,
    Guards,
    Outcome,
    Phase,
    Reason,
    Seen,
)
from causeline.run.guarded.runner import Runner

__all__ = [
    "Author",
    "Blocked",
    "CompileError",
    "Crash",
    "Ending",
    "Entry",
    "Frame",
    "Guards",
    "Interpreter",
    "InterpreterError",
    "Job",
    "Limits",
    "Outcome",
    "Phase",
    "Reason",
    "Role",
    "Runner",
    "Seen",
    "Snapshot",
    "Watch",
    "find_interpreter",
]
