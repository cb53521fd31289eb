"""A search for inputs that reach the lines of the reference which the cautious variations have missed.

That the reference has code for a case is the best sign that the case may occur, so this search breaks
almost any invariant. It goes on from each input with a new path, and keeps the safest way to a line.
"""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from causeline.instructor.testgen.answers import PoolInput
from causeline.instructor.testgen.example import Input, Value, changed, columns_of, is_number
from causeline.instructor.testgen.invariants import Invariant
from causeline.instructor.testgen.loops import Answer, typed_lines
from causeline.instructor.testgen.risks import Kind
from causeline.instructor.testgen.unreached import lines_of, unreached
from causeline.instructor.testgen.varying import Varier
from causeline.sandbox import Outcome
from causeline.source.queries import is_main_guard
from causeline.source.scopes import Function

_INPUTS_A_ROUND = 150
_MOST_ROUNDS = 20
_ROUNDS_WITHOUT_NEWS = 8
_ROUNDS_TO_POLISH = 2
_STEPS_IN_ALL = 1_000_000
_LONGEST = 40
_MOST_LINES = 16
_ONE_OF_EACH_CLASS = "aeZ7 .!"
_NO_NUMBER = "abc"

Judge = Callable[[Input, frozenset[Kind], Outcome], PoolInput | None]
"""Returns the candidate for an input with its broken invariants, if its answer can be expected."""


def lines_to_reach(source: str, reached: frozenset[int]) -> frozenset[int]:
    """Return the unreached lines that another input may lead to. One that ends in a `raise` is refused."""
    return frozenset(
        line
        for owner, stretch in unreached(ast.parse(source), reached)
        if not isinstance(stretch[-1], ast.Raise) and not is_main_guard(owner)
        if not (
            isinstance(owner, Function) and reached.isdisjoint(range(owner.lineno + 1, stretch[0].lineno))
        )
        for statement in stretch
        for line in lines_of(statement)
    )


@dataclass(frozen=True)
class _Try:
    input: Input
    value: Value | None
    """None once its lines were changed as mere text."""
    broken: frozenset[Kind]


