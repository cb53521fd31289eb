"""The kinds of invariant, and how likely it is that an input which breaks one breaks a rule of the exercise.

The figures were set by how often correct programs of the student corpus's train and dev splits failed such an
input. A function is mostly meant for any value of its kind, and a program that reads input for far fewer.
"""

from collections.abc import Iterable
from enum import Enum

SLIGHT = 0.1
"""Up to this, an input is worth its risk if it differs from the other tests."""
LOW = 0.25
"""Up to this, an input is worth its risk if it catches a mutant."""
FAIR = 0.5
"""Up to this, it is worth it if it meets one of the reference's comparisons at its boundary."""
HIGH = 1.5
"""Up to this, it is worth it if it gets a new word for an answer. A new line may be worth more."""
UNLIKELY = 3.0
"""From this on, typed input is taken to be valid only if the reference has a message for it."""


class Kind(Enum):
    """A kind of invariant: words for an input that breaks it, and its risk if typed and if passed."""

    FIRM = "another form", UNLIKELY, UNLIKELY
    SIGN = "a zero or a negative number", UNLIKELY, UNLIKELY
    ZERO = "a zero", UNLIKELY, 1.0
    START = "another value for a 0", 0.0, 0.15
    TESTED_SIGN = "a number of another sign", 1.0, 0.5
    ITEM_SIGN = "a negative item", UNLIKELY, 0.1
    ABOVE_ONE = "a 1", 0.1, 0.0
    MODEST = "a larger number", 0.1, 0.0
    SMALL = "a much larger number", 1.0, 0.15
    LARGE = "a much smaller number", 0.3, 0.0
    FEW_VALUES = "a new value in a list of few", 1.0, 0.15
    PARITY = "odd for even, or even for odd", 0.02, 0.0
    COUNT_PARITY = "an odd count for an even one, or the reverse", 0.2, 0.0
    ROUND = "a number that is not round", 1.0, 0.0
    ORDER = "values in another order", 1.0, 0.03
    FAR_ORDER = "distant values in another order", 0.25, 0.0
    EQUAL = "unequal values", 0.02, 0.0
    UNEQUAL = "equal values", 0.3, 0.0
    BOUNDED = "a value beyond an earlier one", 1.0, 0.05
    ROW_ORDER = "a row's values equal or in another order", 1.0, 1.0
    PERMUTATION = "a list that is no permutation", UNLIKELY, 1.0
    SORTED = "an unsorted list", 1.0, 1.0
    PAIR_SORTED = "a short list out of order", 0.3, 0.3
    DISTINCT = "a repeated item", 0.3, 0.1
    DISTINCT_IN_ROWS = "a value repeated in two rows", 0.3, 1.0
    DISTINCT_ROWS = "a repeated row, or edges that form no tree", 1.0, 1.0
    MEMBER = "a text that is not in the list", 0.3, 0.0
    LENGTH = "another length", 1.0, 0.1
    THREE_OR_MORE = "fewer than three items", 1.0, 0.0
    SEVERAL = "a single item", 1.0, 0.05
    NOT_EMPTY = "something empty", UNLIKELY, 0.3
    NO_RECORDS = "nothing before the closing line", 1.0, 0.3
    OTHER_LINES = "other lines", 1.0, 1.0
    LETTERS = "new letters", 0.2, 0.02
    OTHER_LETTERS = "other kinds of character", UNLIKELY, 1.0
    TESTED_LETTERS = "another kind of character", 1.0, 1.0
    ALL_LETTERS = "one of their letters missing", 0.1, 0.0
    ANAGRAM = "other amounts of each letter", 0.1, 0.0
    ENDS = "another first or last letter", 0.5, 0.0
    TESTED_WORDS = "a word that the reference doesn't look for", 0.3, 0.1
    WORDS = "a word that the reference doesn't name", 1.0, 1.0

    def __init__(self, words: str, if_typed: float, if_passed: float) -> None:
        self.words, self.if_typed, self.if_passed = words, if_typed, if_passed

    def risk(self, *, is_strict: bool) -> float:
        return self.if_typed if is_strict else self.if_passed


NUMBER_KINDS = (
    *(Kind.SIGN, Kind.ZERO, Kind.START, Kind.TESTED_SIGN, Kind.ITEM_SIGN, Kind.ABOVE_ONE),
    *(Kind.MODEST, Kind.SMALL, Kind.LARGE, Kind.FEW_VALUES, Kind.PARITY, Kind.COUNT_PARITY, Kind.ROUND),
)
LENGTH_KINDS = (Kind.LENGTH, Kind.THREE_OR_MORE, Kind.SEVERAL, Kind.NOT_EMPTY, Kind.NO_RECORDS)
LETTER_KINDS = (
    Kind.LETTERS,
    Kind.OTHER_LETTERS,
    Kind.TESTED_LETTERS,
    Kind.ALL_LETTERS,
    Kind.ANAGRAM,
    Kind.ENDS,
    Kind.TESTED_WORDS,
    Kind.WORDS,
)
CHANCE_IN_A_GUESS = (
    Kind.PERMUTATION,
    Kind.SORTED,
    Kind.PAIR_SORTED,
    Kind.FEW_VALUES,
    Kind.ROW_ORDER,
    Kind.LARGE,
)


def risk_of(broken: Iterable[Kind], *, is_strict: bool) -> float:
    return round(sum(sorted(kind.risk(is_strict=is_strict) for kind in broken)), 2)
