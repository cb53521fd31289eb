"""The encoder's reading of a program."""

from collections.abc import Mapping
from dataclasses import dataclass

from causeline.core import Label


@dataclass(frozen=True)
class Prediction:
    probabilities: Mapping[Label, float]
    """The probability that each label is the file's, by its code alone. They add up to 1."""
    kinds: Mapping[Label, float]
    """The probability that each kind of error is in the file at all."""
    lines: Mapping[int, float]
    """The probability that each statement's line is the cause, if there is an error."""

    @property
    def line(self) -> int:
        return max(self.lines, key=self.lines.__getitem__, default=1)
