"""Makes up text to type, and values to pass, that fit a shape."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from causeline.stages.run.rehearsal.shape import Literal, Shape, Use

_WORDS = ("banana", "cherry", "orange", "tomato", "pepper", "carrot", "almond", "lentil")
_DATE = datetime(2021, 3, 4, 5, 6, 7)
_DEEPEST = 4
_LONGEST = 100


@dataclass(frozen=True, eq=False)
class Style:
    """One way of guessing. Counts and the lengths of lists are all `size`, so that they agree.

    Other numbers cycle through `numbers`. `choice` is an index into the constants that the program compares
    the input with, and None avoids them. `kinds` has the type for a value whose code doesn't reveal one, then
    the type for its items, and so on.
    """

    size: int = 3
    numbers: Sequence[int] = (2, 3, 1)
    choice: int | None = 0
    stride: int = 1
    """How far `choice` advances each time that the same place reads again."""
    kinds: Sequence[type] = (int,)
    surplus: int = 0
    """How much longer than the counts the lists are."""
    has_new_words: bool = False
    """Whether each word is the next one. Otherwise every list of words starts the same."""
    is_uniform: bool = False
    """Whether every word is the same repeated letter, such as "aaa"."""
    has_plain_end: bool = False
    """Whether a text made of the characters that the program looks for ends in an ordinary letter."""
    counts: Sequence[int] = ()
    """Counts to cycle through, in place of `size`."""
    tested_keys: slice = field(default_factory=lambda: slice(None))
    """Which of the keys that the program tests for are put in a guessed dictionary."""


@dataclass
class Guesser:
    """Makes the guesses for one run, and keeps its place in the style's cycles."""

    style: Style
    numbers_given: int = 0
    words_given: int = 0
    counts_given: int = 0
    turn: int = 0

    def line(self, shape: Shape, turn: int) -> str:
        """Return the text to type the `turn`-th time that one place reads."""
        self.turn = turn
        return self._text(shape, turn, 0)

    @property
    def choice(self) -> int | None:
        return None if self.style.choice is None else self.style.choice + self.turn * self.style.stride

    def _text(self, shape: Shape, place: int, depth: int) -> str:
        if Use.PYTHON_LITERAL in shape.uses or Use.JSON in shape.uses:
            value = self.value(shape, place, depth)
            return json.dumps(value) if Use.JSON in shape.uses else repr(value)
        return self._plain_text(shape, place, depth)

    def _plain_text(self, shape: Shape, place: int, depth: int) -> str:
        if shape.date_format:
            return _DATE.strftime(shape.date_format)
        if shape.separator and depth < _DEEPEST:
            parts = (self._part_text(shape.at(index), index, depth) for index in range(self._length(shape)))
            return shape.separator.join(parts)
        if Use.ALL_LINES in shape.uses:
            return "\n".join(str(self._number(Shape())) for _ in range(self.style.size))
        words = [value for value in shape.compared if isinstance(value, str)]
        if shape.uses & {Use.WHOLE_NUMBER, Use.DECIMAL_NUMBER}:
            # A word that a numeric input is compared with ends the input, so some numbers come first.
            is_time_to_stop = words and words != ["3"] and place % 3 == 2
            if is_time_to_stop:
                return words[place // 3 % len(words)]
            # As in `30C` or `$5`.
            before = self._choose(shape.parts[0].compared) if 0 in shape.parts else None
            units = [*(shape.parts[-1].compared if -1 in shape.parts else ()), *shape.endings]
            after = self._choose(units)
            return f"{before or ''}{self._number(shape)}{after or ''}"
        if (chosen := self._choose(shape.compared)) is not None:
            return str(chosen)
        return self._letters(shape, place)

    def _part_text(self, part: Shape, place: int, depth: int) -> str:
        """Return one part of a line that is split. By default it is a number, which is valid text too."""
        is_unknown = not (part.uses - {Use.POSITION, Use.ARITHMETIC} or part.compared)
        return str(self._number(part)) if is_unknown else self._text(part, place, depth + 1)

    def _letters(self, shape: Shape, place: int) -> str:
        """Return a text that is not split: digits, the characters that the program looks for, or a word."""
        item = shape.at(None)
        if Use.ARITHMETIC in shape.uses or shape.bounds:
            return str(self._number(shape))
        length, parts = self._length(shape), (item, *shape.parts.values())
        if any(Use.WHOLE_NUMBER in part.uses for part in (parts if length else parts[1:])):
            return "".join(str(self._number(Shape()))[-1] for _ in range(length))
        letters = [value for part in parts for value in part.compared if isinstance(value, str)]
        if letters and self.choice is not None:
            marks = [letters[(self.choice + index) % len(letters)] for index in range(length)]
            return "".join([*marks[:-1], "z"] if self.style.has_plain_end else marks)
        word = self._word(place)
        # Where a count comes first, the text must be that long.
        text = (word * _LONGEST)[:length] if shape.length or self.choice else word.ljust(length, "s")
        marks = [str(member) for member in (*shape.tested_members, *shape.endings)]
        return text if not marks or self.choice is None else marks[0] + text + marks[-1]

    def value(self, shape: Shape, place: int = 0, depth: int = 0) -> object:
        """Return a Python value of the shape. `place` is its position in a container, `depth` its nesting."""
        kind = kind_of(shape) or self.style.kinds[min(depth, len(self.style.kinds) - 1)]
        is_only_measured = kind is list and Use.AS_LIST not in shape.uses
        if is_only_measured and depth == 0 and self.style.kinds[0] in (str, dict):
            kind = self.style.kinds[0]  # Text and dictionaries have lengths and parts too.
        if kind is dict and depth < _DEEPEST:
            return {
                key: self.value(shape.at(key), index, depth + 1)
                for index, key in enumerate(self._keys(shape))
            }
        if kind is list and depth < _DEEPEST:
            return [self.value(shape.at(index), index, depth + 1) for index in range(self._length(shape))]
        if kind is str and shape.separator and depth < _DEEPEST:
            return self._plain_text(shape, place, depth)
        if kind is str:
            chosen = self._choose([value for value in shape.compared if isinstance(value, str) and value])
            return self._letters(shape, place) if chosen is None else chosen
        return self._number(shape)

    def _keys(self, shape: Shape) -> list[Literal]:
        """Return a dictionary's keys. If the code tests for `1` and reads `'1'`, the tested form is used."""
        tested = {str(key): key for key in shape.tested_members}
        left_out = set(tested.values()).difference(list(tested.values())[self.style.tested_keys])
        looked_for = shape.key.compared if shape.key else []
        keys = [tested.get(str(key), key) for key in (*shape.parts, *shape.tested_members, *looked_for)]
        keys = [key for key in keys if key not in left_out]
        has_numbers = dict in self.style.kinds or (shape.key and kind_of(shape.key) is int)
        # Not 1, 2, 3, with which a dictionary would pass for a list that is counted from 1.
        made_up = (3 * index + 2 if has_numbers else self._word(index) for index in range(self.style.size))
        return list(dict.fromkeys([*keys, *made_up] if looked_for else keys or made_up))

    def _length(self, shape: Shape) -> int:
        if shape.length:
            return min(shape.length, _LONGEST)
        # Lists inside lists would multiply the surplus.
        is_long = bool(self.style.surplus) and all(
            kind_of(part) is not list and not part.separator for part in shape.flatten()[1:]
        )
        positions = [place for place in shape.parts if isinstance(place, int)]
        needed = max((place + 1 if place >= 0 else -place for place in positions), default=0)
        return min(max(needed, self.style.size + self.style.surplus * is_long), _LONGEST)

    def _number(self, shape: Shape) -> int | float:
        if Use.COUNT in shape.uses:
            self.counts_given += 1
            counts = self.style.counts or (self.style.size,)
            return counts[(self.counts_given - 1) % len(counts)]
        constants: list[Literal] = [value for value in shape.compared if not isinstance(value, str)]
        constants += [bound + side for bound in shape.bounds if abs(bound) < 10**4 for side in (1, -1)]
        # The first style keeps to ordinary numbers, which suit most programs.
        chosen = self._choose([0, *constants]) if constants and self.choice else None
        if isinstance(chosen, int | float) and (self.choice or 0) % (len(constants) + 1):
            return int(chosen) if Use.WHOLE_NUMBER in shape.uses else chosen
        self.numbers_given += 1
        return self.style.numbers[(self.numbers_given - 1) % len(self.style.numbers)]

    def _choose(self, values: Sequence[Literal]) -> Literal | None:
        if not values or self.choice is None:
            return None
        distinct = list(dict.fromkeys(values))
        return distinct[self.choice % len(distinct)]

    def _word(self, place: int) -> str:
        if self.style.is_uniform:
            return "a" * self.style.size
        self.words_given += 1
        return _WORDS[(self.words_given - 1 if self.style.has_new_words else place) % len(_WORDS)]


def kind_of(shape: Shape) -> type | None:
    """Return the type that the code treats a shape as, or None if the code doesn't reveal it."""
    has_word_keys = any(isinstance(key, str) for key in shape.parts)
    is_tested_for_own_keys = {str(key) for key in shape.parts} & {str(key) for key in shape.tested_members}
    if Use.AS_DICT in shape.uses or has_word_keys or is_tested_for_own_keys:
        return dict
    if Use.AS_LIST in shape.uses:
        return list
    is_compared_with_text = any(isinstance(value, str) for value in shape.compared)
    if Use.AS_TEXT in shape.uses or (is_compared_with_text and Use.ARITHMETIC not in shape.uses):
        return str
    if Use.LIKE_A_DICT in shape.uses and not shape.length and 0 not in shape.parts:
        return dict
    if Use.MEASURED in shape.uses or shape.length:
        return list
    return int if shape.uses & {Use.ARITHMETIC, Use.WHOLE_NUMBER} or shape.bounds or shape.compared else None
