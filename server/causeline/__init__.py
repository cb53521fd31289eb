"""Causeline tells beginners what kind of error their Python file has, which line causes it, and why."""

import sys

# `python -m causeline` puts the working directory first, where a student's token.py would replace Python's.
# That has to be undone before anything is imported, and this file runs before __main__.py.
if sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)].endswith("causeline") and not sys.flags.safe_path:
    del sys.path[0]

from importlib import import_module
from typing import TYPE_CHECKING

from causeline import aliases
from causeline.config.course import Assignment, CourseTest
from causeline.config.settings import Settings
from causeline.core.cancel import Cancel, CancelledError
from causeline.core.diagnosis import (
    Diagnosis,
    Explanation,
    Finding,
    RunStatus,
    RunSummary,
    Stage,
    Step,
    TestResult,
    Verdict,
)
from causeline.core.document import Cell, Document, Place, Span
from causeline.core.drawing import Drawing, Figure
from causeline.core.levels import Depth, Language, RunLevel
from causeline.core.mistake import Certainty, Edit
from causeline.core.taxonomy import Category, Label
from causeline.core.words import Words

if TYPE_CHECKING:
    from causeline.pipeline import analyse, diagnose


def _on_first_use(name: str) -> object:
    """The pipeline takes long to load, and `causeline run` must start the program first."""
    if name not in ("analyse", "diagnose", "pipeline"):
        return aliases.moved_module(name)
    pipeline = import_module("causeline.pipeline")
    globals().update(analyse=pipeline.analyse, diagnose=pipeline.diagnose, pipeline=pipeline)
    return globals()[name]


# First, or Python would load a moved package's modules a second time under their old names.
sys.meta_path.insert(0, aliases.AliasFinder())
if not TYPE_CHECKING:  # A type checker would then accept any misspelt name.
    __getattr__ = _on_first_use


def load_ipython_extension(shell: object) -> None:
    """Start explaining failed cells. IPython calls this on `%load_ext causeline`."""
    # An entry point, like a command's: the extension builds on this module, and not the other way round.
    import_module("causeline.ipython").load(shell)


def unload_ipython_extension(shell: object) -> None:
    import_module("causeline.ipython").unload(shell)


__all__ = [
    "Assignment",
    "Cancel",
    "CancelledError",
    "Category",
    "Cell",
    "Certainty",
    "CourseTest",
    "Depth",
    "Diagnosis",
    "Document",
    "Drawing",
    "Edit",
    "Explanation",
    "Figure",
    "Finding",
    "Label",
    "Language",
    "Place",
    "RunLevel",
    "RunStatus",
    "RunSummary",
    "Settings",
    "Span",
    "Stage",
    "Step",
    "TestResult",
    "Verdict",
    "Words",
    "analyse",
    "diagnose",
]
