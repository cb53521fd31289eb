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


class InputLevel(StrEnum):
    """How much the model is shown. One model serves for all, as an editor may run programs or not."""

    CODE = "code"
    RULES = "rules"
    REHEARSAL = "rehearsal"


_STAGES = {
    InputLevel.CODE: {Stage.SYNTAX},
    InputLevel.RULES: {Stage.SYNTAX, Stage.RULES},
    InputLevel.REHEARSAL: {Stage.SYNTAX, Stage.RULES, Stage.RUN},
}
# Rehearsals are slow to make, and the code alone is needed only for measuring.
_LEVEL_SHARES = {InputLevel.CODE: 0.3, InputLevel.RULES: 0.45, InputLevel.REHEARSAL: 0.25}


@dataclass(frozen=True)
class Shown:
    """A sample as the model sees it. `found` is the label that the other stages gave it."""

    sample: Sample
    level: InputLevel
    marked: Features
    found: Label


@dataclass(frozen=True)
class TrainingExample:
    """One window of a sample, with its labels. `rows` index the rows that cause the error, if known."""

    window: Window
    label: Label
    kinds: tuple[Label, ...]
    rows: tuple[int, ...]


def show(sample: Sample, level: InputLevel) -> Shown:
    assignment = Assignment(name=sample.problem, files=("*",), prelude=sample.prelude)
    settings = Settings(assignment=assignment, stages=frozenset(_STAGES[level]))
    analysis = finished_analysis(Document(sample.code), settings)
    return Shown(sample, level, analysis.features(), analysis.decision().label)


def show_all(samples: Sequence[Sample], levels: Sequence[InputLevel], jobs: int) -> list[Shown]:
    """Return each sample as the model sees it at its level. This runs the programs, in the sandbox."""
    shown = mapped(show, samples, levels, jobs=jobs, chunk=32)
    return list(track(shown, "Marking programs", total=len(samples), console=Console(stderr=True)))


def draw_levels(count: int, random: Random) -> list[InputLevel]:
    return random.choices(list(_LEVEL_SHARES), list(_LEVEL_SHARES.values()), k=count)


def make_examples(shown: Sequence[Shown], size: int, random: Random) -> list[TrainingExample]:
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
            examples.append(TrainingExample(window, sample.label, sample.kinds, rows))
    return examples


def vocabulary_of(examples: Sequence[TrainingExample]) -> list[str]:
    counts = Counter(word for example in examples for word in example.window.words)
    # RoBERTa's position numbers rely on padding being word 1.
    special = [START, PADDING, UNKNOWN_WORD]
    return special + sorted(word for word, count in counts.items() if count >= _RAREST_WORD and word != START)
