"""Small random changes to an input."""

import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from causeline.instructor.testgen.constants import Constants
from causeline.instructor.testgen.example import (
    EACH,
    Columns,
    Example,
    Name,
    Place,
    Size,
    Value,
    changed,
    is_number,
    nodes,
)

_ALPHABETS = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
_USUAL_LONGEST = 8


@dataclass(frozen=True)
class Varier:
    """`seen` are the examples' values. `ranges`, `letters` and `lengths` are the instructor's."""

    example: Example
    seen: Columns
    constants: Constants
    random: Random
    ranges: Mapping[Place, tuple[float, float]] = field(default_factory=dict)
    letters: str = ""
    lengths: tuple[int, int] | None = None
    is_copying: bool = False
    """Whether a list grows only by copies of its own items."""

    def step(self, value: Value, columns: Columns) -> Value:
        """It may well break a habit, or change nothing."""
        counts = self.example.counts
        choices = [c for c, values in columns.items() if c not in counts and not isinstance(values[0], tuple)]
        if not choices:
            return value
        column = self.random.choice(choices)
        if isinstance(columns[column][0], list | str) and self.random.random() < 0.4:
            size = next((size for size in self.example.sizes if column in size.counted), None)
            if size:
                return self.resized(value, size, self._growth(column, len(columns[column][0])), columns)
            place = self._place_in(value, column)
            return changed(
                value, place, lambda old: self._resized(old, self._growth(column, len(old)), column, columns)
            )
        is_wholesale = EACH not in column or self.random.random() < 0.2
        place = column if is_wholesale else self._place_in(value, column)
        return changed(value, place, lambda old: self._other(old, column, columns))

    def resized(self, value: Value, size: Size, growth: int, columns: Columns) -> Value:
        # Outer lists first, so that a new row is resized with the others.
        for column in sorted(size.counted, key=len):
            value = changed(value, column, lambda old, at=column: self._resized(old, growth, at, columns))  # type: ignore[misc]
        for place in size.counts:
            value = changed(value, place, lambda count: count + growth)
        return value

    def _place_in(self, value: Value, column: Place) -> Place:
        return self.random.choice([place for place, where, _ in nodes(value) if where == column])

    def _growth(self, column: Place, length: int) -> int:
        low, high = self.lengths or (0, max(_USUAL_LONGEST, *map(len, self.seen[column])))
        wanted = self.random.choice(
            (length + 1, length + 1, length - 1, length - 1, length + 2, low, 1, 2, 3, high)
        )
        return min(max(wanted, low), high) - length

    def _resized(self, old: Value, growth: int, column: Place, columns: Columns) -> Value:
        items = list(old)
        for _ in range(min(-growth, len(items))):
            is_largest = self.random.random() < 0.3 and not isinstance(old, str) and is_number(items[0])
            del items[items.index(max(items)) if is_largest else self.random.randrange(len(items))]
        is_counting_on = self.random.random() < 0.25 and not self.is_copying
        for _ in range(growth):
            if isinstance(old, str):
                new = self._letter(column, columns)
            elif is_counting_on and items and type(items[0]) is int:
                new = max(items) + 1
            else:
                new = self._new(
                    self.random.choice(items or self.seen[*column, EACH]), (*column, EACH), columns
                )
            items.insert(len(items) if is_counting_on else self.random.randint(0, len(items)), new)
        return "".join(items) if isinstance(old, str) else items

    def _new(self, like: Value, column: Place, columns: Columns) -> Value:
        if isinstance(like, tuple):
            return tuple(self._new(part, (*column, index), columns) for index, part in enumerate(like))
        if isinstance(like, list):
            return [self._new(item, (*column, EACH), columns) for item in like]
        return (
            self._other(like, column, columns) if self.random.random() < 0.8 and not self.is_copying else like
        )

    def _other(self, old: Value, column: Place, columns: Columns) -> Value:
        if isinstance(old, bool):
            return not old
        if is_number(old):
            return self._number(old, column, columns)
        if isinstance(old, str):
            return self._text(old, column, columns)
        if isinstance(old, Name):
            group = next(group for group in self.constants.functions if old.text in group)
            return Name(self.random.choice(group))
        return self._rearranged(old) if isinstance(old, list) else old

    def _rearranged(self, items: Sequence[Value]) -> list[Value]:
        new, chance = list(items), self.random.random()
        if len(new) < 2:
            return new
        first, second = self.random.sample(range(len(new)), 2)
        if chance < 0.3:
            self.random.shuffle(new)
        elif chance < 0.45:
            new[first], new[second] = new[second], new[first]
        elif chance < 0.6:
            new[first] = new[second]
        elif chance < 0.7:
            new.reverse()
        elif chance < 0.8:
            new = [new[first]] * len(new)
        elif chance < 0.88:
            new[len(new) // 2 :] = new[: (len(new) + 1) // 2][::-1]
        elif is_number(new[0]) or isinstance(new[0], str):
            new.sort(reverse=chance < 0.94)
        return new

    def _number(self, old: float, column: Place, columns: Columns) -> float:
        pick, seen, chance = self.random.choice, self.seen[column], self.random.random()
        top = max(9, *map(abs, seen))
        low, high = self.ranges.get(column) or (-top if min(seen) < 0 or chance > 0.98 else 0, top)
        others = [n for values in columns.values() if is_number(values[0]) for n in values[:8]] or seen
        new: float
        if chance < 0.15:
            new = old + pick((-2, -1, 1, 2))
        elif chance < 0.3:
            new = pick(others) + pick((-1, 0, 0, 1))
        elif chance < 0.4:
            first, second = pick(others), pick(others)
            new = pick(
                (first + second, abs(first - second), first * pick((2, 3, min(second, 9))), first // 2)
            )
        elif chance < 0.6 and self.constants.numbers:
            mark = pick(
                self.constants.limits if chance < 0.52 and self.constants.limits else self.constants.numbers
            )
            new = mark + pick((-1, 0, 0, 1)) if chance < 0.57 else mark * pick((2, 3, 4, 5))
        elif chance < 0.75:
            new = pick((low, high)) if column in self.ranges else self.random.randint(0, 5)
        else:
            new = self.random.uniform(low, high if column in self.ranges or chance < 0.93 else 3 * high)
        if all(type(n) is int for n in (*seen, *self.ranges.get(column, ()))):
            return round(new)
        places = max(len(f"{n:.6f}".rstrip("0").partition(".")[2]) for n in seen)
        return round(float(new), max(places, 1))

    def _text(self, old: str, column: Place, columns: Columns) -> str:
        chance = self.random.random()
        words = [word for word in (*self.constants.words, *self.constants.answers) if _looks_like(word, old)]
        if chance < 0.25 and words:
            return self.random.choice(words)
        if chance < 0.35:
            texts = [text for values in columns.values() if isinstance(values[0], str) for text in values]
            text = self.random.choice(texts or [old])
            text = self.random.choice(text) if len(old) == 1 and text else text
            return text if _looks_like(text, old) else old
        if chance < 0.45 and self.constants.words and len(old) > 1:
            word, start = self.random.choice(self.constants.words), self.random.randrange(len(old))
            is_fitting = set(word) <= set(self._alphabet(column))
            return (old[:start] + word + old[start + len(word) :])[: len(old)] if is_fitting else old
        if chance < 0.65 and len(old) > 1:
            return "".join(self._rearranged(old))
        if chance < 0.75:
            return "".join(self._letter(column, columns) for _ in old)
        start = self.random.randrange(len(old) or 1)
        return old and old[:start] + self._letter(column, columns) + old[start + 1 :]

    def _letter(self, column: Place, columns: Columns) -> str:
        chance = self.random.random()
        if self.letters:
            return self.random.choice(self.letters)
        named = [word for word in self.constants.words if len(word) == 1]
        if chance < 0.25 and named:
            return self.random.choice(named)
        if chance > 0.85:
            return self.random.choice(self._alphabet(column))
        source = columns if chance > 0.7 else {column: self.seen[column]}
        texts = (text for values in source.values() if isinstance(values[0], str) for text in values)
        return self.random.choice("".join(texts) or self._alphabet(column))

    def _alphabet(self, column: Place) -> str:
        letters = "".join(self.seen[column])
        return letters + "".join(each for each in _ALPHABETS if set(each) & set(letters)) or _ALPHABETS[0]


def _looks_like(word: str, other: str) -> bool:
    def look(text: str) -> tuple[bool, ...]:
        return text.isupper(), text.islower(), text.isdigit(), text.isalnum(), len(text) == 1

    return look(word) == look(other)
