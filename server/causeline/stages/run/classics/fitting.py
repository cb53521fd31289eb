"""Finds the convention that a function's answers fit best, and whether its misses are mistakes."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from causeline.source.queries import called
from causeline.stages.run.classics.answers import Case, numbers_in
from causeline.stages.run.classics.bank import Channel
from causeline.stages.run.classics.calling import Result
from causeline.stages.run.classics.recognising import Reading
from causeline.stages.run.classics.references import Loose

# These may only mean that the function takes another kind of argument.
_OF_KINDS = ("TypeError", "AttributeError", "KeyError", "ValueError")
_TO_ONE_DECIMAL, _TO_A_WHOLE_NUMBER = 0.0501, 0.999


@dataclass(frozen=True)
class Fit:
    """A function's results beside one convention. After endless calls, the last cases have no result."""

    reading: Reading
    cases: Sequence[Case]
    results: Sequence[Result]
    accepted_elsewhere: frozenset[str] = frozenset()
    """The calls whose answers some convention of the exercise accepts."""

    @cached_property
    def misses(self) -> list[tuple[Case, Result]]:
        pairs = zip(self.cases, self.results, strict=False)
        return [(case, result) for case, result in pairs if not case.accepts(result)]

    @property
    def share(self) -> float:
        """The share of the calls that fit."""
        return 1 - len(self.misses) / len(self.results)

    @property
    def is_alike(self) -> bool:
        """Whether most answers fit, and not merely because the function always gives the same one."""
        pairs = zip(self.cases, self.results, strict=False)
        return (
            self.share > 0.5 and len({repr(case.expected) for case, each in pairs if case.accepts(each)}) > 1
        )

    @property
    def changes_an_argument(self) -> bool:
        pairs = zip(self.cases, self.results, strict=False)
        return any(result.has_answered and case.arguments != result.arguments for case, result in pairs)

    @property
    def is_plausible(self) -> bool:
        """Whether the function hands over the convention's kind of answer, in the convention's way."""
        answered = [result for result in self.results if result.has_answered]
        returns = any(result.value is not None for result in answered)
        match self.cases[0].channel:
            case Channel.PRINTS:
                is_a_number = type(self.cases[0].expected) in (int, float)
                prints_one = all(len(numbers_in(result.printed)) == 1 for result in answered)
                # A position may be printed as people count it, or not at all.
                is_a_search = any(case.expected is Loose.NOT_FOUND for case in self.cases)
                is_answer = self.is_alike or (is_a_number and prints_one)
                return bool(answered) and not returns and is_answer and not is_a_search
            case Channel.LEAVES if returns:
                return False
            case Channel.LEAVES | Channel.RETURNS if not returns and any(each.printed for each in answered):
                # It may well print its answer in words of its own.
                return self.changes_an_argument
        strange = sum(case.is_of_another_kind(result) for case, result in self.misses)
        return 2 * strange < len(self.results)

    @property
    def rank(self) -> tuple[float, int, bool, bool]:
        crashes = sum(result.error.startswith(_OF_KINDS) for result in self.results)
        is_in_place = self.changes_an_argument and self.cases[0].channel is Channel.LEAVES
        return (
            self.share + is_in_place,
            -crashes,
            self.reading.is_sure,
            self.cases[0].channel is Channel.RETURNS,
        )

    def mistakes(self) -> Iterator[Case]:
        """Yield the cases that the function gets wrong by mistake rather than by design, smallest first.

        Those that fit no convention come before those that only mix two.
        """
        for case, result in sorted(self.misses, key=lambda miss: miss[0].call in self.accepted_elsewhere):
            is_for_its_kind = result.error.startswith(_OF_KINDS) and "NoneType" not in result.error
            if is_for_its_kind and not self.is_alike:
                return
            if not case.is_of_another_kind(result):
                yield case


def fits_of(function: ast.FunctionDef, reading: Reading, results: Sequence[Result]) -> Iterator[Fit]:
    """Yield the results beside each of the exercise's conventions."""
    exercise = reading.exercise
    rounds = any(called(node) in ("round", "int", "floor", "ceil", "trunc") for node in ast.walk(function))
    rounding = _TO_A_WHOLE_NUMBER if rounds else _TO_ONE_DECIMAL
    argument_lists = exercise.argument_lists(reading.form)
    for channel, answer in exercise.conventions:
        cases = [
            Case(function.name, arguments, channel, expected, exercise.tolerance, rounding)
            for arguments, expected in zip(argument_lists, exercise.values(answer), strict=True)
        ]
        yield Fit(reading, cases, results)
