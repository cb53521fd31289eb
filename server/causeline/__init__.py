"""Causeline tells beginners what kind of error their Python file has, which line causes it, and why."""

from causeline.cancel import Cancel, CancelledError
from causeline.diagnosis import Diagnosis, Explanation, Finding, Stage
from causeline.document import Document, Span
from causeline.mistake import Certainty, Edit
from causeline.pipeline import analyse, diagnose
from causeline.settings import Settings
from causeline.taxonomy import Category, Label
from causeline.words import Words

__all__ = [
    "Cancel",
    "CancelledError",
    "Category",
    "Certainty",
    "Diagnosis",
    "Document",
    "Edit",
    "Explanation",
    "Finding",
    "Label",
    "Settings",
    "Span",
    "Stage",
    "Words",
    "analyse",
    "diagnose",
]
