"""Mutations that make one change in several places, as whoever makes a slip tends to repeat it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from causeline.source.patches import Mutation
from causeline.source.program import Program

_MOST_PLACES = 4
_REPEATED = (
    *("boundary", "opposite", "lookalike-sign", "and-or", "text-to-number", "number-to-text", "drop-one"),
    *("bound-by-one", "index-by-one", "range-start", "variable", "unused-variable", "function"),
    *("used-up", "print-or-return", "missing-call"),
)


def repeated(program: Program, mutations: Iterable[Mutation]) -> Iterator[Mutation]:
    """Yield one mutation for each group of these that replace the same text in the same way."""
    groups: dict[tuple[str, str, str], list[Mutation]] = defaultdict(list)
    for each in mutations:
        if each.kind in _REPEATED and len(each.patches) == 1:
            [patch] = each.patches
            groups[each.kind, program.source[patch.start : patch.end], patch.text].append(each)
    for group in groups.values():
        if 1 < len(group) <= _MOST_PLACES:
            first = min(group, key=lambda each: each.line)
            yield Mutation(first.kind, first.line, tuple(each.patches[0] for each in group), first.share)
