"""Whether a program's output is what a test expects, and where it first isn't."""

import re
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation, Overflow
from enum import StrEnum
from itertools import zip_longest

DEFAULT_TOLERANCE = 1e-6
_NUMBER = re.compile(r"(-?(?:[0-9]+(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)(?:[eE][-+]?[0-9]{1,3}(?![0-9]))?)")


class Comparison(StrEnum):
    """How a program's output is compared with a test's `stdout`."""

    EXACT = "exact"
    LOOSE = "loose"
    NUMBERS = "numbers"
    REGEX = "regex"


@dataclass(frozen=True)
class Mismatch:
    """The first pair of lines that differ. One is None where its output has ended."""

    index: int
    """The index of the line in the program's output, from 0."""
    wanted: str | None
    got: str | None


def output_lines(text: str) -> list[str]:
    """Return the lines to compare: without white space at line ends, or blank lines at the end."""
    return [line.rstrip() for line in text.rstrip().split("\n")] if text.strip() else []


def first_mismatch(expected: str, given: str, compare: Comparison, tolerance: float) -> Mismatch | None:
    """Return the first lines that differ, if any. Not for `regex`, which has no lines to compare."""
    wanted_lines, given_lines = output_lines(expected), list(enumerate(output_lines(given)))
    end = len(given_lines)
    if compare is Comparison.LOOSE:
        wanted_lines = list(filter(None, wanted_lines))
        given_lines = [(index, line) for index, line in given_lines if line]
    for wanted, numbered in zip_longest(wanted_lines, given_lines):
        index, got = numbered or (end, None)
        if wanted is None or got is None or not _are_alike(wanted, got, compare, tolerance):
            return Mismatch(index, wanted, got)
    return None


def _are_alike(wanted: str, got: str, compare: Comparison, tolerance: float) -> bool:
    if wanted == got or compare is Comparison.EXACT:
        return wanted == got
    return differing_parts(wanted, got, compare, tolerance) is None


def differing_parts(wanted: str, got: str, compare: Comparison, tolerance: float) -> tuple[str, str] | None:
    """Return the first words or numbers that differ in two lines. One is empty where its line has ended."""
    for parts in zip_longest(_parts(wanted, compare), _parts(got, compare), fillvalue=""):
        if compare is Comparison.LOOSE:
            if parts[0].casefold() != parts[1].casefold():
                return parts
        elif parts[0] != parts[1] and not _are_near(*parts, tolerance):
            return parts
    return None


def _parts(line: str, compare: Comparison) -> list[str]:
    # Spaces can't count around numbers, whose width decides the padding of a column.
    pieces = _NUMBER.split(line) if compare is Comparison.NUMBERS else [line]
    return [word for piece in pieces for word in piece.split()]


def is_number(part: str) -> bool:
    return _NUMBER.fullmatch(part) is not None


def _are_near(wanted: str, got: str, tolerance: float) -> bool:
    """Whether two numbers are near. In decimal, 0.31 is within 0.01 of 0.3, and no integer is rounded."""
    if not is_number(wanted) or not is_number(got):
        return False
    try:
        return abs(Decimal(wanted) - Decimal(got)) <= Decimal(repr(tolerance))
    except (InvalidOperation, Overflow):
        return False
