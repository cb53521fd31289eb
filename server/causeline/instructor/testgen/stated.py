"""The instructor's stated limits, which take the place of the invariants that they speak of."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from causeline.config.course.generating import Generating
from causeline.instructor.testgen.example import EACH, Columns, Example, Name, Place, columns_of, is_number
from causeline.instructor.testgen.invariants import Invariant, each
from causeline.instructor.testgen.risks import LENGTH_KINDS, LETTER_KINDS, NUMBER_KINDS, Kind


def value_columns(example: Example) -> list[Place]:
    """Return the columns of single values in reading order. The instructor numbers them so, from 1."""
    columns = columns_of(example.value)
    return [column for column, values in columns.items() if not isinstance(values[0], list | tuple)]


def describe(example: Example) -> Iterator[str]:
    columns = columns_of(example.value)
    for column in value_columns(example):
        first = columns[column][0]
        kinds = {int: "whole number", float: "decimal number", str: "text", Name: "function"}
        kind = "count" if column in example.counts else kinds.get(type(first), "value")
        yield f"{kind}s in a list" if EACH in column else f"a {kind}"


def stated_ranges(example: Example, stated: Generating) -> dict[Place, tuple[float, float]]:
    columns = columns_of(example.value)
    ranges = {
        column: stated.values.get(position) or (None if column in example.counts else stated.numbers)
        for position, column in enumerate(value_columns(example), 1)
        if is_number(columns[column][0])
    }
    return {column: ends for column, ends in ranges.items() if ends}


def with_stated(
    invariants: Sequence[Invariant], example: Example, seen: Columns, stated: Generating
) -> list[Invariant]:
    ranges = stated_ranges(example, stated)
    added = [_within(column, ends) for column, ends in ranges.items()]
    replaced = {(kind, column) for column in ranges for kind in NUMBER_KINDS}
    if stated.lengths:
        replaced |= {(kind, column) for column in example.counts for kind in NUMBER_KINDS}
    for column, values in seen.items():
        is_letter = isinstance(values[0], str) and all(len(value) == 1 for value in values)
        if stated.lengths and isinstance(values[0], list | str) and not is_letter:
            added.append(_within(column, stated.lengths, of_length=True))
            replaced |= {(kind, column) for kind in LENGTH_KINDS}
        if stated.letters and isinstance(values[0], str):
            added.append(each(Kind.FIRM, column, set(stated.letters).issuperset))
            replaced |= {(kind, column) for kind in LETTER_KINDS}
    invariants = [invariant for invariant in invariants if not _is_ruled_out(invariant, ranges)]
    return added + [i for i in invariants if not all((i.kind, column) in replaced for column in i.columns)]


def _is_ruled_out(invariant: Invariant, ranges: Mapping[Place, tuple[float, float]]) -> bool:
    """Whether the stated ranges contradict the invariant, as `a <= b` where a's range lies above b's."""
    if len(invariant.columns) < 2 or invariant.kind is Kind.FIRM or not set(invariant.columns) <= set(ranges):
        return False
    corners = product(*(ranges[column] for column in invariant.columns))
    return not any(invariant.test(*([end] for end in corner)) for corner in corners)


def _within(column: Place, ends: tuple[float, float], *, of_length: bool = False) -> Invariant:
    return each(Kind.FIRM, column, lambda value: ends[0] <= (len(value) if of_length else value) <= ends[1])
