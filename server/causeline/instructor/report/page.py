"""report.html: one file that needs nothing else, and can be read with scripts turned off."""

import base64
import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

from causeline.core import counted
from causeline.instructor.report.components import (
    Titles,
    kind_chart,
    none_found,
    problem_entry,
    prose,
    student_entry,
    swatch,
    tally,
    tests_chart,
    verdict_table,
)
from causeline.instructor.report.figures import grouped, handed_in, verdicts
from causeline.instructor.report.groups import Group, groups_of, titles_by_file
from causeline.instructor.report.markup import Content, Html, tag
from causeline.instructor.report.results import FileResult, Verdict, verdict_of

_GROUPS_IN_SIGHT = 12
_GROUPS_AN_ASSIGNMENT = 3
_MOST_PLACES = 3
_NAMES_IN_SIGHT = 24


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
    groups = groups_of(results)
    sections: dict[str, tuple[str, Content]] = {
        "mistakes": ("What to cover", _groups(groups, results, anchors, about.language)),
        "assignments": (
            "Assignments" if about.assignments else "Kinds of error",
            _assignments(results, groups, anchors, about),
        ),
        "students": ("Students", _students(students, anchors, about.language, titles_by_file(groups))),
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
        _totals(handed_in(results), len(students)),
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


def _assignments(
    results: Sequence[FileResult], groups: Sequence[Group], anchors: Mapping[str, str], about: Circumstances
) -> Iterator[Html]:
    # What is no program at all, such as a .rar, belongs to no assignment's figures.
    files = grouped((each for each in results if each.label or each.assignment), lambda each: each.assignment)
    rest = "No assignment" if about.assignments else "All programs"
    named = [(name or rest, files[name]) for name in (*about.assignments, None) if name in files]
    if about.assignments and named:
        links = (tag("a", name, href=f"#assignment-{number}") for number, (name, _) in enumerate(named, 1))
        yield verdict_table([(link, own) for link, (_, own) in zip(links, named, strict=True)])
        if silent := [name for name in about.assignments if name not in files]:
            yield tag("p.faint", f"No files for: {', '.join(silent)}.")
    yield tag("p.faint", "Below, each file counts once, for the error that is met first.")
    # A file that was matched to no assignment may be the one that seems to be missing.
    in_doubt = {each.student for each in results if each.is_stray or (each.file and not each.label)}
    cards = (
        tag(
            "div.card",
            _assignment(name, own, groups),
            _roll_call("Not started", [each for each in own if each.is_unstarted], anchors),
            _roll_call("Handed in nothing", [each for each in own if each.is_missing], anchors, in_doubt),
            id=f"assignment-{number}",
        )
        for number, (name, own) in enumerate(named, 1)
    )
    yield tag("div.cards", cards)


def _assignment(name: str, results: Sequence[FileResult], groups: Sequence[Group]) -> Iterator[Content]:
    files, assignment = handed_in(results), results[0].assignment
    students = len({result.student for result in files})
    counts = Counter(
        group.title
        for group in groups
        if group.is_specific
        for each in group.results
        if each.assignment == assignment
    )
    yield tag("h3", name)
    yield tag("p.faint", f"{counted(len(files), 'file')} from {counted(students, 'student')}")
    yield kind_chart(files, name)
    if commonest := counts.most_common(_GROUPS_AN_ASSIGNMENT):
        yield tag("p.faint", "Most often")
        yield tag("ul.often", (tag("li", prose(title), f" ({count})") for title, count in commonest))
    yield tests_chart(files, name)


def _roll_call(
    title: str, results: Sequence[FileResult], anchors: Mapping[str, str], in_doubt: Collection[str] = ()
) -> Html | None:
    students = list(dict.fromkeys(each.student for each in results))
    if not students:
        return None
    links = [
        tag("span", _link(each, anchors), " (has an unchecked file) " if each in in_doubt else " ")
        for each in students
    ]
    if links[_NAMES_IN_SIGHT:]:
        return tag("details.who-else", tag("summary", f"{title} ({len(links)})"), tag("p.names", links))
    return tag("p.names.who-else", tag("span", f"{title}: "), links)


def _groups(
    groups: Sequence[Group], results: Sequence[FileResult], anchors: Mapping[str, str], language: str
) -> Iterator[Html]:
    def entries(some: Sequence[Group]) -> Html:
        return tag("ol.mistakes", (_group(each, anchors, language) for each in some))

    if not groups:
        yield none_found(results, "mistakes")
        return
    yield tag(
        "p.faint",
        "By how many students get it wrong, where a syntax error counts half. A file can be in several.",
    )
    yield entries(groups[:_GROUPS_IN_SIGHT])
    if rarer := groups[_GROUPS_IN_SIGHT:]:
        yield tag("details.rarer", tag("summary", counted(len(rarer), "more group")), entries(rarer))


def _group(group: Group, anchors: Mapping[str, str], language: str) -> Html:
    result, problem = group.example.result, group.example.problem
    places = Counter(each.assignment for each in group.results if each.assignment)
    where = ", ".join(f"{name} ({count})" for name, count in places.most_common(_MOST_PLACES))
    where += f", and {len(places) - _MOST_PLACES} more" if len(places) > _MOST_PLACES else ""
    problems = filter(None, (each.problem for each in group.members))
    errors = {each.error: verdict_of(each.label) for each in problems}
    example = ["Example: ", tag("bdi", result.file), ", by ", _link(result.student, anchors), "."]
    return tag(
        "li.card",
        tag(
            "div.title",
            tag("h3", prose(group.title)),
            [tally(verdict, name) for name, verdict in errors.items()] or swatch(Verdict.NOT_STARTED),
            tag("strong", counted(len(group.students), "student")),
        ),
        tag(
            "p.faint",
            counted(len(group.results), "file"),
            f": {where}. " if where else ". ",
            example if problem else None,
        ),
        problem_entry(problem, language) if problem else None,
        _roll_call("Who", group.results, anchors),
    )


def _link(student: str, anchors: Mapping[str, str]) -> Html:
    return tag("a", student, href=f"#{anchors[student]}", dir="auto")


def _students(
    students: Mapping[str, Sequence[FileResult]], anchors: Mapping[str, str], language: str, titles: Titles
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
    entries = (
        student_entry(name, results, anchors[name], language, titles) for name, results in students.items()
    )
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
