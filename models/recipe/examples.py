"""Turning labelled programs into the encoder's training examples."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from causeline import Label
from causeline.pipeline.decision import decide
from causeline.stages.model.features import PADDING, START, UNKNOWN_WORD, Window, windows
from models.recipe.evidence import Read
from models.recipe.samples import Sample

_RAREST_WORD = 3
_FORESEEN_KEPT = 0.5
# The rules can be switched off, so the encoder also learns from the code alone.
_WITHOUT_RULES = 0.25


@dataclass(frozen=True)
class TrainingExample:
    """One window of a sample, with its labels. `rows` index the rows that cause the error, if known."""

    window: Window
    label: Label
    kinds: tuple[Label, ...]
    rows: tuple[int, ...]


def make_examples(samples: Sequence[tuple[Sample, Read]], size: int, random: Random) -> list[TrainingExample]:
    examples = []
    for sample, each in samples:
        has_rules = random.random() > _WITHOUT_RULES
        found = decide(each.evidence.candidates, each.evidence.facts).label
        # Repeating what another stage has found is soon learnt, so the time goes to the rest.
        if has_rules and found is sample.label and found.is_error and random.random() > _FORESEEN_KEPT:
            continue
        pieces = list(windows(each.marked if has_rules else each.plain, size))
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
