"""Many inputs like an example, found by random walks that keep its habits, or all but a few."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from causeline.generation.example import Input, Value, columns_of
from causeline.generation.habits import Habit
from causeline.generation.risks import HIGH, LOW, Kind
from causeline.generation.varying import Varier

_STEPS_A_WALK = 60
_STEPS_AN_INPUT = 12


@dataclass(frozen=True)
class Variation:
    input: Input
    broken: frozenset[Kind]


def variations(
    varier: Varier, habits: Sequence[Habit], wanted: int, *, is_strict: bool
) -> Iterator[Variation]:
    """Each walk may break a few kinds of habit, the less risky ones more often."""
    random, example = varier.random, varier.example
    risks = {habit.kind: habit.kind.risk(is_strict=is_strict) for habit in habits}
    found: set[Input] = set()
    for walk in range(wanted * _STEPS_AN_INPUT // _STEPS_A_WALK + 1):
        boldness = (0.0, 0.3, 0.0, 0.7)[walk % 4]
        allowed = {kind for kind, risk in risks.items() if random.random() < _chance(risk, boldness)}
        kept = [habit for habit in habits if habit.kind not in allowed]
        loose = [habit for habit in habits if habit.kind in allowed]
        for value in _walk(varier, kept):
            if (written := example.write(value)) not in found:
                found.add(written)
                columns = columns_of(value)
                yield Variation(written, frozenset(each.kind for each in loose if not each.holds(columns)))
                if len(found) >= wanted:
                    return


def _chance(risk: float, boldness: float) -> float:
    if risk > LOW:
        return boldness if risk <= HIGH else 0
    return 0.95 if risk < LOW / 4 else 0.5


def _walk(varier: Varier, habits: Sequence[Habit]) -> Iterator[Value]:
    value = varier.example.value
    columns = columns_of(value)
    # An example may lie outside the instructor's own ranges, and then has to walk into them.
    unmet = [habit for habit in habits if not habit.holds(columns)]
    habits = [habit for habit in habits if habit not in unmet]
    for _ in range(_STEPS_A_WALK):
        moved = varier.step(value, columns)
        if moved == value:
            continue
        after = columns_of(moved)
        if all(habit.holds(after) for habit in habits):
            value, columns = moved, after
            habits += [habit for habit in unmet if habit.holds(after)]
            unmet = [habit for habit in unmet if habit not in habits]
            if not unmet and varier.random.random() < 0.35:
                yield value
