"""Signs in the reference's answer that an input breaks the exercise's rules, although it gave no crash."""

import ast
import re
from collections.abc import Sequence

from causeline.instructor.testgen.constants import Constants
from causeline.instructor.testgen.example import Input
from causeline.sandbox import Outcome

_NEGATIVE = re.compile(r"(?<![\w.])-[0-9]+")
_NO_ANSWER = re.compile(r"\b(?:inf|nan|None)\b|[0-9]j\b| at 0x")


def is_odd(given: Input, result: Outcome, usual: Sequence[Outcome], constants: Constants) -> bool:
    """`usual` are the results of the examples."""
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


def is_literal(text: str) -> bool:
    try:
        ast.literal_eval(text)
    except (SyntaxError, ValueError, TypeError, RecursionError):
        return False
    return True
