"""Compares what a call did with what a convention expects, and says how they differ."""

import re
from dataclasses import dataclass
from typing import Any

from causeline.config.course import CourseTest
from causeline.core import Fact, Note, Term
from causeline.sandbox import Ending, Outcome
from causeline.stages.run.classics.bank import Channel
from causeline.stages.run.classics.calling import Opaque, Result, calling_code, results_in
from causeline.stages.run.classics.references import Loose, Unordered

_NUMBER = r"-?\d+(?:\.\d+)?"
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_TOKEN = re.compile(rf"{_NUMBER}|[^\W\d_]+")


@dataclass(frozen=True)
class Case:
    """One call, and its answer under one convention."""

    function: str
    arguments: tuple[Any, ...]
    channel: Channel
    expected: Any
    tolerance: float
    """The share by which a float may be off."""
    rounding: float
    """The amount by which a float may be off."""

    @property
    def call(self) -> str:
        return f"{self.function}({', '.join(map(repr, self.arguments))})"

    @property
    def changed_position(self) -> int:
        """The position of the argument that a function which works in place changes."""
        return next((at for at, each in enumerate(self.arguments) if isinstance(each, list | dict)), 0)

    def answer_in(self, result: Result) -> Any:
        if self.channel is Channel.LEAVES:
            is_read = isinstance(result.arguments, tuple) and result.arguments
            return result.arguments[self.changed_position] if is_read else Opaque()
        return result.value if self.channel is Channel.RETURNS else result.printed.strip()

    def accepts(self, result: Result) -> bool:
        if not result.has_answered:
            return False
        if self.channel is Channel.PRINTS:
            return self._is_printed(result.printed)
        return self._is_same(self.answer_in(result), self.expected)

    def is_of_another_kind(self, result: Result) -> bool:
        """Whether the answer is not even the kind of value that is expected, as a message is for a number."""
        got, expected = self.answer_in(result), -1 if self.expected is Loose.NOT_FOUND else self.expected
        if not result.has_answered or self.channel is Channel.PRINTS:
            return False
        if got is None:
            return bool(result.printed.strip())
        if isinstance(expected, list | tuple) and isinstance(got, list | tuple):
            return bool(got and expected) and not {*map(_kind, got)} <= {*map(_kind, expected)}
        if self.expected is Loose.NOT_FOUND and got == "-1":
            return False  # The usual answer in quotes is a slip, and no message.
        return _kind(got) is not _kind(expected) and not self.accepts(result)

    def _is_same(self, got: Any, expected: Any) -> bool:
        match expected:
            case Loose.ANYTHING:
                return True
            case Loose.NOT_FOUND:
                return got is None or got is False or got == -1
            case bool():
                return bool(got == expected) or (got is None and not expected)
            case int() | float() if _kind(got) is not float or abs(got) > 1e300:
                return False
            case float():
                return bool(abs(got - expected) <= max(self.tolerance * abs(expected), self.rounding))
            case Unordered() if isinstance(got, list | tuple | set):
                return sorted(map(repr, got)) == sorted(map(repr, expected))
            case list() | tuple() if isinstance(got, list | tuple):
                return len(got) == len(expected) and all(map(self._is_same, got, expected))
        return bool(got == expected) or (isinstance(expected, str) and expected == repr(got))

    def _is_printed(self, printed: str) -> bool:
        """Whether the output ends with the answer, apart from words around numbers."""
        printed = _THOUSANDS.sub("", printed) if type(self.expected) in (int, float) else printed
        if self.expected is Loose.NOT_FOUND:
            return True  # Any words may say so.
        tokens = _TOKEN.findall(printed)
        wanted, numbers = _TOKEN.findall(str(self.expected)), numbers_in(printed)
        if isinstance(self.expected, str) or any(map(str.isalpha, wanted)):
            return tokens[-len(wanted) :] == wanted
        if isinstance(self.expected, list | tuple):
            return numbers[-len(wanted) :] == numbers_in(str(self.expected))
        return any(self._is_same(number, self.expected) for number in numbers[-1:] + numbers[:1])


def numbers_in(text: str) -> list[float]:
    return [float(number) for number in re.findall(_NUMBER, text)]


def _kind(value: object) -> type:
    if isinstance(value, list | tuple | set):
        return list
    return float if type(value) is int else type(value)


class ClassicCheck(CourseTest):
    """Calls of a classic exercise. They are run as a test, but never called one."""

    exercise: str
    parameter: str
    """The student's name for the argument that may be changed in place."""
    lines: frozenset[int]
    """The lines of the function and of its helpers."""
    cases: tuple[Any, ...]
    others: tuple["ClassicCheck", ...] = ()
    """Checks of the exercise's other inputs, which a trial edit must pass too."""

    def limited_to(self, cases: list[Case]) -> "ClassicCheck":
        code = calling_code(cases[0].function, [case.arguments for case in cases], survives=False)
        return self.model_copy(update={"cases": tuple(cases), "code": code})

    @property
    def facts(self) -> dict[str, Fact]:
        return {"function": self.cases[0].function, "call": self.cases[0].call}

    def accepts(self, outcome: Outcome) -> bool:
        results = results_in(outcome.stdout)
        is_complete = outcome.ending is Ending.FINISHED and len(results) == len(self.cases)
        return is_complete and all(map(Case.accepts, self.cases, results))

    def notes(self, outcome: Outcome) -> list[Note]:
        """Return sentences on what the first call should give, and what it gave."""
        case = self.cases[0]
        expected = case.expected
        key = {Channel.LEAVES: "should-leave", Channel.PRINTS: "should-print"}.get(case.channel, "should-be")
        if expected is Loose.NOT_FOUND:
            key = "should-not-find"
        elif isinstance(expected, float) and (expected := round(expected, 2)) != case.expected:
            key = "should-be-about" if case.channel is Channel.RETURNS else key
        facts: dict[str, Fact] = {"exercise": Term(f"classic.exercise.{self.exercise}")}
        facts |= {"expected": repr(expected), "parameter": self.parameter}
        should = Note(f"classic.{key}", self.facts | facts)
        if outcome.ending is not Ending.FINISHED:
            return [Note("run.guessed-call", {"call": case.call}), should]
        got = case.answer_in(results_in(outcome.stdout)[0])
        if case.channel is Channel.PRINTS:
            shown = {"got": " ⏎ ".join(got.split("\n"))}
            return [should, Note("classic.printed", shown) if got else Note("classic.printed-nothing")]
        key = "left" if case.channel is Channel.LEAVES else "returned-nothing" if got is None else "returned"
        return [should, Note(f"classic.{key}", {"got": repr(got)})]
