"""Runs a student's program in their own interpreter and under guards. See docs/safety.md."""

from causeline.sandbox.interpreter import Interpreter, InterpreterError, find_interpreter
from causeline.sandbox.job import Batch, Job, Limits, Suite, Watch
from causeline.sandbox.outcome import (
    Author,
    Blocked,
    CompileError,
    Crash,
    Ending,
    Entry,
    FailedCheck,
    Frame,
    Guards,
    Outcome,
    Phase,
    Raised,
    Reason,
    Role,
    Seen,
    Snapshot,
)
from causeline.sandbox.recording import Recording
from causeline.sandbox.runner import Runner
from causeline.sandbox.session import Run, Session, shared_runner
from causeline.sandbox.window_use import Gesture, WindowUse