@dataclass(frozen=True)
class Reach:
    source: str
    varier: Varier
    invariants: Sequence[Invariant]
    answer: Answer
    judge: Judge

    def search(self, example: PoolInput, lines: frozenset[int]) -> list[PoolInput]:
        """Return the safest and shortest input that was found for each of the lines."""
        value = self.varier.example.value
        parents = [_Try(example.input, value, frozenset())]
        jumps, tried = set(example.result.seen.jumps), {example.input}
        best: dict[int, tuple[PoolInput, _Try]] = {}
        steps = quiet = 0
        for _ in range(_MOST_ROUNDS):
            sources = [*parents, *(each for _, each in best.values())]
            tries = {each.input: each for each in self._children(sources) if each.input not in tried}
            tried |= tries.keys()
            quiet += 1
            for each, result in zip(tries.values(), self.answer(list(tries)), strict=True):
                steps += result.seen.steps
                # One that crashes may still be on the way, as a menu's choice without its value is.
                if not result.seen.jumps <= jumps:
                    jumps |= result.seen.jumps
                    parents.append(each)
                found = self.judge(each.input, each.broken, result)
                for line in found.lines & lines if found else ():
                    quiet = quiet if line in best else 0
                    if found and (line not in best or _cost(found) < _cost(best[line][0])):
                        best[line] = found, each
            left = lines & lines_to_reach(self.source, frozenset(n for _, n in jumps))
            is_done = best and not left and lines.intersection(n for _, n in jumps) <= best.keys()
            if quiet >= (_ROUNDS_TO_POLISH if is_done else _ROUNDS_WITHOUT_NEWS) or steps > _STEPS_IN_ALL:
                break
        return [found for found, _ in best.values()]

    def _children(self, parents: Sequence[_Try]) -> Iterator[_Try]:
        random, example = self.varier.random, self.varier.example
        may_retype = example.is_typed and self.varier.constants.asks_again
        for _ in range(_INPUTS_A_ROUND):
            parent = random.choice(parents)
            if parent.value is None or (may_retype and parent.input.stdin and random.random() < 0.5):
                if parent.value is None or Kind.FIRM not in self._broken(parent.value):
                    yield _Try(self._retyped(parent.input), None, parent.broken | {Kind.OTHER_LINES})
                continue
            value = parent.value
            for _ in range(random.randint(1, 4)):
                value = self._leap(value)
            broken = self._broken(value)
            if Kind.FIRM not in broken and not (example.is_typed and Kind.OTHER_LETTERS in broken):
                yield _Try(example.write(value), value, broken)

    def _broken(self, value: Value) -> frozenset[Kind]:
        columns = columns_of(value)
        return frozenset(each.kind for each in self.invariants if not each.holds(columns))

    def _leap(self, value: Value) -> Value:
        """Return the value after one change, which is often far larger than a step of the varier's."""
        varier, random, columns = self.varier, self.varier.random, columns_of(value)
        choices, chance = varier.changeable(columns), random.random()
        if chance < 0.25 or not choices:
            return varier.step(value, columns)
        column = random.choice(choices)
        first = columns[column][0]
        if chance < 0.33 and len(column) == 1:  # back to the example, in case this part doesn't matter
            return changed(value, column, lambda _: varier.example.value[column[0]])
        if isinstance(first, list) or (isinstance(first, str) and chance < 0.5):
            length = min(abs(round(self._near_a_mark())), _LONGEST)
            return varier.grown(value, column, lambda old: length - old, columns)
        place = varier.somewhere_in(value, column)
        if isinstance(first, str):
            return changed(value, place, self._text)
        numbers = [n for values in columns.values() if is_number(values[0]) for n in values]
        return changed(value, place, lambda old: self._number(old, numbers)) if is_number(first) else value

    def _near_a_mark(self) -> float:
        constants, pick = self.varier.constants, self.varier.random.choice
        marks = pick((constants.limits, constants.limits, constants.numbers, constants.large_numbers))
        return pick(marks or (*constants.numbers, 0, 1)) + pick((-1, 0, 0, 1))

    def _number(self, old: float, others: Sequence[float]) -> float:
        random, mark, other = self.varier.random, self._near_a_mark(), self.varier.random.choice(others)
        small = random.randint(1, 6)
        near_marks = (mark, mark, mark + small, mark - small, mark * small, mark * random.choice((10, 100)))
        new = random.choice(
            (*near_marks, other, other, small, small, -old, 0, old * 10, old / 2, old + other)
        )
        return round(new) if isinstance(old, int) else round(float(new), 2)

    def _text(self, old: str) -> str:
        random, words = self.varier.random, self._words
        piece = random.choice((random.choice(words), random.choice(_ONE_OF_EACH_CLASS)))
        cut = random.choice((0, len(old), random.randint(0, len(old))))
        new = random.choice(
            (
                piece,
                random.choice(words),
                old[:cut] + piece + old[cut:],
                old[:cut] + piece + old[cut + len(piece) :],
                piece * len(old),
                random.choice((old.upper(), old.lower(), old.title(), old + old[::-1])),
            )
        )
        # A space at either end can't be seen when the test is shown.
        return new.strip() or old

    @property
    def _words(self) -> tuple[str, ...]:
        return (*self.varier.constants.words, *self.varier.constants.phrases, _NO_NUMBER)

    def _retyped(self, given: Input) -> Input:
        """Return the input with a few lines put in or taken out. No new line breaks a stated rule."""
        varier, random, lines = self.varier, self.varier.random, typed_lines(given)
        number = self._near_a_mark()
        new = [str(number)] * all(low <= number <= high for low, high in varier.ranges.values())
        new += [] if varier.letters or varier.lengths else [*random.choices(self._words, k=3), ""]
        added = [
            random.choice(random.choice((new or lines, lines))) for _ in range(random.choice((0, 1, 1, 2, 3)))
        ]
        start = random.randint(0, len(lines) - 1)
        lines[start : start + random.choice((0, 0, 1))] = added
        return replace(given, stdin="".join(f"{line}\n" for line in lines[:_MOST_LINES]))


def _cost(found: PoolInput) -> tuple[float, int, int]:
    signs = sum(not (each.isalnum() or each.isspace()) for each in found.input.text)
    return found.risk, signs, len(found.input.text)
