"""The class's results, grouped and counted."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from causeline import Certainty, Label, Words
from causeline.instructor.report.results import FileResult, Problem, Verdict

Key = TypeVar("Key")

# One mistake has two rules where it can be both read off the code and seen in a run.
_SAME_MISTAKE = {
    "runaway-recursion": "endless-recursion",
    "index-past-end": "no-such-position",
    "endless-loop": "endless-run",
}


@dataclass(frozen=True)
class CommonMistake:
    """A kind of mistake, with the `results` of the files that have it."""

    rule: str
    label: Label
    results: tuple[FileResult, ...]
    example: tuple[FileResult, Problem]

    @property
    def students(self) -> list[str]:
        return list(dict.fromkeys(result.student for result in self.results))


def in_reading_order(results: Iterable[FileResult]) -> list[FileResult]:
    return sorted(
        results, key=lambda result: (_natural(result.student), result.student, _natural(result.file))
    )


def grouped(results: Iterable[FileResult], key: Callable[[FileResult], Key]) -> dict[Key, list[FileResult]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return dict(groups)


def verdicts(results: Iterable[FileResult]) -> dict[Verdict, int]:
    counts = Counter(result.verdict for result in results)
    return {verdict: counts[verdict] for verdict in Verdict if counts[verdict]}


def error_kinds(results: Iterable[FileResult]) -> list[tuple[Label, int]]:
    """Count the files by label, commonest first. Each counts once, for the error met first."""
    return Counter(each.label for each in results if each.label and each.label.is_error).most_common()


def failed_tests(results: Iterable[FileResult]) -> list[tuple[str, int]]:
    """Count the files that fail each test, commonest first."""
    return Counter(test.name for each in results for test in each.failed_tests if test.was_run).most_common()


def with_full_totals(results: Sequence[FileResult]) -> list[FileResult]:
    """Give a file that passes no test the class's total: a test file that can't load it counts as one."""
    totals: dict[str | None, int] = defaultdict(int)
    for result in results:
        totals[result.assignment] = max(totals[result.assignment], result.tests[1] if result.tests else 0)
    return [
        replace(each, tests=(0, totals[each.assignment])) if each.tests and not each.tests[0] else each
        for each in results
    ]


def common_mistakes(results: Sequence[FileResult]) -> list[CommonMistake]:
    """Rank the mistakes by students, so that one student's many files don't make one look common."""
    cases: dict[tuple[str, Label], list[tuple[FileResult, Problem]]] = defaultdict(list)
    for result in results:
        firsts = {(_SAME_MISTAKE.get(each.rule, each.rule), each.label): each for each in result.errors[::-1]}
        for key, problem in firsts.items():
            cases[key].append((result, problem))
    mistakes = [
        CommonMistake(rule, label, tuple(result for result, _ in found), min(found, key=_example_rank))
        for (rule, label), found in cases.items()
    ]
    return sorted(mistakes, key=lambda each: (-len(each.students), -len(each.results), each.rule))


def shared_failure(results: Iterable[FileResult]) -> tuple[tuple[Words, ...], int]:
    """Return the message that most students got, down to its values, and how many did.

    Sentences without code are left out, as they only say where in each program it happens.
    """
    students: dict[tuple[Words, ...], set[str]] = defaultdict(set)
    for result in results:
        for problem in result.errors:
            values = (words for words in problem.story if any(piece.is_code for piece in words.pieces))
            students[problem.headline, *values].add(result.student)
    counts = ((message, len(names)) for message, names in students.items())
    return max(counts, key=lambda each: each[1], default=((), 0))


def _example_rank(case: tuple[FileResult, Problem]) -> tuple[bool, bool, int, int]:
    """Return a sort key that puts first an example that is sure, alone in its file, and fits a slide."""
    result, problem = case
    length = sum(len(line.text) for line in problem.lines) + sum(len(str(words)) for words in problem.story)
    return (
        problem.is_cause_a_guess,
        problem.certainty is not Certainty.PROVEN,
        len(result.problems),
        abs(length - 250),
    )


def _natural(text: str) -> list[str]:
    """Return a sort key by which Student 2 comes before Student 10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", text.casefold())]
