"""The parts of the page that show one student, one file or one mistake."""

from collections.abc import Iterator, Sequence

from causeline import Certainty, Words
from causeline.core.words import counted
from causeline.instructor.report.charts import swatch
from causeline.instructor.report.figures import verdicts
from causeline.instructor.report.markup import Content, Html, tag
from causeline.instructor.report.results import FileResult, Place, Problem

_MOST_PROBLEMS = 5


def prose(words: Words) -> list[Content]:
    return [tag("code", piece.text) if piece.is_code else piece.text for piece in words.pieces]


def student_entry(student: str, results: Sequence[FileResult], anchor: str, language: str) -> Html:
    tallies = [
        tag("span.tally", swatch(verdict), verdict.value, f" × {count}" if len(results) > 1 else None)
        for verdict, count in verdicts(results).items()
    ]
    summary = tag("summary", tag("bdi.who", student), " ", tag("span.tallies", tallies))
    return tag("details.student", summary, (_file(each, language) for each in results), id=anchor)


def problem_entry(problem: Problem, language: str) -> Html:
    words = (
        tag("p.headline", prose(problem.headline)),
        tag("p.story", ([*prose(line), " "] for line in problem.story)) if problem.story else None,
    )
    return tag("div.problem", tag("div", words, lang=language), _excerpt(problem))


def _file(result: FileResult, language: str) -> Html:
    facts = [
        result.assignment,
        f"{result.tests[0]} of {counted(result.tests[1], 'test')} passed" if result.tests else None,
        "late" if result.is_late else None,
    ]
    title = tag(
        "p.title",
        tag("bdi", result.file or "No files"),
        " ",
        tag("span.faint", " · ".join(filter(None, facts))),
        " ",
        tag("span.tally", swatch(result.verdict), result.verdict.value),
    )
    problems = [
        (tag("p.kind", _kind(each), " · ", each.rule), problem_entry(each, language))
        for each in result.problems[:_MOST_PROBLEMS]
    ]
    more = len(result.problems) - _MOST_PROBLEMS
    return tag(
        "div.file",
        title,
        (tag("p.story", prose(remark)) for remark in result.remarks),
        problems,
        tag("p.faint", f"And {more} more.") if more > 0 else None,
    )


def _kind(problem: Problem) -> str:
    is_proven = problem.certainty is Certainty.PROVEN
    return problem.label if is_proven else f"{problem.certainty.capitalize()} {problem.label}"


def _excerpt(problem: Problem) -> Html:
    return tag("div.code", _lines(problem), translate="no")


def _lines(problem: Problem) -> Iterator[Html]:
    previous: Place | None = None
    for line in problem.lines:
        place = line.place
        if place.cell and (not previous or previous.cell != place.cell):
            yield tag("div.gap", f"cell {place.cell}")
        elif previous and place.line > previous.line + 1:
            yield tag("div.gap", "⋮")
        previous = place
        style, role = _role(problem, place)
        yield tag(
            f"div{style}", tag("i", place.line), tag("code", line.text.expandtabs(4)), role and tag("b", role)
        )


def _role(problem: Problem, place: Place) -> tuple[str, str | None]:
    if place == problem.cause:
        return ".cause", "cause?" if problem.is_cause_a_guess else "cause"
    return (".effect", "shows here") if place == problem.effect else ("", None)
