"""The class's results, grouped and counted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from causeline.instructor.report.results import FileResult, TestOutcome, Verdict
from causeline.source.project.layout import natural_order

Key = TypeVar("Key")


def in_reading_order(results: Iterable[FileResult]) -> list[FileResult]:
    def order(each: FileResult) -> tuple[object, ...]:
        student, file = natural_order(each.student.casefold()), natural_order(each.file.casefold())
        return student, each.student, each.is_missing, file

    return sorted(results, key=order)


def grouped(results: Iterable[FileResult], key: Callable[[FileResult], Key]) -> dict[Key, list[FileResult]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return dict(groups)


def verdicts(results: Iterable[FileResult]) -> dict[Verdict, int]:
    counts = Counter(result.verdict for result in results)
    return {verdict: counts[verdict] for verdict in Verdict if counts[verdict]}


def error_kinds(results: Iterable[FileResult]) -> list[tuple[str, Verdict, int]]:
    """Count the files by the name of their error, commonest first. Each counts for the error met first."""
    counts = Counter((each.errors[0].error, each.verdict) for each in results if each.errors)
    return [(name, verdict, count) for (name, verdict), count in counts.most_common()]


def outcomes_by_test(results: Iterable[FileResult]) -> dict[str, list[TestOutcome]]:
    """Return each test's outcomes in the files that were started, in the tests' own order."""
    tests = defaultdict(list)
    started = (each for each in results if not each.is_unstarted)
    for result in sorted(started, key=lambda each: -len(each.outcomes)):
        for outcome in result.outcomes:
            tests[outcome.name].append(outcome)
    return dict(tests)


def with_missing(results: Sequence[FileResult], assignments: Sequence[str]) -> list[FileResult]:
    """Add a result for each student and assignment with no file. One that nobody did may not be due yet."""
    begun = {each.assignment for each in results if not each.is_missing}
    added = [
        FileResult(student=student, id=own[0].id, file="", assignment=name, is_missing=True)
        for student, own in grouped(results, lambda each: each.student).items()
        for name in assignments
        if name in begun and all(each.assignment != name for each in own)
    ]
    return [*results, *added]


def handed_in(results: Iterable[FileResult]) -> list[FileResult]:
    return [each for each in results if not each.is_missing]


def with_full_totals(results: Sequence[FileResult]) -> list[FileResult]:
    """Set a failing file's number of tests to the class's, since a test file that fails to load is one."""
    totals: dict[str | None, int] = defaultdict(int)
    for result in results:
        totals[result.assignment] = max(totals[result.assignment], result.tests[1] if result.tests else 0)
    return [
        replace(each, tests=(0, totals[each.assignment])) if each.tests and not each.tests[0] else each
        for each in results
    ]
