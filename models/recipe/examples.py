"""Turning labelled programs into what the network reads, with the product's own marking."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random

from causeline import Document, Label
from causeline.flow import follow
from causeline.flow.outside import names_defined_by
from causeline.model.marking import Marked, mark
from causeline.model.windows import PADDING, START, UNKNOWN_WORD, Window, windows
from causeline.rules import apply_rules
from causeline.syntax import parse
from models.recipe.samples import Sample

_RAREST_WORD = 3


@dataclass(frozen=True)
class Example:
    """`row` is the index of the row where the error shows, if that is known."""

    window: Window
    label: Label
    row: int | None


def mark_program(code: str, prelude: str, *, with_rules: bool) -> Marked:
    parsed = parse(Document(code))
    flow = follow(parsed, names_defined_by(prelude))
    return mark(parsed, flow, apply_rules(parsed, flow) if with_rules else None)


def make_examples(samples: Iterable[Sample], size: int, random: Random) -> list[Example]:
    """Half see the rules' findings, so that one model serves with and without them."""
    examples = []
    for sample in samples:
        marked = mark_program(sample.code, sample.prelude, with_rules=random.random() < 0.5)
        pieces = list(windows(marked, size))
        line = sample.effect_line or sample.cause_line
        if holding := [piece for piece in pieces if line in piece.lines]:
            examples.append(Example(holding[0], sample.label, holding[0].lines.index(line)))
        elif len(pieces) == 1 or not sample.label.is_error:
            examples.append(Example(random.choice(pieces), sample.label, None))
    return examples


def vocabulary_of(examples: Sequence[Example]) -> list[str]:
    counts = Counter(word for example in examples for word in example.window.words)
    # RoBERTa's position numbers rely on padding being word 1.
    special = [START, PADDING, UNKNOWN_WORD]
    return special + sorted(word for word, count in counts.items() if count >= _RAREST_WORD and word != START)
