"""The model's prediction for a program."""

from collections.abc import Mapping
from dataclasses import dataclass

from causeline.core import Label

CRASHES = (Label.NAME_ERROR, Label.TYPE_ERROR, Label.INDEX_ERROR, Label.VALUE_ERROR, Label.OTHER_ERROR)
"""The labels that the model may suspect.

For the others, such as a recursion that ends only for some values, only the task tells a mistake from a fair
assumption about the input.
"""


@dataclass(frozen=True)
class Prediction:
    probabilities: Mapping[Label, float]
    """The probability that each label is the file's. They add up to 1."""
    kinds: Mapping[Label, float]
    """The probability that each kind of error is in the file at all."""
    lines: Mapping[int, float]
    """The probability that each statement's line is the cause, if there is an error."""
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
