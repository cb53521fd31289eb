"""Choosing among the ways to read an example, by asking the reference."""

from collections.abc import Iterator, Sequence
from itertools import chain
from random import Random

from causeline.instructor.testgen.batch import results
from causeline.instructor.testgen.call_form import call_readings
from causeline.instructor.testgen.constants import Constants
from causeline.instructor.testgen.example import Example, Input, columns_of
from causeline.instructor.testgen.stdin_form import stdin_readings
from causeline.instructor.testgen.varying import Varier
from causeline.sandbox import Ending, Outcome
from causeline.sandbox.session import Session


def read_example(
    session: Session, given: Input, others: Sequence[Input], usual: Outcome, constants: Constants, steps: int
) -> Example | None:
    """The first under which the reference also takes the example with one more of all that is counted."""
    functions = list(chain(*constants.functions))
    readings = list(call_readings(given, functions)) if given.call or given.code else []
    readings = readings or list(stdin_readings(given, others, reads_numbers=constants.reads_numbers))
    if len(readings) < 2:
        return next(iter(readings), None)
    probes = [(example, each) for example in readings for each in _grown(example, constants)]
    replies = results(session, [each for _, each in probes], steps, session.job.limits.seconds)
    for example in readings:
        taken = [
            result.ending is Ending.FINISHED and result.seen.unread <= usual.seen.unread
            for (other, _), result in zip(probes, replies, strict=True)
            if other is example
        ]
        if all(any(taken[start : start + 3]) for start in range(0, len(taken), 3)):
            return example
    return readings[0]


def _grown(example: Example, constants: Constants) -> Iterator[Input]:
    """Three tries for each count, as a new value may be out of range."""
    columns = columns_of(example.value)
    varier = Varier(example, columns, constants, Random(0), is_copying=True)
    yield from [example.write(example.value)] * 3
    for size in example.sizes:
        for growth in (1, 1, -1) if size.counts else ():
            yield example.write(varier.resized(example.value, size, growth, columns))
