"""Causeline tells beginners what kind of error their Python file has, which line causes it, and why."""

import sys

# `python -m causeline` puts the working directory first, where a student's token.py would replace Python's.
# That has to be undone before anything is imported, and this file runs before __main__.py.
if sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)].endswith("causeline") and not sys.flags.safe_path:
    del sys.path[0]

from causeline.cancel import Cancel, CancelledError
from causeline.course import Assignment, CourseTest
from causeline.diagnosis import Diagnosis, Explanation, Finding, RunStatus, RunSummary, Stage, Step
from causeline.document import Cell, Document, Span
from causeline.explain.voice import Depth, Language
from causeline.mistake import Certainty, Edit
from causeline.pipeline import analyse, diagnose
from causeline.settings import RunLevel, Settings
from causeline.taxonomy import Category, Label
from causeline.words import Words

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
    "Edit",
    "Explanation",
    "Finding",
    "Label",
    "Language",
    "RunLevel",
    "RunStatus",
    "RunSummary",
    "Settings",
    "Span",
    "Stage",
    "Step",
    "Words",
    "analyse",
    "diagnose",
]
