"""Fitting the decider, which weighs a file's candidates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt
from random import Random

from bench.mix import mix_weights
from causeline import Document, Label
from causeline.stages.model import suspicions
from causeline.stages.model.alternatives import (
    BARE,
    LOOKS_RIGHT,
    NO_CRASH,
    UNCHECKED,
    Alternatives,
    alternatives_in,
    label_clue,
)
from causeline.stages.model.prediction import Prediction
from causeline.stages.run.rehearsal.tries import Source
from models.recipe.calibration import calibrate
from models.recipe.evidence import Evidence
from models.recipe.samples import Sample
from models.recipe.scorers import Choice, Network, Schedule, fit

_SCHEDULE = Schedule(hidden=32, members=5, steps=700, penalty=1e-3, dropout=0.25, rarest=12)
# A problem with more samples than this counts for less each, or a few large ones would drown the rest.
_SAMPLES_A_PROBLEM = 40
# Without a run there is far less to learn.
_UNRUN_WEIGHT = 0.25
# Most samples are easy. Those with a crash to weigh count more, and again if an exercise's input shows it.
_HARD_WEIGHT = 3
_THINNED = 0.7


@dataclass(frozen=True)
class Judged:
    """A labelled program, with what the other stages found and what the encoder read in it."""

    sample: Sample
    evidence: Evidence
    prediction: Prediction
    is_rehearsed: bool

    @property
    def is_open(self) -> bool:
        return self.evidence.findings is not None and not self.sample.label.is_compile_error

    def thinned(self, random: Random) -> "Judged":
        """Return it, mostly with just one of any candidates that name the same error on the same line.

        Otherwise the decider would lean on the surest of them, and learn nothing of the others.
        """
        findings = self.evidence.findings
        if not findings or random.random() > _THINNED:
            return self
        pairs = list(zip(findings.candidates, findings.clues, strict=True))
        shuffled = random.sample(pairs, len(pairs))
        kept = {(pair[0].mistake.label, pair[0].mistake.effect.line): pair for pair in shuffled}.values()
        fewer = replace(findings, candidates=[each for each, _ in kept], clues=[clues for _, clues in kept])
        return replace(self, evidence=replace(self.evidence, findings=fewer))

    def alternatives(self) -> Alternatives:
        assert self.evidence.findings
        suspected = suspicions(self.prediction, Document(self.sample.code))
        return alternatives_in(self.evidence.findings, suspected, self.prediction)


def fit_decider(
    samples: Sequence[Judged], held_out: Sequence[Judged], seed: int, start: Network | None
) -> Network:
    """Return the decider, calibrated on the held-out programs to PyMETA's mix of labels."""
    random = Random(seed)
    sizes = Counter(each.sample.problem for each in samples if each.is_rehearsed)
    choices = [
        _choice(each.thinned(random), weight / sqrt(max(sizes[each.sample.problem] / _SAMPLES_A_PROBLEM, 1)))
        for each in samples
        for weight in [1.0 if each.is_rehearsed else _UNRUN_WEIGHT]
        if each.is_open
    ]
    choices = [replace(each, weight=each.weight * _HARD_WEIGHT ** _hardness(each)) for each in choices]
    if not start:
        choices = list(map(_blind_to_the_task, choices))
    network = fit(choices, _SCHEDULE, seed, start)
    weights = mix_weights([each.sample.label for each in held_out])
    checks = [
        _choice(each, weight * (1.0 if each.is_rehearsed else _UNRUN_WEIGHT), is_any_line_right=True)
        for each, weight in zip(held_out, weights, strict=True)
        if each.is_open
    ]
    labels = [label_clue(label) for label in Label if not label.is_compile_error]
    scores = [network(each.alternatives) for each in checks]
    temperature, offsets = calibrate(checks, scores, [BARE, NO_CRASH, UNCHECKED, *labels], labels)
    return network.times(1 / temperature).plus(Network.linear(offsets))


def _hardness(choice: Choice) -> int:
    sources = {each for each in Source for clues in choice.alternatives if f"witness {each}" in clues}
    return bool(sources - {Source.ANY_KIND}) + (Source.EXERCISE in sources)


def _blind_to_the_task(choice: Choice) -> Choice:
    """Hide what tells a correct program from a wrong answer by its looks, true only of known tasks."""
    hidden = {LOOKS_RIGHT, UNCHECKED, label_clue(Label.NO_ERROR), label_clue(Label.LOGIC_ERROR)}
    alternatives = [
        {name: degree for name, degree in clues.items() if name not in hidden}
        for clues in choice.alternatives
    ]
    return replace(choice, alternatives=alternatives)


def _choice(judged: Judged, weight: float, *, is_any_line_right: bool = False) -> Choice:
    """Return the choice in which the right candidates have the program's label, and its line if any has."""
    alternatives, sample = judged.alternatives(), judged.sample
    named = [
        (at, each) for at, each in enumerate(alternatives.candidates, 1) if each.mistake.label is sample.label
    ]
    placed = [
        at
        for at, each in named
        if each.mistake.effect.line == sample.effect_line and BARE not in alternatives.clues[at]
    ]
    right = placed if placed and not is_any_line_right else [at for at, _ in named]
    return Choice(alternatives.clues, right or [0], weight)
