"""Whether a program's output is what a test expects, as text or by a pattern, and where it first isn't."""

import re
import warnings
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation, Overflow
from enum import StrEnum
from functools import lru_cache
from itertools import zip_longest

from causeline.core import UnavailableError, printable

DEFAULT_TOLERANCE = 1e-6
_NUMBER = re.compile(r"(-?(?:[0-9]+(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)(?:[eE][-+]?[0-9]{1,3}(?![0-9]))?)")
# A course's pattern must not be able to hang or swamp the process that reads it.
_SECONDS = 1.0
_LARGEST = 100_000
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(\d*),?\d*\}|.", re.DOTALL)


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


class SlowPatternError(UnavailableError):
    """The search was given up, so the test counts neither way."""


def check_pattern(pattern: str) -> None:
    """Raise ValueError for an unusable pattern. Its message completes a sentence about the pattern's key."""
    import regex

    if "\b" in pattern:
        raise ValueError("has \\b in double quotes, where it is a backspace; use 'single quotes'")
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern.rstrip())
        if _unrolled_size(pattern) > _LARGEST:
            raise OverflowError
        regex.compile(pattern.rstrip())
    except (re.error, regex.error) as error:
        raise ValueError(
            f"is not a regular expression: {error}; put \\ before a sign that stands for itself"
        ) from error
    except (OverflowError, RecursionError) as error:
        raise ValueError("is too large a regular expression; use * or + in place of large counts") from error


def _unrolled_size(pattern: str) -> int:
    """Return a pattern's size with each counted repeat written out, as the `regex` library stores it."""
    sizes, last = [0], 0
    for token in _TOKEN.finditer(pattern):
        if token[0] == "(":
            sizes.append(0)
            continue
        if token[1]:
            sizes[-1] -= last
            last *= max(int(token[1]), 1)
        else:
            last = sizes.pop() if token[0] == ")" and len(sizes) > 1 else 1
        sizes[-1] += last
    return sum(sizes)


@lru_cache(maxsize=32)
def is_found(pattern: str, output: str) -> bool:
    """Whether the pattern is in the output. As in CodeRunner, ^ and $ match at each line, . a line break."""
    import regex  # Unlike `re`, it can give up.

    flags = regex.MULTILINE | regex.DOTALL
    try:
        return regex.search(pattern.rstrip(), output, flags, timeout=_SECONDS, concurrent=True) is not None
    except (TimeoutError, MemoryError) as error:
        raise SlowPatternError(
            f"The tests can't be judged: the course file's pattern {printable(pattern.rstrip()[:80])} takes "
            "too long on this output. The instructor can mend that by taking out repeats within repeats."
        ) from error
