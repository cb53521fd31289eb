"""One measured figure, beside its target and the other tools' figures."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    others: Mapping[str, float] = field(default_factory=dict)

    @property
    def target(self) -> str:
        if self.at_most is not None:
            return f"at most {rounded(self.at_most)}"
        return "" if self.at_least is None else f"at least {rounded(self.at_least)}"

    @property
    def is_missed(self) -> bool:
        return (self.at_most is not None and self.value > self.at_most) or (
            self.at_least is not None and self.value < self.at_least
        )


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def percentile(values: Sequence[float], percent: int) -> float:
    """Return the percentile by nearest rank, so that it is always one of the values."""
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]
