"""Many inputs like an example, found by random walks that keep its habits, or all but a few."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from causeline.instructor.testgen.example import Input, Value, columns_of
from causeline.instructor.testgen.invariants import Invariant
from causeline.instructor.testgen.risks import HIGH, LOW, Kind
from causeline.instructor.testgen.varying import Varier

_STEPS_A_WALK = 60
_STEPS_AN_INPUT = 12


@dataclass(frozen=True)
class Variation:
    input: Input
    broken: frozenset[Kind]


def variations(
    varier: Varier, invariants: Sequence[Invariant], wanted: int, *, is_strict: bool
) -> Iterator[Variation]:
    """Each walk may break a few kinds of habit, the less risky ones more often."""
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
                yield Variation(written, frozenset(each.kind for each in loose if not each.holds(columns)))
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
