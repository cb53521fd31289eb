"""Reads the table that a Moodle quiz's report of responses downloads as comma separated values.

A row is an attempt. It starts with the last and the first name, then has the fields by which the site tells
users apart. It ends with some of `Question N`, `Response N` and `Right answer N` for each question.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from causeline.instructor.moodle.answer_box import code_in
from causeline.instructor.report.unpacking import LARGEST_FILE, SubmissionsError
from causeline.source.compiler import tree_of
from causeline.source.reading.decoding import saved_text

HOW_TO_DOWNLOAD = (
    "In the quiz, choose Results and then Responses, and download the table as Comma separated values."
)
_NUMBERED = re.compile(r"([^\d/=]+?)\s*(\d{1,4})")
_NAMES = ("first name", "last name", "surname")
_IDS = ("id number", "username", "email address")
_NO_RESPONSE = "-"
# Moodle puts an apostrophe before whatever a spreadsheet would take for a formula.
_GUARD = re.compile(r"\A'(?=\s*[=+\-@])")
_JOINED_LINES = re.compile(r"\S {3,}\S")
_LINES_ABOVE_THE_HEADINGS = 20


@dataclass(frozen=True)
class Response:
    code: str
    question: str
    """The question's text, if the table has it."""


@dataclass(frozen=True)
class Attempt:
    student: str
    id: str
    responses: Mapping[int, Response]
    """By the question's number. One that was not answered is left out."""


def read_table(path: Path) -> tuple[list[int], list[Attempt]]:
    """Return the questions' numbers, and the attempts. Raises SubmissionsError."""
    headings, rows = _rows(_text(path), path)
    series = _series(headings)
    kinds = list(series)
    if "response" not in series and len(series) not in (1, 3):
        raise SubmissionsError(
            f"It can't be told which columns of {path} are the responses: {', '.join(kinds)}. "
            "Download it again with only the responses ticked, or with all three boxes."
        )
    responses = series.get("response") or series[kinds[len(kinds) // 2]]
    questions = series.get("question") or (series[kinds[0]] if len(kinds) == 3 else {})
    folded = [heading.casefold() for heading in headings]
    ids = [folded.index(name) for name in _IDS if name in folded]
    names = [folded.index(name) for name in _NAMES if name in folded] or [1, 0]
    attempts = []
    for line, row in rows:
        if any(row[len(headings) :]):
            raise SubmissionsError(f"Line {line} of {path} has more cells than there are headings.")
        cells = defaultdict(str, enumerate(_GUARD.sub("", cell) for cell in row))
        # In another language the headings tell nothing, but an address is still known by its sign.
        addresses = (cell for cell in row[2 : min(responses.values())] if re.fullmatch(r"\S+@\S+", cell))
        number = next(filter(None, (*(cells[column] for column in ids), *addresses)), "")
        answers = {question: cells[column] for question, column in responses.items()}
        # A blank row, or one of totals.
        if not any(answers.values()) and not number:
            continue
        attempts.append(
            Attempt(
                " ".join(word for column in names for word in cells[column].split()) or f"(line {line})",
                number,
                {
                    question: Response(code_in(answer), cells[questions.get(question, -1)])
                    for question, answer in answers.items()
                    if answer not in ("", _NO_RESPONSE)
                },
            )
        )
    _refuse_joined_lines(attempts, path)
    return sorted(responses), attempts


def _text(path: Path) -> str:
    if path.stat().st_size > LARGEST_FILE:
        raise SubmissionsError(f"{path} is over {LARGEST_FILE >> 20} MB. Download one group at a time.")
    try:
        return saved_text(path.read_bytes())
    except OSError as error:
        raise SubmissionsError(f"{path} can't be read: {str(error.strerror).lower()}.") from error
    except UnicodeError as error:
        raise SubmissionsError(
            f"{path} is not in UTF-8. Use the file as Moodle gave it, or save it as CSV UTF-8."
        ) from error


def _rows(text: str, path: Path) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """Return the headings, and each row below them with its line. A spreadsheet may have saved it anew."""
    csv.field_size_limit(LARGEST_FILE)
    lines = io.StringIO(text, newline=None).readlines()
    for above, line in enumerate(lines[:_LINES_ABOVE_THE_HEADINGS]):
        for separator in ",;\t":
            [cells] = csv.reader([line], delimiter=separator, skipinitialspace=True)
            headings = [" ".join(cell.split()) for cell in cells]
            # A title such as "Quiz 3" has no names beside it.
            if _series(headings) and sum(map(bool, headings)) > 2:
                return headings, _below(lines, above + 1, separator, path)
    fault = "has no column such as 'Response 1' beside the names" if text.strip() else "is empty"
    raise SubmissionsError(f"{path} {fault}. {HOW_TO_DOWNLOAD}")


def _below(lines: list[str], start: int, separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    reader, line = (
        csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True),
        start + 1,
    )
    try:
        for row in reader:
            yield line, [cell.strip() for cell in row]
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise SubmissionsError(
            f"The row on line {line} of {path} is damaged or cut off ({error}). Download it again."
        ) from error


def _series(headings: Sequence[str]) -> dict[str, dict[int, int]]:
    """Return for each numbered heading, such as "response", its column by number."""
    series: dict[str, dict[int, int]] = defaultdict(dict)
    for column, heading in enumerate(headings):
        if match := _NUMBERED.fullmatch(heading):
            series[match[1].casefold()][int(match[2])] = column
    # In English, the other two kinds of column are known not to be responses.
    return {} if series.keys() <= {"question", "right answer"} else dict(series)


def _refuse_joined_lines(attempts: Sequence[Attempt], path: Path) -> None:
    programs = [response.code for each in attempts for response in each.responses.values()]
    if not any("\n" in code for code in programs) and any(
        _JOINED_LINES.search(code) and not tree_of(code) for code in programs
    ):
        raise SubmissionsError(
            f"The programs in {path} have lost their line breaks, and perhaps all after a < sign. "
            "Some versions of Moodle do that to every download (MDL-78342), and it can't be undone."
        )
