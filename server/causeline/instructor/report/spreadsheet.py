"""report.csv: a row for each file, written so that a spreadsheet shows each text as it is."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from causeline.core import printable
from causeline.instructor.report.figures import grouped, handed_in
from causeline.instructor.report.groups import groups_of, titles_by_file
from causeline.instructor.report.results import FileResult, Place

_COLUMNS = (
    "student",
    "assignment",
    "file",
    "late",
    "result",
    "label",
    "tests_passed",
    "tests_total",
    "rule",
    "certainty",
    "cause_cell",
    "cause_line",
    "effect_cell",
    "effect_line",
    "message",
    "other_rules",
    "remarks",
    "failed_tests",
    "cause_inside",
    "effect_inside",
    "id",
    "error",
    "groups",
    "passed_tests",
    "not_handed_in",
)
_LONGEST_CELL = 30_000  # Excel holds 32,767 characters.
# Where the list separator is a semicolon, Excel starts a new cell after one.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+\-@＝＋－＠])')
# A student's number would lose its first zeros or its last digits, or turn into a date.
_ALTERED = re.compile(r"\s*(0\d+|\d{12,}|\d+[eE][+-]?\d+|\d+([-/:.]\d+)+)\s*")


def spreadsheet(results: Sequence[FileResult]) -> bytes:
    """Return the CSV file. Without its byte order mark, Excel would read Chinese in a legacy encoding."""
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS)
    writer.writeheader()
    titles = titles_by_file(groups_of(results))
    for own in grouped(results, lambda each: each.student).values():
        missing = _listed(each.assignment for each in own if each.is_missing and each.assignment)
        # A student with no file at all still has a row.
        for result in handed_in(own) or [replace(own[0], assignment=None)]:
            row = _row(result) | {"groups": _listed(titles.get(id(result), ())), "not_handed_in": missing}
            writer.writerow({key: _as_text(v) if isinstance(v, str) else v for key, v in row.items()})
    return text.getvalue().encode("utf-8-sig")


def _row(result: FileResult) -> dict[str, str | int | None]:
    row: dict[str, str | int | None] = {
        "student": result.student,
        "assignment": result.assignment,
        "file": result.file,
        "late": "yes" if result.is_late else None,
        "result": result.verdict.value,
        "label": result.label,
        "remarks": " ".join(map(str, result.remarks)),
        "failed_tests": _listed(result.failed_tests),
        "passed_tests": _listed(each for each in result.outcomes if each.has_passed),
        "id": result.id,
        "error": result.errors[0].error if result.errors else None,
    }
    if result.tests:
        row["tests_passed"], row["tests_total"] = result.tests
    if result.problems:
        first, *others = result.problems
        row |= {
            "rule": first.rule,
            "certainty": first.certainty,
            "cause_cell": first.cause.cell or None,
            "cause_line": first.cause.line,
            "effect_cell": first.effect.cell or None,
            "effect_line": first.effect.line,
            "cause_inside": _inside(first.cause_inside),
            "effect_inside": _inside(first.effect_inside),
            "message": " ".join(map(str, (first.headline, *first.story))),
            "other_rules": " ".join(dict.fromkeys(each.rule for each in others)),
        }
    return row


def _listed(items: Iterable[object]) -> str:
    return " | ".join(map(str, items))[:_LONGEST_CELL]


def _inside(place: Place | None) -> str | None:
    return f"{place.file}:{place.line}" if place else None


def _as_text(text: str) -> str:
    text = _FORMULA.sub("'", printable(text))
    return f"'{text}" if _ALTERED.fullmatch(text) else text
