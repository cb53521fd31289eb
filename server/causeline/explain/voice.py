"""The voice of an explanation: its language, its depth and the instructor's hints."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from causeline.core import Depth, Language


@dataclass(frozen=True)
class Voice:
    language: Language = Language.ENGLISH
    depth: Depth = Depth.EXPLAIN
    hints: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The instructor's own words, by rule."""
    is_exam: bool = False
    """Only what is wrong is said: no remedy, question or fix."""
