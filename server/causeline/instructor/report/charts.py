"""The page's charts. Each is a table with its numbers written out, so none depends on sight or colour."""

from collections.abc import Mapping, Sequence

from causeline.instructor.report.figures import error_kinds, verdicts
from causeline.instructor.report.markup import Content, Html, tag
from causeline.instructor.report.results import FileResult, Verdict, verdict_of


def tint(verdict: Verdict) -> str:
    """The class that gives an element the verdict's colour."""
    return verdict.name.lower()


def swatch(verdict: Verdict) -> Html:
    return tag(f"span.swatch.{tint(verdict)}", aria_hidden="true")


def stacked_bar(counts: Mapping[Verdict, int], total: int | None = None) -> Html:
    total = total or sum(counts.values())
    segments, start = [], 0
    for verdict, count in counts.items():
        place = {"x": f"{100 * start / total:.2f}%", "width": f"{100 * count / total:.2f}%"}
        segments.append(
            tag(f"rect.{tint(verdict)}", tag("title", f"{verdict.value}: {count}"), height="100%", **place)
        )
        start += count
    return tag("svg.bar", segments, aria_hidden="true")


def verdict_table(rows: Sequence[tuple[Content, Sequence[FileResult]]]) -> Html:
    columns = list(verdicts(result for _, results in rows for result in results))
    heads = (tag("th.number", swatch(verdict), verdict.value, scope="col") for verdict in columns)
    head = tag(
        "tr", tag("th", "Assignment", scope="col"), tag("th.wide", "Share of its files", scope="col"), heads
    )
    body = []
    for title, results in rows:
        counts = verdicts(results)
        cells = (
            tag("td.number" if each in counts else "td.number.faint", counts.get(each, 0)) for each in columns
        )
        body.append(tag("tr", tag("th", title, scope="row"), tag("td.wide", stacked_bar(counts)), cells))
    table = tag("table.verdicts", tag("thead", head), tag("tbody", body))
    return tag("div.card.scrolls", table, tabindex=0, role="region", aria_label="Results by assignment")


def kind_chart(results: Sequence[FileResult], title: str) -> Html:
    """A full bar is all of the files."""
    rows = [
        tag(
            "tr",
            tag("th", label, scope="row"),
            tag("td.wide", stacked_bar({verdict_of(label): count}, len(results))),
            tag("td.number", count),
        )
        for label, count in error_kinds(results)
    ]
    if not rows:
        is_exam = any(each.is_exam for each in results)
        return tag("p.faint", "No syntax errors were found." if is_exam else "No errors were found.")
    return tag("table.kinds", tag("caption.unseen", f"Files by kind of error: {title}"), tag("tbody", rows))
