"""What happens when a guard says no."""

from __future__ import annotations

import sys
from types import FrameType
from typing import Callable, NoReturn

from .report import RefusedError, Report

# Called with the reason's key and what was asked for.
Refuse = Callable[[str, str], NoReturn]

# Modules that only look around the system, and have an answer ready for when they may not.
_PROBING_MODULES = frozenset(
    {
        "_pytest.pathlib",
        "ctypes.util",
        "dateutil.tz.tz",
        "dbm",
        "getpass",
        "joblib.externals.loky.backend.context",
        "linecache",
        "matplotlib.font_manager",
        "mimetypes",
        "pdb",
        "platform",
        "threadpoolctl",
        "uuid",
    }
)


def refuse(report: Report, reason: str, subject: str) -> NoReturn:
    """Ends the job on the spot, unless a library asked for its own sake and may do without."""
    refusal = RefusedError(reason, subject[:500].encode(errors="backslashreplace").decode())
    if reason == "unlisted":
        report.block(reason, subject)
    being_imported = None
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        author = report.authors.of(frame.f_code.co_filename)
        if author == "library":
            module = frame.f_globals.get("__name__")
            if module in _PROBING_MODULES:
                if module == "dbm":  # it does without a kind of database, unless the file is of that kind
                    report.excuses.append(lambda said: (reason, subject) if "db type is" in said else None)
                raise refusal
            if frame.f_code.co_name == "<module>":
                being_imported = module
        elif author is not None:
            break
        frame = frame.f_back
    if being_imported is None:
        report.block(reason, subject)
    report.refused_imports.setdefault(being_imported, refusal)
    raise refusal
