"""An input with the reference's answer, and whether that answer can be expected of a student."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from causeline.config.course import Comparison, CourseTest
from causeline.config.course.schema import INHERITED_KEYS
from causeline.instructor.testgen.constants import Constants
from causeline.instructor.testgen.example import Input
from causeline.instructor.testgen.risks import Kind
from causeline.sandbox import Ending, Outcome
from causeline.source.literals import literal_in

_LONG_DECIMAL = re.compile(r"[0-9]\.[0-9]{7}")
_DECIMAL = re.compile(r"[0-9]\.[0-9]")
_NEGATIVE = re.compile(r"(?<![\w.])-[0-9]+")
# A number such as 10**9 is mostly a start for a minimum that nothing has replaced.
_NO_ANSWER = re.compile(r"\b(?:inf|nan|None)\b|(?<![\d.])(?:9{8}|10{8})|-0\.0+\b|[0-9]j\b| at 0x")
_WORD = re.compile(r"[^\W\d]+")


@dataclass(frozen=True)
class PoolInput:
    """An input with the reference's result. It came from the example `form`, less the invariants `broken`.

    `cases` are what the reference tells apart: the lines that run, and the words that it answers with.
    `caught` are the numbers of the mutants that fail it, and `boundaries` those such as `<` for `<=`.
    `is_strict` is how its risk was judged.
    """

    input: Input
    form: CourseTest
    result: Outcome
    cases: frozenset[object]
    broken: frozenset[Kind] = frozenset()
    risk: float = 0
    is_strict: bool = False
    caught: frozenset[int] = frozenset()
    boundaries: frozenset[int] = frozenset()
    is_passed_example: bool = False

    @property
    def lines(self) -> frozenset[int]:
        return lines_run(self.result)

    @property
    def words(self) -> frozenset[str]:
        """The words of its answer."""
        return frozenset(
            word for word in _WORD.findall(_answer(self.result)) if word[1:] or not word.isascii()
        )

    @property
    def test(self) -> CourseTest:
        """The test that expects the reference's answer. An example that the reference passes is its own."""
        if self.is_passed_example:
            return self.form
        stdout = None if self.form.stdout is None else self.result.stdout
        returns = None if self.form.returns is None else self.result.returned or "None"
        fields = self.form.model_dump(include=set(INHERITED_KEYS), exclude_none=True)
        # Another correct way to work it out rounds differently.
        if _LONG_DECIMAL.search(stdout or "") or (_DECIMAL.search(returns or "") and not stdout):
            # An import from Moodle gives a tolerance of 0 to an example of one number.
            fields = {"compare": Comparison.NUMBERS} | {
                k: v for k, v in fields.items() if (k, v) != ("tolerance", 0)
            }
        # Not validated: the reference may answer an example with a value that is no literal.
        return CourseTest.model_construct(**(fields | vars(self.input)), stdout=stdout, returns=returns)


def lines_run(result: Outcome) -> frozenset[int]:
    return frozenset(line for _, line in result.seen.jumps)


def cases_in(result: Outcome, constants: Constants) -> frozenset[object]:
    named = {"True", "False", *_WORD.findall(" ".join((*constants.words, *constants.answers)))}
    words = named.intersection(_WORD.findall(f"{result.stdout} {result.returned}"))
    return frozenset({*words, *lines_run(result)})


def can_be_expected(
    form: CourseTest, result: Outcome, usual: Sequence[Outcome], constants: Constants
) -> bool:
    """Whether a test like the example `form` can expect this result. The examples' own are `usual`."""
    if result.ending is not Ending.FINISHED or result.seen.unread > max(each.seen.unread for each in usual):
        return False
    is_none_meant = not constants.none_lines.isdisjoint(lines_run(result))
    if form.returns is not None:
        if literal_in(result.returned or "") is ...:
            return False
        if result.returned == "None" and all(each.returned != "None" for each in usual):
            return is_none_meant
    answer, answers = _answer(result), list(map(_answer, usual))
    if not answer.strip() and all(each.strip() for each in answers):
        return False
    meant = {*_NO_ANSWER.findall(" ".join(answers)), *constants.answers, *(["None"] * is_none_meant)}
    return meant.issuperset(_NO_ANSWER.findall(answer))


def is_oddly_negative(given: Input, result: Outcome, usual: Sequence[Outcome], constants: Constants) -> bool:
    """Whether the answer has a negative number that nothing accounts for, as when an input breaks a rule."""
    shown = f"{' '.join(map(_answer, usual))} {given.stdin} {given.call} {given.code} {given.arguments}"
    found = map(int, _NEGATIVE.findall(_answer(result)))
    return not _NEGATIVE.search(shown) and not set(constants.numbers).issuperset(found)


def _answer(result: Outcome) -> str:
    return f"{result.stdout} {result.returned}" if result.returned not in (None, "None") else result.stdout
