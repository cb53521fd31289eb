"""Programs with several mistakes, merged from mutants of one parent whose labels are known."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from random import Random

from causeline.core.taxonomy import Label
from models.recipe.mutations.specimen import Bred, Judge, Specimen

_THIRD_MISTAKE_CHANCE = 0.25
# Against 1 for the others: a slip hides every other mistake from a run.
_SLIP_WEIGHT = 0.4
_MOST_ROUNDS = 12


@dataclass(frozen=True)
class _Patch:
    """A mutant's `lines`, which stand in place of its parent's `[start:end]`."""

    start: int
    end: int
    lines: list[str]


def combine(
    broods: Mapping[str, Sequence[Bred]], count: int, seen: set[str], judge: Judge, random: Random
) -> Iterator[Bred]:
    """Up to `count` programs with mistakes of two or three kinds. `broods` go by their parent's code."""
    by_label: dict[Label, list[tuple[str, Bred]]] = defaultdict(list)
    for parent, brood in broods.items():
        for bred in brood:
            if any(other.label is not bred.label for other in brood):
                by_label[bred.label].append((parent, bred))
    weights = [_SLIP_WEIGHT if label.is_compile_error else 1 for label in by_label]
    for _ in range(_MOST_ROUNDS if by_label else 0):
        batch = []
        for label in random.choices(list(by_label), weights, k=count):
            parent, first = random.choice(by_label[label])
            parts = _with_partners(first, broods[parent], random)
            if (merged := merge(parent, [part.specimen for part in parts])) and merged.code not in seen:
                seen.add(merged.code)
                batch.append((merged, [part.label for part in parts]))
        for (merged, kinds), verdict in zip(batch, judge([each for each, _ in batch]), strict=True):
            # With any other label the mistakes have changed each other, and their kinds are unknown.
            if verdict.label in kinds:
                pairs = sorted(zip(kinds, merged.lines, strict=True), key=lambda p: p[0] is not verdict.label)
                ordered = replace(merged, lines=tuple(line for _, line in pairs))
                count -= 1
                yield Bred(ordered, tuple(kind for kind, _ in pairs), verdict.line)


def merge(parent: str, mutants: Sequence[Specimen]) -> Specimen | None:
    """All the mutants' changes in one program, or None if two of them touch the same lines."""
    lines = parent.split("\n")
    patches = [_patch(lines, mutant.code.split("\n")) for mutant in mutants]
    merged: list[str] = []
    done = 0
    for patch in sorted(patches, key=lambda patch: patch.start):
        if patch.start < done or sum(other.start == patch.start for other in patches) > 1:
            return None
        merged += lines[done : patch.start] + patch.lines
        done = patch.end
    blamed = []
    for mutant, own in zip(mutants, patches, strict=True):
        index = mutant.lines[0] - 1
        if index >= own.start:  # Where the blamed line stands in the parent.
            index = max(own.start, index - _growth(own)) if index >= own.start + len(own.lines) else own.start
        others = [patch for patch in patches if patch is not own]
        if any(patch.start <= index < patch.end for patch in others):
            return None
        blamed.append(mutant.lines[0] + sum(_growth(patch) for patch in others if patch.end <= index))
    return replace(
        mutants[0],
        code="\n".join(merged + lines[done:]),
        history="+".join(mutant.history for mutant in mutants),
        lines=tuple(blamed),
    )


def _with_partners(first: Bred, brood: Sequence[Bred], random: Random) -> list[Bred]:
    others = {each.label: each for each in random.sample(brood, len(brood)) if each.label is not first.label}
    return [first, *list(others.values())[: 2 if random.random() < _THIRD_MISTAKE_CHANCE else 1]]


def _patch(old: list[str], new: list[str]) -> _Patch:
    start = _shared_start(old, new)
    kept = _shared_start(old[start:][::-1], new[start:][::-1])
    return _Patch(start, len(old) - kept, new[start : len(new) - kept])


def _shared_start(old: list[str], new: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))))


def _growth(patch: _Patch) -> int:
    return len(patch.lines) - (patch.end - patch.start)
