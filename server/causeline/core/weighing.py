"""`Weighing`: how probable the model finds each candidate, and what follows from that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from causeline.core.candidate import Candidate, Suspicion
from causeline.core.taxonomy import Label

_LEAD = 1e-6


@dataclass(frozen=True)
class Weighing:
    """The probability that each candidate is the file's error. With `no_error`, they add up to 1."""

    weighed: Sequence[tuple[Candidate, float]]
    no_error: float
    threshold: float
    """How sure the model must be for a finding to be shown on its word."""

    @property
    def probabilities(self) -> dict[Label, float]:
        by_label = dict.fromkeys(Label, 0.0) | {Label.NO_ERROR: self.no_error}
        for candidate, probability in self.weighed:
            by_label[candidate.mistake.label] += probability
        return by_label

    def probability_of(self, candidate: Candidate) -> float:
        return next((probability for each, probability in self.weighed if each is candidate), 0.0)

    def belief(self, candidate: Candidate) -> float:
        """Return a candidate's probability if no other had evidence, as a file may have two mistakes."""
        own, label = self.probability_of(candidate), candidate.mistake.label
        suspicions = (pair for pair in self.weighed if isinstance(pair[0].evidence, Suspicion))
        rivals = self.no_error + sum(share for each, share in suspicions if each.mistake.label is not label)
        return own / (own + rivals) if own else 0.0

    def believes(self, candidate: Candidate) -> bool:
        if isinstance(candidate.evidence, Suspicion):
            return self.probability_of(candidate) >= self.threshold
        return self.belief(candidate) >= self.threshold


def led_by(label: Label, probabilities: Mapping[Label, float]) -> dict[Label, float]:
    """Return the nearest probabilities in which `label` is the most probable.

    An error that is too unsure to be shown can't be the label, so it shares its probability with the label.
    """
    pool = [label]
    for rival in sorted(probabilities.keys() - {label}, key=probabilities.__getitem__, reverse=True):
        if probabilities[rival] >= sum(map(probabilities.__getitem__, pool)) / len(pool):
            pool.append(rival)
    if len(pool) == 1:
        return dict(probabilities)
    share = sum(map(probabilities.__getitem__, pool)) / len(pool)
    return {**probabilities, **dict.fromkeys(pool, share - _LEAD), label: share + _LEAD * (len(pool) - 1)}


def certain(label: Label) -> dict[Label, float]:
    return {each: float(each is label) for each in Label}
