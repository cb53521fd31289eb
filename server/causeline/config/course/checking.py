"""From a course file's text to a course, or to every mistake in it, each at its place."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from causeline.config.course.complaints import complaints
from causeline.config.course.on_disk import complaints_on_disk
from causeline.config.course.outline import Outline
from causeline.config.course.schema import FORMAT_VERSION, Course
from causeline.core import Document, Span
from causeline.source.reading.decoding import saved_text

_TOML_PLACE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")
_TOML_REMEDIES = {
    "Unescaped '\\'": "put text that has a backslash in 'single quotes'",
    "Invalid hex value": "put text that has a backslash in 'single quotes'",
    "Invalid value": 'text needs "straight quotes", and true and false are written in small letters',
    "Illegal character '\\n'": "close the quotes, or use three of them for text of several lines",
    "Found invalid character '\\n'": "close the quotes, or use three of them for text of several lines",
    "Cannot overwrite a value": "a table can have each key only once, so a heading may be missing above",
    "Cannot declare": "a heading that is repeated needs [[double brackets]]",
}


@dataclass(frozen=True)
class CourseMistake:
    """A mistake in a course file. `text` names the key and the remedy, and has no full stop."""

    place: Span
    text: str


def check_content(content: bytes, folder: Path | None = None) -> Course | list[CourseMistake]:
    try:
        return check_text(saved_text(content), folder)
    except UnicodeDecodeError as error:
        return [_not_utf8(content.count(b"\n", 0, error.start) + 1)]


def check_text(text: str, folder: Path | None = None) -> Course | list[CourseMistake]:
    """Return the course, or its mistakes in the text's order. One that breaks the TOML hides the others.

    With the course's `folder`, the files and folders of tests are looked for too.
    """
    document = Document(text)
    source = "\n".join(document.lines)
    try:
        data = tomllib.loads(source)
        course = Course.model_validate(data)
    except ValidationError as error:
        found = complaints(error, Course, data)
    except (ValueError, RecursionError) as error:
        return [_toml_mistake(error, document)]
    else:
        if not (found := list(complaints_on_disk(course, folder)) if folder else []):
            return course
    if isinstance(data.get("version"), int) and data["version"] > FORMAT_VERSION:
        found = [each for each in found if each.path == ("version",)]  # Its keys may all be right.
    outline = Outline.of(source)
    places = (outline.nearest(each.path) for each in found)
    mistakes = [
        CourseMistake(span_between(source, *place) if place else document.line_span(1), each.text)
        for place, each in zip(places, found, strict=True)
    ]
    return sorted(mistakes, key=lambda mistake: (mistake.place.line, mistake.place.column))


def span_between(text: str, start: int, end: int) -> Span:
    def place(offset: int) -> tuple[int, int]:
        return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset) - 1

    return Span(*place(start), *place(end))


def _not_utf8(line: int) -> CourseMistake:
    return CourseMistake(Span(line, 0, line, 0), "this is not UTF-8 text; save the file as UTF-8")


def _toml_mistake(error: Exception, document: Document) -> CourseMistake:
    said = str(error) if isinstance(error, tomllib.TOMLDecodeError) else "A value is too large or too deep"
    found = _TOML_PLACE.search(said)
    if found and found[1]:
        line = int(found[1])
    else:
        # Whatever was never closed is the last thing that was begun.
        source = "\n".join(document.lines)
        start = max((start for start, _ in Outline.of(source).places.values()), default=0)
        is_open = said.startswith(("Unterminated", "Unclosed", "Expected \"'"))
        line = source.count("\n", 0, start if is_open else len(source.rstrip())) + 1
    remedy = next((f"; {text}" for start, text in _TOML_REMEDIES.items() if said.startswith(start)), "")
    column = int(found[2]) - 1 if found and found[2] else 0
    rest = document.lines[line - 1][column:]
    if rest.startswith("\0"):  # UTF-16 that was pasted into a UTF-8 file has zeros in it.
        return _not_utf8(line)
    if rest.startswith("```"):
        remedy = "; take out the lines of backticks"
    elif rest and not rest[0].isascii() and not rest[0].isalnum():
        name = unicodedata.name(rest[0], "odd character").lower()
        remedy = f"; retype the {name} (U+{ord(rest[0]):04X}) in column {column + 1} as a plain one"
    return CourseMistake(
        document.line_span(line), f"this is not valid TOML ({_TOML_PLACE.sub('', said)}){remedy}"
    )
