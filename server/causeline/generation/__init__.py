"""Tests made from a reference solution. See docs/generated-tests.md.

Each example is read as a tree of values, and varied in ways that keep its habits. The reference answers every
variation, and the few that together catch the most of its mutants become tests.
"""

import re
from dataclasses import dataclass

from causeline.course import Assignment, Comparison, CourseTest
from causeline.course.generating import Generating
from causeline.generation.choosing import Amount, choose
from causeline.generation.risks import LOW, Kind
from causeline.generation.seeding import guessed_examples
from causeline.generation.survey import Candidate, survey
from causeline.run.course_tests import passes, run_test
from causeline.run.session import Session

_USUAL_TESTS, _MOST_TESTS = 5, 10
_HIGH_BAR = 4
_LONG_DECIMAL = re.compile(r"[0-9]\.[0-9]{7}")
_DECIMAL = re.compile(r"[0-9]\.[0-9]")
_SHARED_KEYS = {"compare", "tolerance", "time_limit"}


@dataclass(frozen=True)
class Generated:
    """`caught` numbers the mutants that fail it. `departures` say how it is unlike the examples."""

    test: CourseTest
    caught: frozenset[int]
    departures: tuple[str, ...] = ()


@dataclass(frozen=True)
class Generation:
    """`mutants` counts those that any input tried tells from the reference.

    `values` are the parts of an input. Without tests, `obstacle` may say why.
    """

    tests: tuple[Generated, ...] = ()
    mutants: int = 0
    caught_by_examples: frozenset[int] = frozenset()
    values: tuple[str, ...] = ()
    obstacle: str = ""


def generate(session: Session, assignment: Assignment) -> Generation:
    """The session's program is the reference, which must compile. The assignment's tests are the examples."""
    stated = assignment.generate
    if stated.tests == 0:
        return Generation()
    if assignment.compare is Comparison.REGEX:
        return Generation(obstacle="A pattern for the output can't be made from one output.")
    examples = [
        test
        for test in assignment.tests or guessed_examples(session)
        if test.comparison is not Comparison.REGEX and (test.stdout, test.returns) != (None, None)
    ]
    found = survey(session, examples, stated, are_guessed=not assignment.tests)
    shared = assignment.model_dump(include=_SHARED_KEYS, exclude_none=True)
    given = found.examples
    tests = tuple(
        Generated(_test(each, shared), each.caught, _departures(each))
        for each in choose(
            given,
            found.candidates,
            _amount(assignment, examples),
            lambda c: _is_steady(session, _test(c, shared)),
        )
    )
    by_examples = frozenset[int]().union(*(each.caught for each in given))
    mutants = len(by_examples.union(*(each.caught for each in found.candidates)))
    obstacle = "" if tests else _obstacle(assignment, found.has_example, bool(found.values))
    return Generation(tests, mutants, by_examples, tuple(found.values), obstacle)


def _amount(assignment: Assignment, examples: list[CourseTest]) -> Amount:
    """Each test may break a rule that we don't know of, and of typed input one example tells the least."""
    stated = assignment.generate
    if stated.tests is not None:
        return Amount(stated.tests, stated.tests)
    is_typed = not any(test.call or test.code for test in examples)
    if is_typed and assignment.tests and stated == Generating(seed=stated.seed):
        return Amount(min(len(examples), _USUAL_TESTS), _MOST_TESTS, 1 if examples[1:] else _HIGH_BAR)
    return Amount(_USUAL_TESTS, _MOST_TESTS)


def _departures(candidate: Candidate) -> tuple[str, ...]:
    """Those that the instructor should look at."""
    broken = (kind for kind in Kind if kind in candidate.broken)
    return tuple(kind.words for kind in broken if kind.risk(is_strict=candidate.is_strict) > LOW / 2)


def _obstacle(assignment: Assignment, has_example: bool, has_values: bool) -> str:
    if not has_example and not assignment.tests:
        return "No guessed input suits the reference. Write one test as an example."
    if not has_example:
        return "No test can serve as an example: each has a pattern, expects nothing, or takes too long."
    if not has_values:
        return "The tests hold no values to vary, or are too long to serve as examples."
    return "The reference gave no steady answer to any input like the examples."


def _test(candidate: Candidate, shared: dict[str, object]) -> CourseTest:
    form, result = candidate.form, candidate.result
    stdout = None if form.stdout is None else result.stdout
    returns = None if form.returns is None else result.returned
    fields = shared | form.model_dump(include=_SHARED_KEYS, exclude_none=True)
    # Another correct way to work it out rounds differently.
    if _LONG_DECIMAL.search(stdout or "") or (_DECIMAL.search(returns or "") and not stdout):
        fields = {"compare": Comparison.NUMBERS} | fields
    return CourseTest.model_validate(
        {**fields, **vars(candidate.input), "stdout": stdout, "returns": returns}
    )


def _is_steady(session: Session, test: CourseTest) -> bool:
    """On its own, as a student's program will be run, and with other random numbers."""
    return all(passes(test, run_test(session, test, seed=seed).outcome) for seed in (0, 1))
