"""Turning labelled programs into what the network reads, through the product's own pipeline."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from random import Random

from rich.console import Console
from rich.progress import track

from bench.workers import mapped
from causeline import Assignment, Document, Label, Settings, Stage
from causeline.pipeline import finished_analysis
from causeline.stages.model.features import PADDING, START, UNKNOWN_WORD, Features, Window, windows
from models.recipe.samples import Sample

_RAREST_WORD = 3
_FORESEEN_KEPT = 0.5


class Evidence(StrEnum):
    """How much the model is shown. One model serves for all, as an editor may run programs or not."""

    CODE = "code"
    RULES = "rules"
    REHEARSAL = "rehearsal"


_STAGES = {
    Evidence.CODE: {Stage.SYNTAX},
    Evidence.RULES: {Stage.SYNTAX, Stage.RULES},
    Evidence.REHEARSAL: {Stage.SYNTAX, Stage.RULES, Stage.RUN},
}
# Rehearsals are slow to make, and the code alone is needed only for measuring.
_EVIDENCE_SHARES = {Evidence.CODE: 0.3, Evidence.RULES: 0.45, Evidence.REHEARSAL: 0.25}


@dataclass(frozen=True)
class Shown:
    """A sample as the model sees it. `found` is the label that the other stages gave it."""

    sample: Sample
    evidence: Evidence
    marked: Features
    found: Label


@dataclass(frozen=True)
class Example:
    """`rows` are the indexes of the rows that cause the error, where that is known."""

    window: Window
    label: Label
    kinds: tuple[Label, ...]
    rows: tuple[int, ...]


def show(sample: Sample, evidence: Evidence) -> Shown:
    assignment = Assignment(name=sample.problem, files=("*",), prelude=sample.prelude)
    settings = Settings(assignment=assignment, stages=frozenset(_STAGES[evidence]))
    analysis = finished_analysis(Document(sample.code), settings)
    return Shown(sample, evidence, analysis.features(), analysis.decision().label)


def show_all(samples: Sequence[Sample], evidence: Sequence[Evidence], jobs: int) -> list[Shown]:
    """This runs the samples' programs, under the guards."""
    shown = mapped(show, samples, evidence, jobs=jobs, chunk=32)
    return list(track(shown, "Marking programs", total=len(samples), console=Console(stderr=True)))


def draw_evidence(count: int, random: Random) -> list[Evidence]:
    return random.choices(list(_EVIDENCE_SHARES), list(_EVIDENCE_SHARES.values()), k=count)


def make_examples(shown: Sequence[Shown], size: int, random: Random) -> list[Example]:
    examples = []
    for each in shown:
        sample = each.sample
        # Repeating what another stage has found is soon learnt, so the time goes to the rest.
        if each.found is sample.label and each.found.is_error and random.random() > _FORESEEN_KEPT:
            continue
        pieces = list(windows(each.marked, size))
        lines = sample.cause_lines or (sample.effect_line,)
        holding = [piece for piece in pieces if not set(lines).isdisjoint(piece.lines)]
        if holding or len(pieces) == 1 or not sample.label.is_error:
            window = holding[0] if holding else random.choice(pieces)
            rows = tuple(index for index, line in enumerate(window.lines) if line in lines)
            examples.append(Example(window, sample.label, sample.kinds, rows))
    return examples


def vocabulary_of(examples: Sequence[Example]) -> list[str]:
    counts = Counter(word for example in examples for word in example.window.words)
    # RoBERTa's position numbers rely on padding being word 1.
    special = [START, PADDING, UNKNOWN_WORD]
    return special + sorted(word for word, count in counts.items() if count >= _RAREST_WORD and word != START)
