"""Tests made from a reference solution. See docs/generated-tests.md.

Each example is read as a tree of values, and varied in ways that keep its invariants. The reference answers
every variation, and the few that together catch the most of its mutants become tests.
"""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from causeline.config.course import Assignment, Comparison, CourseTest
from causeline.config.course.generating import Generating
from causeline.config.course.on_disk import with_folders_opened
from causeline.config.course.schema import inherited
from causeline.core import Document
from causeline.instructor.testgen.answers import PoolInput
from causeline.instructor.testgen.choosing import Amount, choose
from causeline.instructor.testgen.pool import build_pool
from causeline.instructor.testgen.risks import LOW, Kind
from causeline.sandbox import Ending, Session
from causeline.source.queries import is_main_guard
from causeline.stages.run.attempt import passes
from causeline.stages.run.course_tests import run_test
from causeline.stages.run.rehearsal import rehearse
from causeline.stages.syntax import parse

_USUAL_TESTS, _MOST_TESTS = 5, 10
_HIGH_BAR = 4
_FEW_STEPS, _FEW_VALUES, _TESTS_IF_SIMPLE = 50, 5, 3
_MOST_OF_A_KIND = 2


@dataclass(frozen=True)
class Generated:
    """A test, with the numbers of the mutants that fail it, and words for how it is unlike the examples."""

    test: CourseTest
    caught: frozenset[int]
    departures: tuple[str, ...] = ()
    lines: frozenset[int] = frozenset()
    """The lines of the reference that it reaches."""


@dataclass(frozen=True)
class Generation:
    """An assignment's generated tests. `mutants` counts those that any input tried tells from the reference.

    `values` are the parts of an input. Without tests, `obstacle` may say why.
    """

    tests: tuple[Generated, ...] = ()
    mutants: int = 0
    caught_by_examples: frozenset[int] = frozenset()
    values: tuple[str, ...] = ()
    obstacle: str = ""


def generate(session: Session, assignment: Assignment) -> Generation:
    """Return tests like the assignment's own. The session's program is the reference, which must compile.

    The pairs of a `folder`, which is looked for in the session's root, are examples too.
    """
    stated = assignment.generate
    if stated.tests == 0:
        return Generation()
    if assignment.compare is Comparison.REGEX:
        return Generation(obstacle="A pattern for the output can't be made from one output.")
    if assignment.tests and all(test.file for test in assignment.tests):
        return Generation(
            obstacle="The tests in a file can't serve as examples. Write one in the course file."
        )
    examples = [
        test
        for test in with_folders_opened(assignment.tests, session.job.root or Path())
        or _guesses(session, assignment)
        if test.comparison is not Comparison.REGEX and not test.raises
        if (test.stdout, test.returns) != (None, None)
    ]
    found = build_pool(session, examples, stated, are_guessed=not assignment.tests)
    given = found.examples
    tests = tuple(
        Generated(each.test, each.caught, _departures(each), each.lines)
        for each in choose(
            given,
            found.candidates,
            _amount(assignment, examples, given),
            lambda each: _is_steady(session, each.test),
        )
    )
    by_examples = frozenset[int]().union(*(each.caught for each in given))
    mutants = len(by_examples.union(*(each.caught for each in found.candidates)))
    obstacle = "" if tests else _obstacle(assignment, found.has_example, bool(found.values))
    return Generation(tests, mutants, by_examples, tuple(found.values), obstacle)


def _guesses(session: Session, assignment: Assignment) -> list[CourseTest]:
    """Return guessed examples. A program that is to be imported is tested by its functions, if it has any."""
    calls = []
    if assignment.imported:
        tree = parse(Document(session.job.source)).program.tree
        source = "\n".join(ast.unparse(node) for node in tree.body if not is_main_guard(node))
        imported = replace(session, job=replace(session.job, source=source))
        calls = [each for each in guessed_examples(imported) if each.call]
    guesses = calls or guessed_examples(session)
    return [each.model_copy(update=inherited(dict(assignment), dict(each))) for each in guesses]


def _amount(assignment: Assignment, examples: list[CourseTest], given: Sequence[PoolInput]) -> Amount:
    """Return how many tests to make: few for typed input, whose examples say the least about its rules.

    The more a task reads and works out, the more rules it has that no example shows.
    """
    stated = assignment.generate
    if stated.tests is not None:
        return Amount(stated.tests, stated.tests, most_for_lines=stated.tests)
    is_typed = not any(test.call or test.code for test in examples)
    if is_typed and assignment.tests and stated == Generating(seed=stated.seed):
        is_intricate = all(each.result.seen.steps > _FEW_STEPS for each in given)
        is_simple = not is_intricate and all(len(each.stdin.split()) <= _FEW_VALUES for each in examples)
        least = max(min(len(examples), _USUAL_TESTS), _TESTS_IF_SIMPLE * is_simple)
        return Amount(least, _MOST_TESTS, 1 if examples[1:] else _HIGH_BAR, is_wary=is_intricate)
    return Amount(_USUAL_TESTS, _MOST_TESTS)


def _departures(candidate: PoolInput) -> tuple[str, ...]:
    """Return words for the broken invariants that the instructor should look at."""
    broken = (kind for kind in Kind if kind in candidate.broken)
    return tuple(kind.words for kind in broken if kind.risk(is_strict=candidate.is_strict) > LOW / 2)


def _obstacle(assignment: Assignment, has_example: bool, has_values: bool) -> str:
    if not has_example and not assignment.tests:
        return "No guessed input suits the reference. Write one test as an example."
    if not has_example:
        return "No test can serve as an example: each has a pattern, expects no answer, or takes too long."
    if not has_values:
        return "The tests hold no values to vary, or are too long to serve as examples."
    return "The reference gave no steady answer to any input like the examples."


def _is_steady(session: Session, test: CourseTest) -> bool:
    """Whether the reference passes the test in a job of its own, under two seeds."""
    return all(passes(test, run_test(session, test, seed=seed).outcome) for seed in (0, 1))


def guessed_examples(session: Session) -> list[CourseTest]:
    """Return tests made of the rehearsal's guesses. They only show the form: their results are empty."""
    kinds: dict[str, list[CourseTest]] = {}
    for test in _finished_guesses(session):
        same = kinds.setdefault((test.call or "").partition("(")[0], [])
        if test not in same and len(same) < _MOST_OF_A_KIND:
            same.append(test)
    # A program that does its own printing is judged by that, whatever functions it has.
    return kinds.get("") or [test for tests in kinds.values() for test in tests]


def _finished_guesses(session: Session) -> Iterator[CourseTest]:
    for run in rehearse(session, parse(Document(session.job.source)).program).runs:
        outcome = run.outcome
        if outcome.ending is not Ending.FINISHED:
            continue
        stdin = "".join(f"{text}\n" for _, text in outcome.seen.typed)
        if outcome.seen.typed[-1:] == ((0, ""),):  # It read the descriptor itself.
            stdin = run.job.stdin
        if run.job.call and outcome.returned != "None":
            yield CourseTest(stdin=stdin, call=run.job.call, returns="None")
        elif outcome.stdout.strip():
            yield CourseTest(stdin=stdin, call=run.job.call, stdout="")
