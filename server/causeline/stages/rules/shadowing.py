"""Finds a student's file that Python would load instead of a module of the same name."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from causeline.config.course import Assignment
from causeline.core import Certainty, Document, Label, Mistake

RULE = "shadowed-module"

# What beginners import, and what those modules import in turn under a name that suits an exercise. Modules
# that Python has loaded before the program starts, such as `os` and `time`, can't be shadowed.
_WELL_KNOWN = frozenset(
    """array bisect calendar collections copy csv datetime decimal enum fractions functools heapq json keyword
    logging math numbers operator pathlib pickle queue random re socket statistics string threading tkinter
    token turtle types typing unittest
    flask matplotlib numpy pandas pygame requests scipy seaborn sklearn sympy""".split()  # noqa: SIM905
)


def is_module_name(name: str) -> bool:
    return name in _WELL_KNOWN or name in sys.stdlib_module_names


def file_named(name: str, program: Path | None) -> Path | None:
    """Return the file in the program's folder that `import name` would load, if there is one."""
    # Jupyter looks in a notebook's folder only after Python's own.
    if not program or program.suffix.lower() == ".ipynb":
        return None
    file = program.with_name(f"{name}.py")
    with suppress(OSError, ValueError):
        # Python tells `Random.py` from `random.py`, even where the system doesn't.
        if file.name == program.name or (file.is_file() and file.name in os.listdir(file.parent)):  # noqa: PTH208
            return file
    return None


def file_shadowing(name: str, program: Path | None) -> Path | None:
    """Return the same as `file_named`, but only for a well-known module's name, and outside a package."""
    if name not in _WELL_KNOWN or name in sys.builtin_module_names:
        return None
    file = file_named(name, program)
    return file if file and not os.path.exists(file.with_name("__init__.py")) else None  # noqa: PTH110


def name_warning(document: Document, assignment: Assignment | None) -> Mistake | None:
    """Return a warning if the file's own name shadows a module, unless the instructor chose that name."""
    path = document.path
    if not path or path.suffix != ".py" or not file_shadowing(path.stem, path):
        return None
    if assignment and any(Path(glob).name == path.name for glob in assignment.files):
        return None
    place = document.line_span(next((n for n, line in enumerate(document.lines, 1) if line.strip()), 1))
    return Mistake.at(
        place,
        RULE,
        Label.OTHER_ERROR,
        Certainty.POSSIBLE,
        variant="name",
        facts={"name": path.stem, "exception": "ImportError"},
    )
