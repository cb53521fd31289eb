"""Runs a student's program in their own interpreter and under guards. See docs/safety.md."""

from causeline.sandbox.interpreter import Interpreter, InterpreterError, find_interpreter
from causeline.sandbox.job import Batch, Job, Limits, Watch
from causeline.sandbox.outcome import (
    Author,
    Blocked,
    CompileError,
    Crash,
    Ending,
    Entry,
    Frame,
    Guards,
    Outcome,
    Phase,
    Reason,
    Role,
    Seen,
    Snapshot,
)
from causeline.sandbox.runner import Runner

__all__ = [
    "Author",
    "Batch",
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
