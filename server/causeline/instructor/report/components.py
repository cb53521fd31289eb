"""The parts of the page: charts, and the entries for a student, a file or a mistake.

Each chart is a table with its numbers written out, so none depends on sight or colour.
"""

from collections.abc import Iterator, Mapping, Sequence

from causeline import Certainty, Words
from causeline.core import counted
from causeline.instructor.report.figures import error_kinds, handed_in, outcomes_by_test, verdicts
from causeline.instructor.report.markup import Content, Html, tag
from causeline.instructor.report.results import FileResult, Place, Problem, TestOutcome, Verdict
from causeline.instructor.report.symptoms import shortened

Titles = Mapping[int, Sequence[Words]]
"""The titles of each file's groups, by the `id` of its result."""

_MOST_PROBLEMS = 5
_MOST_TESTS = 30
_TESTS_IN_SIGHT = 12


def swatch(verdict: Verdict) -> Html:
    return tag(f"span.swatch.{verdict.name.lower()}", aria_hidden="true")


def tally(verdict: Verdict, *content: Content) -> Html:
    """Return the verdict's colour swatch, followed by `content` or else by the verdict's name."""
    return tag("span.tally", swatch(verdict), content or verdict.value)


def none_found(results: Sequence[FileResult], things: str) -> Html:
    is_exam = any(each.is_exam for each in results)
    return tag("p.faint", f"No {'syntax errors' if is_exam else things} were found.")


def _stacked_bar(counts: Mapping[Verdict, int], total: int | None = None) -> Html:
    total = total or sum(counts.values())
    segments, start = [], 0
    for verdict, count in counts.items():
        place = {"x": f"{100 * start / total:.2f}%", "width": f"{100 * count / total:.2f}%"}
        segments.append(
            tag(
                f"rect.{verdict.name.lower()}",
                tag("title", f"{verdict.value}: {count}"),
                height="100%",
                **place,
            )
        )
        start += count
    return tag("svg.bar", segments, aria_hidden="true")


def verdict_table(rows: Sequence[tuple[Content, Sequence[FileResult]]]) -> Html:
    columns = list(verdicts(result for _, results in rows for result in results))
    heads = (tag("th.number", swatch(verdict), verdict.value, scope="col") for verdict in columns)
    head = tag("tr", tag("th", "Assignment", scope="col"), tag("th.wide", "Share", scope="col"), heads)
    body = []
    for title, results in rows:
        counts = verdicts(results)
        cells = (
            tag("td.number" if each in counts else "td.number.faint", counts.get(each, 0)) for each in columns
        )
        body.append(tag("tr", tag("th", title, scope="row"), tag("td.wide", _stacked_bar(counts)), cells))
    table = tag("table.verdicts", tag("thead", head), tag("tbody", body))
    return tag("div.card.scrolls", table, tabindex=0, role="region", aria_label="Results by assignment")


def kind_chart(results: Sequence[FileResult], title: str) -> Html:
    """Return a bar chart of the files by kind of error. A full bar is all of the files."""
    rows = [
        tag(
            "tr",
            tag("th", name, scope="row"),
            tag("td.wide", _stacked_bar({verdict: count}, len(results))),
            tag("td.number", count),
        )
        for name, verdict, count in error_kinds(results)
    ]
    if not rows:
        return none_found(results, "errors")
    return tag("table.kinds", tag("caption.unseen", f"Files by kind of error: {title}"), tag("tbody", rows))


def tests_chart(results: Sequence[FileResult], title: str) -> Html | None:
    """Return how many files pass each test, of those that got as far as it."""
    rows = [_test_row(name, outcomes) for name, outcomes in outcomes_by_test(results).items()]
    if not rows:
        return None
    table = tag(
        "table.kinds.by-test",
        tag("caption", "Files that pass each test"),
        tag("tbody", rows),
        aria_label=f"Tests of {title}",
    )
    return (
        tag("details", tag("summary", counted(len(rows), "test")), table) if rows[_TESTS_IN_SIGHT:] else table
    )


def _test_row(name: str, outcomes: Sequence[TestOutcome]) -> Html:
    passed = sum(each.has_passed for each in outcomes)
    given = next(([" ", *prose(shortened(each.given))] for each in outcomes if each.given.pieces), None)
    return tag(
        "tr",
        tag("th", tag("bdi", name), given and tag("span.faint", given), scope="row"),
        tag("td.wide", _stacked_bar({Verdict.PASSES: passed}, len(outcomes))),
        tag("td.number", f"{passed} of {len(outcomes)}"),
    )


