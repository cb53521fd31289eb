"""Makes many inputs like an example, by random walks of small changes that keep most of its invariants."""

import string
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from random import Random

from causeline.instructor.testgen.constants import Constants
from causeline.instructor.testgen.example import (
    EACH,
    Columns,
    Example,
    Input,
    Name,
    Place,
    Size,
    Value,
    changed,
    columns_of,
    is_number,
    nodes,
)
from causeline.instructor.testgen.invariants import Invariant
from causeline.instructor.testgen.risks import HIGH, LOW, Kind

_ALPHABETS = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
_USUAL_LONGEST = 8
_STEPS_A_WALK = 60
_STEPS_AN_INPUT = 12


@dataclass(frozen=True)
class Varier:
    """Makes small random changes. `seen` is from the examples; `ranges`, `letters`, `lengths` are stated."""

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
        """Return the value after one random change, which may break an invariant, or change nothing."""
        if not (choices := self.changeable(columns)):
            return value
        column = self.random.choice(choices)
        if isinstance(columns[column][0], list | str) and self.random.random() < 0.4:
            return self.grown(value, column, partial(self._growth, column), columns)
        return changed(value, self.somewhere_in(value, column), lambda old: self._other(old, column, columns))

    def changeable(self, columns: Columns) -> list[Place]:
        """Return the columns that can change by themselves: no count of another, and no record as a whole."""
        counts = self.example.counts
        return [c for c, values in columns.items() if c not in counts and not isinstance(values[0], tuple)]

    def somewhere_in(self, value: Value, column: Place) -> Place:
        """Return one place in a column, or now and then the whole column."""
        return column if EACH not in column or self.random.random() < 0.2 else self._place_in(value, column)

    def grown(self, value: Value, column: Place, growth: Callable[[int], int], columns: Columns) -> Value:
        """Return the value with a list or text resized, and its counts too. `growth` is given its length."""
        if size := next((size for size in self.example.sizes if column in size.counted), None):
            return self.resized(value, size, growth(len(columns[column][0])), columns)
        place = self._place_in(value, column)
        return changed(value, place, lambda old: self._resized(old, growth(len(old)), column, columns))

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


def variations(
    varier: Varier, invariants: Sequence[Invariant], wanted: int, *, is_strict: bool
) -> Iterator[tuple[Input, frozenset[Kind]]]:
    """Yield new inputs, each with the kinds of invariant that it breaks: the less risky, the more often."""
    random, example = varier.random, varier.example
    risks = {invariant.kind: invariant.kind.risk(is_strict=is_strict) for invariant in invariants}
    found: set[Input] = set()
    for walk in range(wanted * _STEPS_AN_INPUT // _STEPS_A_WALK + 1):
        boldness = (0.0, 0.3, 0.0, 0.7)[walk % 4]
        allowed = {kind for kind, risk in risks.items() if random.random() < _chance(risk, boldness)}
        kept = [invariant for invariant in invariants if invariant.kind not in allowed]
        loose = [invariant for invariant in invariants if invariant.kind in allowed]
        for value in _walk(varier, kept):
            if (written := example.write(value)) not in found:
                found.add(written)
                columns = columns_of(value)
                yield written, frozenset(each.kind for each in loose if not each.holds(columns))
                if len(found) >= wanted:
                    return


def _chance(risk: float, boldness: float) -> float:
    if risk > LOW:
        return boldness if risk <= HIGH else 0
    return 0.95 if risk < LOW / 4 else 0.5


def _walk(varier: Varier, invariants: Sequence[Invariant]) -> Iterator[Value]:
    value = varier.example.value
    columns = columns_of(value)
    # An example may lie outside the instructor's own ranges, and then has to walk into them.
    unmet = [invariant for invariant in invariants if not invariant.holds(columns)]
    invariants = [invariant for invariant in invariants if invariant not in unmet]
    for _ in range(_STEPS_A_WALK):
        moved = varier.step(value, columns)
        if moved == value:
            continue
        after = columns_of(moved)
        if all(invariant.holds(after) for invariant in invariants):
            value, columns = moved, after
            invariants += [invariant for invariant in unmet if invariant.holds(after)]
            unmet = [invariant for invariant in unmet if invariant not in invariants]
            if not unmet and varier.random.random() < 0.35:
                yield value
