"""Programs with several mistakes, merged from mutants of one seed whose labels are known."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from random import Random

from causeline.core.taxonomy import Label
from causeline.source.patches import Patch, apply_patches
from models.recipe.labelling import Draft, LabelledDraft, Labeller

_THIRD_MISTAKE_CHANCE = 0.25
# Against 1 for the others: a slip hides every other mistake from a run.
_SLIP_WEIGHT = 0.4
_MOST_ROUNDS = 12
_LINE = re.compile(r".*\n|.+")


def combine(
    families: Mapping[str, Sequence[LabelledDraft]],
    count: int,
    seen: set[str],
    labeller: Labeller,
    random: Random,
) -> Iterator[LabelledDraft]:
    """Yield up to `count` programs with two or three kinds of mistake. `families` go by seed code."""
    by_label: dict[Label, list[tuple[str, LabelledDraft]]] = defaultdict(list)
    for seed, family in families.items():
        for labelled in family:
            if any(other.label is not labelled.label for other in family):
                by_label[labelled.label].append((seed, labelled))
    weights = [_SLIP_WEIGHT if label.is_compile_error else 1 for label in by_label]
    for _ in range(_MOST_ROUNDS if by_label else 0):
        batch = []
        for label in random.choices(list(by_label), weights, k=count):
            seed, first = random.choice(by_label[label])
            parts = _with_partners(first, families[seed], random)
            if (merged := merge(seed, [part.draft for part in parts])) and merged.code not in seen:
                seen.add(merged.code)
                batch.append((merged, [part.label for part in parts]))
        for (merged, kinds), result in zip(batch, labeller([each for each, _ in batch]), strict=True):
            # With any other label the mistakes have changed each other, and their kinds are unknown.
            if result.label in kinds:
                pairs = sorted(zip(kinds, merged.lines, strict=True), key=lambda p: p[0] is not result.label)
                ordered = replace(merged, lines=tuple(line for _, line in pairs))
                count -= 1
                yield LabelledDraft(ordered, tuple(kind for kind, _ in pairs), result.line)


def merge(seed: str, mutants: Sequence[Draft]) -> Draft | None:
    """Return one program with all the mutants' changes, or None if two of them touch the same lines."""
    patches = [_difference(seed, mutant.code) for mutant in mutants]
    if any(later.start < max(first.end, first.start + 1) for first, later in pairwise(sorted(patches))):
        return None
    blamed = []
    for mutant, own in zip(mutants, patches, strict=True):
        line = mutant.lines[0]
        place = len("".join(_LINE.findall(mutant.code)[: line - 1]))
        if place >= own.start:  # Find where the blamed line stands in the seed.
            beyond = place - own.start - len(own.text)
            place = own.end + beyond if beyond >= 0 else own.start
        others = [patch for patch in patches if patch is not own]
        if any(patch.start <= place < patch.end for patch in others):
            return None
        blamed.append(line + sum(_lines_added(seed, patch) for patch in others if patch.end <= place))
    return replace(
        mutants[0],
        code=apply_patches(seed, patches),
        history="+".join(mutant.history for mutant in mutants),
        lines=tuple(blamed),
    )


def _with_partners(
    first: LabelledDraft, family: Sequence[LabelledDraft], random: Random
) -> list[LabelledDraft]:
    others = {
        each.label: each for each in random.sample(family, len(family)) if each.label is not first.label
    }
    return [first, *list(others.values())[: 2 if random.random() < _THIRD_MISTAKE_CHANCE else 1]]


def _difference(seed: str, mutant: str) -> Patch:
    """Return the one patch of whole lines that turns the seed into the mutant."""
    old, new = _LINE.findall(seed), _LINE.findall(mutant)
    before = _shared_start(old, new)
    after = _shared_start(old[len(before) :][::-1], new[len(before) :][::-1])
    start, kept = len("".join(before)), len("".join(after))
    return Patch(start, len(seed) - kept, mutant[start : len(mutant) - kept])


def _shared_start(old: list[str], new: list[str]) -> list[str]:
    return [line for line, _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))]


def _lines_added(seed: str, patch: Patch) -> int:
    return patch.text.count("\n") - seed.count("\n", patch.start, patch.end)
