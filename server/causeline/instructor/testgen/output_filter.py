"""Signs in the reference's answer that an input breaks the exercise's rules, although it gave no crash."""

import ast
import re
from collections.abc import Sequence

from causeline.config.course import CourseTest
from causeline.instructor.testgen.constants import Constants
from causeline.instructor.testgen.example import Input
from causeline.sandbox import Ending, Outcome

_NEGATIVE = re.compile(r"(?<![\w.])-[0-9]+")
_NO_ANSWER = re.compile(r"\b(?:inf|nan|None)\b|[0-9]j\b| at 0x")


def is_odd(given: Input, result: Outcome, usual: Sequence[Outcome], constants: Constants) -> bool:
    """Whether the result shows such a sign, which the `usual` results, those of the examples, don't."""
    answer, answers = _answer(result), " ".join(map(_answer, usual))
    explained = {*constants.numbers, *map(int, _NEGATIVE.findall(answers))}
    is_sign_given = _NEGATIVE.search(f"{answers} {given.stdin} {given.call} {given.code}")
    return (
        result.seen.unread > max(each.seen.unread for each in usual)
        or (not answer.strip() and all(_answer(each).strip() for each in usual))
        or not set(_NO_ANSWER.findall(answer)) <= {*_NO_ANSWER.findall(answers), *constants.answers}
        or not (is_sign_given or explained.issuperset(map(int, _NEGATIVE.findall(answer))))
    )


def _answer(result: Outcome) -> str:
    return f"{result.stdout} {result.returned}" if result.returned not in (None, "None") else result.stdout


def can_be_expected(form: CourseTest, result: Outcome, usual: Outcome) -> bool:
    """Whether a test like the example `form`, whose own result is `usual`, can expect this result."""
    if form.returns is None or result.ending is not Ending.FINISHED:
        return result.ending is Ending.FINISHED
    try:
        ast.literal_eval(result.returned or "")
    except (SyntaxError, ValueError, TypeError, RecursionError):
        return False
    return result.returned != "None" or usual.returned == "None"
