"""What the model makes of a program."""

from collections.abc import Mapping
from dataclasses import dataclass

from causeline.taxonomy import Category, Label

CRASHES = tuple(
    label for label in Label if label.category is Category.EXPLICIT_ERROR and not label.is_compile_error
)
"""The labels that the model may suspect. Whether an answer is wrong can't be told without the task."""


@dataclass(frozen=True)
class Opinion:
    probabilities: Mapping[Label, float]
    """That each label is the file's. They add up to 1."""
    kinds: Mapping[Label, float]
    """That each kind of error is in the file at all."""
    lines: Mapping[int, float]
    """That each statement's line is the cause, if there is an error."""
    threshold: float
    """The probability from which a crash may be reported on the model's word."""

    @property
    def label(self) -> Label:
        return max(self.probabilities, key=self.probabilities.__getitem__)

    @property
    def likeliest_crash(self) -> Label:
        return max(CRASHES, key=self.probabilities.__getitem__)

    @property
    def line(self) -> int:
        return max(self.lines, key=self.lines.__getitem__, default=1)
