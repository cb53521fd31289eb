"""Reading typed input: its lines, their values, and the numbers that count what follows."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from causeline.instructor.testgen.example import EACH, Example, Input, Place, Size, Value, outline
from causeline.instructor.testgen.literals import Literals, NotLiteralError
from causeline.instructor.testgen.loops import Loop, typed_lines

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]{0,14})\.[0-9]{1,9}")
_BITS = re.compile("[01]{5,}")
_LONGEST_HEADING = 6
_SHORTEST_UNCOUNTED = 5
_MOST_DOUBTED = 3


def stdin_readings(
    given: Input, others: Sequence[Input], loop: Loop | None, *, reads_numbers: bool
) -> Iterator[Example]:
    """Yield a reading with every apparent count, then without each in turn, as it may be a coincidence."""
    reader = partial(_Reader, given, reads_numbers, _lines_of_any_width(given, others), loop)
    first = reader().example()
    yield first
    doubted = [size.counts for size in first.sizes if size.counts]
    for counts in doubted[:_MOST_DOUBTED] if len(doubted) > 1 else ():
        yield reader(ignored=counts).example()
    if doubted:
        yield reader(ignored=None).example()


def _lines(given: Input) -> list[str]:
    return [line.rstrip() for line in given.stdin.rstrip().split("\n")]


def _lines_of_any_width(given: Input, others: Sequence[Input]) -> dict[int, str]:
    """Return the lines that hold more values in one example than another, each in its widest version."""
    texts = [lines for lines in map(_lines, others) if len(lines) == len(_lines(given))]
    found = {}
    for index, versions in enumerate(zip(*texts, strict=True)):
        widths = {len(re.split("[ ,，]+", line)): line for line in versions}
        if len(widths) > 1:
            found[index] = widths[max(widths)]
    return found


@dataclass
class _Reader:
    given: Input
    reads_numbers: bool
    open_lines: Mapping[int, str]
    loop: Loop | None
    ignored: Sequence[Place] | None = ()
    """Numbers that are no counts. None for all."""
    blocks: list[Value] = field(default_factory=list)
    numbers: dict[Place, int] = field(default_factory=dict)
    counted: dict[int, list[Place]] = field(default_factory=dict)
    separators: dict[Place, str] = field(default_factory=dict)
    literals: Literals = field(default_factory=Literals)
    looped: Place | None = None
    sentinel: tuple[str, ...] = ()

    @cached_property
    def padded_widths(self) -> set[int]:
        """The lengths of the words with a leading zero: beside `01`, `11` is no number either."""
        return {len(word) for word in self.given.stdin.split() if re.fullmatch("0[0-9]+", word)}

    def example(self) -> Example:
        lines, done = _lines(self.given), 0
        if (loop := self.loop) and (records := self._records(loop)):
            self._read_lines(lines[: loop.start], 0)
            done = self._read_loop(loop, records)
        self._read_lines(lines, done)
        sizes = tuple(
            Size(tuple(counted), tuple(p for p, n in self.numbers.items() if n == count and p < counted[-1]))
            for count, counted in self.counted.items()
        )
        made_up, keys = frozenset(self.literals.made_up), frozenset(self.literals.keys)
        return Example(tuple(self.blocks), self._write, sizes, True, made_up, keys, self.looped)

    def _read_lines(self, lines: list[str], done: int) -> None:
        while done < len(lines):
            done += self._read_block(lines[done:], self.open_lines.get(done))

    def _records(self, loop: Loop) -> list[Value]:
        """Return the loop's records, or none if they differ in form or may hold counts of their own."""
        rows = [self._split(line)[1] for line in typed_lines(self.given)[loop.start : loop.stop]]
        if loop.period > 1:
            if any(len(row) > 1 for row in rows):
                return []
            rows = [[row[0] for row in rows[n : n + loop.period]] for n in range(0, len(rows), loop.period)]
        records = list(map(tuple, rows))
        return records if self._is_list(records) else []

    def _read_loop(self, loop: Loop, records: list[Value]) -> int:
        """Take the records as one block, and return the number of the next line to read."""
        lines, self.looped = typed_lines(self.given), (len(self.blocks),)
        self.blocks.append(records)
        self.separators[*self.looped, EACH] = "\n" if loop.period > 1 else self._split(lines[loop.start])[0]
        self.sentinel = (lines[loop.stop],) if loop.has_sentinel else ()
        return loop.stop + len(self.sentinel)

    def _read_block(self, lines: list[str], widest: str | None) -> int:
        """Read one line, or one table of lines, and return how many lines that took."""
        place = (len(self.blocks),)
        if (literal := self._literal(lines[0], place)) is not None:
            self.blocks.append(literal)
            return 1
        separator, row = self._split(lines[0])
        alike = next((n for n, line in enumerate(lines) if not self._is_like(line, row)), len(lines))
        height = self._height(alike, row, len(lines))
        if height:
            rows = [self._split(line)[1] for line in lines[:height]]
            is_grid = len(row) > 2 and self._is_list(row) and self._note(len(row), (*place, EACH))
            self._note(height, place, allows_one_less=True)
            self.blocks.append(self._rows(rows, (*place, EACH), is_list=is_grid))
            self.separators |= {place: "\n", (*place, EACH): separator}
            return height
        is_text = all(isinstance(word, str) and len(word) > 1 for word in row)
        if is_text and len(row) == 2 and len(row[0]) == len(row[1]) and self._note(len(row[0]), (*place, 0)):
            self._note(len(row[1]), (*place, 1))
            self.blocks.append(tuple(row))
            self.separators[place] = separator
            return 1
        is_counted = len(row) > 1 and self._is_list(row) and self._note(len(row), place, allows_one_less=True)
        is_open = widest is not None or len(row) >= _SHORTEST_UNCOUNTED
        is_list = is_counted or (is_open and self._is_list(row))
        self.blocks.append(row if is_list else self._rows([row], place, is_list=False)[0])
        self.separators[place] = self._split(widest)[0] if widest and len(row) == 1 else separator
        if not is_list and len(row) <= _LONGEST_HEADING and self.ignored is not None:
            found = {(*place, index): n for index, n in enumerate(self.blocks[-1]) if type(n) is int}
            self.numbers |= {where: n for where, n in found.items() if where not in self.ignored}
        return 1

    def _height(self, alike: int, row: list[Value], left: int) -> int:
        """Return how many of the `alike` lines are the rows that some earlier number counts."""
        counts, width = set(self.numbers.values()), len(row)
        if width in counts and width > 2 and alike <= 2 and not (alike == 2 and 2 in counts):
            return 0  # lines of that many values
        if width == 2 and alike == 1 and 2 in counts:
            return 0
        if isinstance(row[0], str) and alike not in counts:
            return 0
        if alike in counts or (alike + 1 in counts and alike > 1 and width <= 3):
            return alike if alike > 1 or (width > 1 and left == 1) else 0
        fitting = [n for n in self.numbers.values() if 1 < n < alike]
        return next((n for n in fitting if {alike - n, alike - n - 1} & (counts | {0})), 0)

    def _rows(self, rows: list[list[Value]], column: Place, *, is_list: bool) -> list[Value]:
        if len(rows[0]) == 1:
            texts = [str(row[0]) for row in rows]
            is_text = isinstance(rows[0][0], str) or (type(rows[0][0]) is int and len(texts[0]) > 3)
            is_even = len(set(map(len, texts))) == 1 and len(texts[0]) > 1
            if is_text and is_even and self._note(len(texts[0]), (*column, 0)):
                return [(text,) for text in texts]
        return [row if is_list else tuple(row) for row in rows]

    def _note(self, length: int, column: Place, *, allows_one_less: bool = False) -> bool:
        """Whether some earlier number equals this length. If so, the column is recorded as counted."""
        for count in (length, length + 1)[: 1 + allows_one_less]:
            if count in self.numbers.values():
                self.counted.setdefault(count, []).append(column)
                return True
        return False

    def _is_like(self, line: str, row: list[Value]) -> bool:
        return outline(tuple(self._split(line)[1])) == outline(tuple(row))

    def _is_list(self, row: list[Value]) -> bool:
        return len(set(map(outline, row))) == 1

    def _split(self, line: str) -> tuple[str, list[Value]]:
        separator = next((mark for mark in (", ", ",", "，") if mark in line), " ")
        words = line.split(separator)
        if not all(words) or (separator != " " and any(" " in word for word in words)):
            return " ", [line] if not all(line.split(" ")) else list(map(self._value, line.split(" ")))
        return separator, list(map(self._value, words))

    def _value(self, word: str) -> Value:
        is_digits = (len(word) > 2 and not self.reads_numbers) or (_BITS.fullmatch(word) and "1" in word[1:])
        if _WHOLE.fullmatch(word) and not is_digits and len(word) not in self.padded_widths:
            return int(word)
        return float(word) if self.reads_numbers and _DECIMAL.fullmatch(word) else word

    def _literal(self, line: str, place: Place) -> Value:
        try:
            is_literal = line[:1] in "[{(" and any(map(str.isalnum, line))
            return self.literals.read(ast.parse(line, mode="eval").body, place) if is_literal else None
        except (SyntaxError, ValueError, NotLiteralError):
            return None

    def _write(self, value: Value) -> Input:
        lines = []
        for index, part in enumerate(value):
            if (index,) == self.looped:
                lines += [*(self._text(record, (index, EACH)) for record in part), *self.sentinel]
            elif part or self.separators.get((index,)) != "\n":
                lines.append(self._text(part, (index,)))
        return replace(self.given, stdin="".join(f"{line}\n" for line in lines))

    def _text(self, value: Value, column: Place) -> str:
        if column in self.separators:
            parts = (self._text(part, (*column, EACH)) for part in value)
            return self.separators[column].join(parts)
        if len(column) > 1:
            return str(value)
        text = self.literals.write(value, column)
        # What was JSON, or had no spaces, stays so.
        text = text if "'" in self.given.stdin else text.replace("'", '"')
        return text if ", " in self.given.stdin else text.replace(", ", ",").replace(": ", ":")
