"""The answer that a check expects and the one that it got, and how they differ."""

import re
from difflib import SequenceMatcher

from causeline.config.course import CourseTest
from causeline.config.course.comparison import Comparison, output_lines
from causeline.sandbox import Ending, Outcome
from causeline.stages.run.differences import first_difference

LONGEST = 200
_CONTEXT = 80


def answers_of(test: CourseTest | None, outcome: Outcome) -> tuple[list[str], list[str]]:
    """Return the expected and the given lines, where a returned value counts as a line."""
    if outcome.failed_check:
        failed = outcome.failed_check
        expected, got = ((text or "").strip("'\"") for text in (failed.expected, failed.got))
        # Only the stretch around the difference can be matched with the program's own texts.
        start = max(first_difference(list(expected), list(got)) - _CONTEXT, 0)
        return [expected[start:]], [got[start:]]
    if test and test.returns is not None and not (outcome.returned_matches and test.stdout is not None):
        return [test.returns.strip().strip("'\"")], [(outcome.returned or "").strip("'\"")]
    if not test or not test.stdout or test.comparison is Comparison.REGEX:
        return [], []
    return output_lines(test.stdout), output_lines(outcome.stdout)


def answer_of(test: CourseTest | None, outcome: Outcome) -> str | None:
    """Return the start of a run's answer, or None if it gave none because it crashed or was stopped."""
    if outcome.ending is not Ending.FINISHED and not outcome.failed_check:
        return None
    return "\n".join(answers_of(test, outcome)[1])[:LONGEST]


def number_in(text: str) -> float | None:
    """Return the number that an answer consists of, if it does."""
    return float(text) if re.fullmatch(r"-?\d{1,100}(\.\d+)?", text) else None


def distance(expected: str, given: str) -> float:
    """Return how unlike two answers are, from 0 to 1."""
    if (first := number_in(expected)) is not None and (second := number_in(given)) is not None:
        return abs(first - second) / (abs(first) + abs(second) + 1)
    return 1 - SequenceMatcher(None, expected.split(), given.split(), autojunk=False).ratio()