def prose(words: Words) -> list[Content]:
    return [tag("code", piece.text) if piece.is_code else piece.text for piece in words.pieces]


def student_entry(
    student: str, results: Sequence[FileResult], anchor: str, language: str, titles: Titles
) -> Html:
    tallies = [
        tally(verdict, verdict.value, f" × {count}" if len(results) > 1 else None)
        for verdict, count in verdicts(results).items()
    ]
    summary = tag("summary", tag("bdi.who", student), " ", tag("span.tallies", tallies))
    entries = (_file(each, language, titles.get(id(each), ())) for each in handed_in(results))
    missing = ", ".join(each.assignment for each in results if each.is_missing and each.assignment)
    lacking = tag("p.file.kind", f"Not handed in: {missing}.") if missing else None
    return tag("details.student", summary, entries, lacking, id=anchor)


def problem_entry(problem: Problem, language: str) -> Html:
    words = (
        tag("p.headline", prose(problem.headline)),
        tag("p.story", ([*prose(line), " "] for line in problem.story)) if problem.story else None,
    )
    mend = tag("p.story", prose(problem.mend), lang="en") if problem.mend.pieces else None
    code = tag("div.code", _lines(problem), translate="no")
    return tag("div.problem", tag("div", words, mend, lang=language), code)


def _file(result: FileResult, language: str, titles: Sequence[Words]) -> Html:
    facts = [
        result.assignment,
        f"{result.tests[0]} of {counted(result.tests[1], 'test')} passed" if result.tests else None,
        "late" if result.is_late else None,
    ]
    title = tag(
        "p.title",
        tag("bdi", result.file or "No file"),
        " ",
        tag("span.faint", " · ".join(filter(None, facts))),
        " ",
        tally(result.verdict),
    )
    shown = () if result.is_unstarted else result.problems
    problems = [
        (tag("p.kind", _kind(each), " · ", each.rule), problem_entry(each, language))
        for each in shown[:_MOST_PROBLEMS]
    ]
    more = len(shown) - _MOST_PROBLEMS
    return tag(
        "div.file",
        title,
        (tag("p.kind", "Group: ", prose(words)) for words in titles),
        (tag("p.story", prose(remark)) for remark in result.remarks),
        problems,
        tag("p.faint", f"And {more} more.") if more > 0 else None,
        _tests(result, language) if result.failed_tests else None,
    )


def _tests(result: FileResult, language: str) -> Html:
    passed = ", ".join(each.name for each in result.outcomes if each.has_passed)
    entries = (
        tag(
            "li",
            tag("bdi", str(test)),
            tag("span.faint", ([" ", *prose(words)] for words in test.details), lang=language)
            if test.details
            else None,
        )
        for test in result.failed_tests[:_MOST_TESTS]
    )
    more = len(result.failed_tests) - _MOST_TESTS
    return tag(
        "details.tests",
        tag("summary", f"{counted(len(result.failed_tests), 'test')} not passed"),
        tag("ul", entries, tag("li.faint", f"And {more} more.") if more > 0 else None),
        tag("p.faint", "Passed: ", tag("bdi", passed), ".") if passed else None,
    )


def _kind(problem: Problem) -> str:
    is_proven = problem.certainty is Certainty.PROVEN
    return problem.error if is_proven else f"{problem.certainty.capitalize()} {problem.error}"


def _lines(problem: Problem) -> Iterator[Html]:
    previous: Place | None = None
    for line in problem.lines:
        place = line.place
        if place.file and (not previous or previous.file != place.file):
            yield tag("div.gap", tag("bdi", place.file))
        elif place.cell and (not previous or previous.cell != place.cell):
            yield tag("div.gap", f"cell {place.cell}")
        elif previous and place.line > previous.line + 1:
            yield tag("div.gap", "⋮")
        previous = place
        style, role = _role(problem, place)
        yield tag(
            f"div{style}", tag("i", place.line), tag("code", line.text.expandtabs(4)), role and tag("b", role)
        )


def _role(problem: Problem, place: Place) -> tuple[str, str | None]:
    if place == (problem.cause_inside or problem.cause):
        return ".cause", "cause?" if problem.is_cause_a_guess else "cause"
    return (".effect", "shows here") if place == (problem.effect_inside or problem.effect) else ("", None)
