"""What keeps a run from telling anything about the student: a guard, a library, or unwritten code."""

import ast
import sys
from collections.abc import Iterable, Set
from pathlib import Path

from causeline.core import Note, RunStatus, near_word
from causeline.sandbox import Outcome, Reason, Run
from causeline.source.program import Program
from causeline.stages.rules.habits import RENAMED_MODULES

_WINDOW_LIBRARIES = (
    *("tkinter", "turtle", "pygame", "pgzrun", "pyglet"),
    *("PyQt5", "PyQt6", "PySide6", "wx", "kivy"),
)
_WELL_KNOWN = ("numpy", "pandas", "matplotlib", "seaborn", "sklearn", "scipy", "requests", "pygame")
_PACKAGES = {
    **{name: name for name in ("flask", "openpyxl", "plotly", "statsmodels", "sympy", "networkx", "pytest")},
    "sklearn": "scikit-learn",
    "PIL": "pillow",
    "cv2": "opencv-python",
    "bs4": "beautifulsoup4",
    "yaml": "pyyaml",
}
# Too short to guess from a misspelling, but not from capital letters.
_SHORT_NAMES = ("csv", "os", "re", "sys")
_EVERYDAY = (
    *("math", "random", "time", "datetime", "string"),
    *("collections", "itertools", "statistics", "turtle", "json", "sqlite3"),
    *("dataclasses", "functools", "pathlib", "fractions", "decimal"),
)


def missing_module(outcome: Outcome) -> str | None:
    """Return the top-level module whose import failed."""
    if not outcome.crash or outcome.crash.exception != "ModuleNotFoundError":
        return None
    name = outcome.crash.message.partition("'")[2].partition("'")[0]
    return None if "." in name else name


def intended_module(name: str) -> str | None:
    is_real = name in _WELL_KNOWN or name in _WINDOW_LIBRARIES or name in sys.stdlib_module_names
    known = RENAMED_MODULES.get(name) or (name.lower() if name.lower() in _SHORT_NAMES else None)
    return None if is_real else known or near_word(name, (*_EVERYDAY, *_WELL_KNOWN))


def skip_reason_in(outcome: Outcome, *, has_libraries: bool) -> tuple[RunStatus, str] | None:
    """Return what kept a run from telling anything about the student, and its subject."""
    if (module := missing_module(outcome)) and not intended_module(module):
        is_window = module.lstrip("_") in _WINDOW_LIBRARIES
        return (RunStatus.OPENS_WINDOW if is_window else RunStatus.LIBRARY_MISSING), module
    if outcome.crash and outcome.crash.exception == "NotImplementedError" and outcome.frames:
        return RunStatus.NOT_WRITTEN, outcome.frames[-1].function
    if not (blocked := outcome.blocked):
        return None
    if blocked.reason is Reason.WINDOW:
        return RunStatus.OPENS_WINDOW, blocked.subject
    if blocked.reason in (Reason.LIBRARY, Reason.UNGUARDED) and not has_libraries:
        return RunStatus.NEEDS_LIBRARY, blocked.subject
    return RunStatus.STOPPED_BY_GUARD, blocked.subject


def first_used(program: Program, names: Set[str]) -> str | None:
    """Return the first of the names that the program uses without defining it."""
    uses = (node for node in program.nodes(ast.Name) if node.id in names) if names else ()
    free = (node for node in uses if node not in program.scopes.variable)
    first = min(free, key=lambda node: (node.lineno, node.col_offset), default=None)
    return first.id if first else None


def name_missed_in(runs: Iterable[Run], names: Set[str]) -> str | None:
    """Return one of the names that a run crashed for. Only that shows its use in another module or a test."""
    crashes = {str(run.outcome.crash) for run in runs}
    missed = (
        name for name in names for crash in crashes if crash.startswith(f"NameError: name '{name}' is not")
    )
    return min(missed, default=None)


def with_install_command(status: Note, python: Path | None) -> Note:
    """Add to the note on a missing library which Python lacks it, and the command that installs it."""
    if status.key != f"status.{RunStatus.LIBRARY_MISSING}":
        return status
    program, module = str(python or sys.executable), str(status.facts["subject"])
    quoted = f'"{program}"' if " " in program else program
    # A name that we don't know may be a stranger's package, or a file of the student's that has gone.
    if not (package := _PACKAGES.get(module, module if module in _WELL_KNOWN else None)):
        return Note("status.unknown-library-missing", {"subject": module, "python": program})
    command = f"{quoted} -m pip install {package}"
    return Note(status.key, {"subject": module, "python": program, "command": command})
