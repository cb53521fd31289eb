"""report.html: one file that needs nothing else, and can be read with scripts turned off."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

from causeline.core import counted
from causeline.instructor.report.components import (
    hardest_tests,
    kind_chart,
    none_found,
    problem_entry,
    prose,
    student_entry,
    swatch,
    tally,
    verdict_table,
)
from causeline.instructor.report.figures import (
    CommonMistake,
    common_mistakes,
    grouped,
    shared_failure,
    verdicts,
)
from causeline.instructor.report.markup import Content, Html, tag
from causeline.instructor.report.results import FileResult, verdict_of

_MOST_MISTAKES = 12
_MISTAKES_AN_ASSIGNMENT = 3
_MOST_PLACES = 3
_NO_COINCIDENCE = 3


@dataclass(frozen=True, kw_only=True)
class Circumstances:
    """How the report was made. `warnings` change what its figures mean, so they come first."""

    source: str | None
    date: str
    method: str
    warnings: tuple[str, ...] = ()
    assignments: tuple[str, ...] = ()
    language: str = "en"


def page(results: Sequence[FileResult], about: Circumstances) -> bytes:
    style, script = (Html((files(__package__) / name).read_text("utf-8")) for name in ("page.css", "page.js"))
    # Even markup that somehow got in could neither run nor fetch anything.
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; base-uri 'none'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", "Class report", about.source and f": {about.source}"),
        tag("style", style),
    )
    body = tag("body", _body(results, about), tag("script", script))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n".encode()


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _body(results: Sequence[FileResult], about: Circumstances) -> Iterator[Html]:
    students = grouped(results, lambda result: result.student)
    anchors = {student: f"student-{number}" for number, student in enumerate(students, 1)}
    unchecked = [result for result in results if result.remarks]
    sections: dict[str, tuple[str, Content]] = {
        "assignments": (
            "Assignments" if about.assignments else "Kinds of error",
            _assignments(results, about),
        ),
        "mistakes": ("Commonest mistakes", _mistakes(results, anchors, about.language)),
        "students": ("Students", _students(students, anchors, about.language)),
    }
    if unchecked:
        sections["unchecked"] = ("Not fully checked", _unchecked(unchecked, anchors))
    links = (tag("a", title, href=f"#{anchor}") for anchor, (title, _) in sections.items())
    yield tag(
        "header",
        tag("h1", "Class report"),
        tag("p.faint", about.source and [tag("bdi", about.source), " · "], about.date),
        tag("nav", links, aria_label="Sections"),
    )
    yield tag(
        "main",
        (tag("p.warning", warning, role="note") for warning in about.warnings),
        _totals(results, len(students)),
        (tag("section", tag("h2", title), content, id=key) for key, (title, content) in sections.items()),
    )
    yield tag(
        "footer.faint",
        tag("p", about.method),
        tag("p", "Made by Causeline. It is for teaching, not for grading."),
    )


def _totals(results: Sequence[FileResult], students: int) -> Html:
    tiles = [tag("div.card", tag("dt", "Students"), tag("dd", f"{students:,}"))]
    for verdict, count in verdicts(results).items():
        share = tag("small", f" {'file' if count == 1 else 'files'}, {_share(count, len(results))}")
        tiles.append(
            tag("div.card", tag("dt", swatch(verdict), verdict.value), tag("dd", f"{count:,}", share))
        )
    return tag("dl.totals", tiles)


def _share(part: int, whole: int) -> str:
    share = f"{part / whole:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(share, share) if 0 < part < whole else share


def _assignments(results: Sequence[FileResult], about: Circumstances) -> Iterator[Html]:
    # What is no program at all, such as a .rar, belongs to no assignment's figures.
    groups = grouped(
        (each for each in results if each.label or each.assignment), lambda each: each.assignment
    )
    rest = "No assignment" if about.assignments else "All programs"
    named = [(name or rest, groups[name]) for name in (*about.assignments, None) if name in groups]
    if about.assignments and named:
        links = (tag("a", name, href=f"#assignment-{number}") for number, (name, _) in enumerate(named, 1))
        yield verdict_table([(link, group) for link, (_, group) in zip(links, named, strict=True)])
        if silent := [name for name in about.assignments if name not in groups]:
            yield tag("p.faint", f"No files for: {', '.join(silent)}.")
        yield tag("h3", "Kinds of error")
    yield tag(
        "p.faint", "Each file counts once, for the error that is met first. A full bar is all of the files."
    )
    level = "h4" if about.assignments else "h3"
    yield tag(
        "div.cards",
        (_assignment(*each, level, number, about.language) for number, each in enumerate(named, 1)),
    )


def _assignment(name: str, results: Sequence[FileResult], level: str, number: int, language: str) -> Html:
    students = len({result.student for result in results})
    mistakes = common_mistakes(results)[:_MISTAKES_AN_ASSIGNMENT]
    commonest = ", ".join(f"{_title(each).lower()} ({len(each.results)})" for each in mistakes)
    message, sharing = shared_failure(results)
    words = tag("span", ([*prose(sentence), " "] for sentence in message), lang=language)
    return tag(
        "div.card",
        tag(level, name),
        tag("p.faint", f"{counted(len(results), 'file')} from {counted(students, 'student')}"),
        kind_chart(results, name),
        tag("p.story", f"Most often: {commonest}.") if mistakes else None,
        hardest_tests(results),
        tag("p.shared", tag("strong", f"{sharing} students alike: "), words)
        if sharing >= _NO_COINCIDENCE
        else None,
        id=f"assignment-{number}",
    )


def _title(mistake: CommonMistake) -> str:
    return mistake.rule.replace("-", " ").capitalize()


def _mistakes(results: Sequence[FileResult], anchors: Mapping[str, str], language: str) -> Iterator[Html]:
    mistakes = common_mistakes(results)
    if not mistakes:
        yield none_found(results, "mistakes")
        return
    yield tag(
        "p.faint",
        "By how many students made each, with one of their programs as an example. A file can have several.",
    )
    yield tag("ol.mistakes", (_mistake(each, anchors, language) for each in mistakes[:_MOST_MISTAKES]))
    if rarer := mistakes[_MOST_MISTAKES:]:
        entries = tag("ol.mistakes", (_mistake(each, anchors, language) for each in rarer))
        yield tag("details.rarer", tag("summary", counted(len(rarer), "rarer mistake")), entries)


def _mistake(mistake: CommonMistake, anchors: Mapping[str, str], language: str) -> Html:
    result, problem = mistake.example
    places = Counter(each.assignment for each in mistake.results if each.assignment)
    where = ", ".join(f"{name} ({count})" for name, count in places.most_common(_MOST_PLACES))
    where += f", and {len(places) - _MOST_PLACES} more" if len(places) > _MOST_PLACES else ""
    links = ([_link(student, anchors), " "] for student in mistake.students)
    return tag(
        "li.card",
        tag(
            "div.title",
            tag("h3", _title(mistake)),
            tally(verdict_of(mistake.label), mistake.label),
            tag("strong", counted(len(mistake.students), "student")),
        ),
        tag("p.faint", counted(len(mistake.results), "file"), f": {where}" if where else None),
        problem_entry(problem, language),
        tag(
            "details.who-else",
            tag("summary", "Who made it"),
            tag(
                "p", "The example is ", tag("bdi", result.file), ", by ", _link(result.student, anchors), "."
            ),
            tag("p.names", links),
        ),
    )


def _link(student: str, anchors: Mapping[str, str]) -> Html:
    return tag("a", student, href=f"#{anchors[student]}", dir="auto")


def _students(
    students: Mapping[str, Sequence[FileResult]], anchors: Mapping[str, str], language: str
) -> Iterator[Html]:
    yield tag(
        "div.tools",
        tag(
            "label",
            "Filter ",
            tag("input", type="search", id="filter", placeholder="name, assignment or mistake"),
        ),
        tag("button", "Open all", type="button", id="open-all"),
        tag("span.faint", id="shown", role="status"),
        hidden="",
    )
    entries = (student_entry(name, results, anchors[name], language) for name, results in students.items())
    yield tag("div.roll", entries)


def _unchecked(results: Sequence[FileResult], anchors: Mapping[str, str]) -> Html:
    head = tag("tr", (tag("th", title, scope="col") for title in ("Student", "File", "Result", "Why")))
    rows = (
        tag(
            "tr",
            tag("td", _link(result.student, anchors)),
            tag("td", tag("bdi", result.file)),
            tag("td", tally(result.verdict)),
            tag("td", ([*prose(remark), " "] for remark in result.remarks)),
        )
        for result in results
    )
    return tag("div.card", tag("table.reasons", tag("thead", head), tag("tbody", rows)))
