"""A run that the student started, with no guards: how to start one, and what is known of it afterwards."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from causeline.sandbox.outcome import Frame, Snapshot

_HOOK_FOLDER = Path(__file__).parent / "child" / "real_run"


@dataclass(frozen=True)
class RealCall:
    """One entry of a traceback. Its lines count within `file`."""

    file: str
    frame: Frame
    code: str | None = None  # the line's text when it ran, if the file may have changed since


@dataclass(frozen=True)
class LiveValue:
    """An expression of the last statement that the student's code ran, with its value at the crash."""

    place: tuple[int, int, int, int]
    identity: int
    value: Snapshot


@dataclass(frozen=True)
class RealCrash:
    exception: str
    bases: tuple[str, ...]
    message: str
    calls: tuple[RealCall, ...]  # outermost first
    values: tuple[LiveValue, ...] = ()


@dataclass(frozen=True)
class OwnRun:
    """A run of the student's own: what they gave the program, and how it crashed if that was seen."""

    stdin: str = ""
    arguments: tuple[str, ...] = ()
    crash: RealCrash | None = None
    screen: str | None = None
    """What the terminal showed. It stands for `stdin` where that is not known."""
    shown: str | None = None
    """The same, once `stdin` is known. A replay that prints anything else is another run."""
    random_state: tuple[int, ...] = ()
    failed_with: str | None = None
    """The exception to look for without a `crash`, or "" if the run never ended."""

    @property
    def has_failed(self) -> bool:
        return self.crash is not None or self.failed_with is not None

    def after_edit(self) -> "OwnRun":
        """Return the run for a changed program. Any other exception may be the old input's fault."""
        return replace(self, crash=None, shown=None, failed_with=self.crash.exception) if self.crash else self


def run_for_real(python: Path, file: str, arguments: Sequence[str]) -> tuple[int, OwnRun | None]:
    """Run `python FILE ARG...` on this terminal. Return its exit code, and the run if it crashed."""
    with tempfile.TemporaryDirectory(prefix="causeline-", ignore_cleanup_errors=True) as folder:
        report, old_path = Path(folder, "report.json"), os.environ.get("PYTHONPATH", "")
        ours = {
            "CAUSELINE_RUN_REPORT": str(report),
            "CAUSELINE_RUN_PYTHONPATH": old_path,
            "PYTHONPATH": os.pathsep.join(filter(None, (str(_HOOK_FOLDER), old_path))),
        }
        code = _wait_for(subprocess.Popen([python, file, *arguments], env=os.environ | ours, close_fds=False))
        try:
            run = TypeAdapter(OwnRun).validate_json(report.read_bytes())
        except (OSError, ValidationError):
            return code, None
    return code, replace(run, arguments=tuple(arguments))


def _wait_for(program: subprocess.Popen[bytes]) -> int:
    """Ctrl+C reaches the program by itself, and is for it to handle. A request to end is passed on."""
    interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    terminate = signal.signal(signal.SIGTERM, lambda *_: program.terminate())
    try:
        return program.wait()
    finally:
        signal.signal(signal.SIGINT, interrupt)
        signal.signal(signal.SIGTERM, terminate)
