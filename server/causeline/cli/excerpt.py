"""A finding's lines of source, with its cause and its effect marked beneath them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from rich.cells import cell_len
from rich.text import Text

from causeline.core import Document, Finding, Language, Span, printable
from causeline.explain.catalogue import phrase
from causeline.explain.places import file_line, path_beside, real_place
from causeline.explain.presentation import cause_role

_CAUSE_STYLE = "bold cyan"
_GUTTER_STYLE = "dim"
_TAB_SIZE = 4
_NARROWEST = 30
_CUT = "..."


@dataclass(frozen=True)
class _Mark:
    span: Span
    sign: str
    caption: str
    style: str


def showable(text: str, encoding: str) -> str:
    """Return the text exactly as it will be written, so that it can be measured."""
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def excerpt(
    document: Document, finding: Finding, *, style: str, width: int, encoding: str, language: Language
) -> Iterator[Text]:
    """Yield the rows. Where other files take part, each has its lines under its name, the effect's last."""
    files: dict[Document, list[_Mark]] = {}
    for mark in _marks(document, finding, style, encoding, language):
        place = real_place(mark.span, document)
        files.setdefault(place.document, []).append(replace(mark, span=place.document.clamp(place.span)))
    numbers = (file.line_in_cell(mark.span.line)[1] for file, marks in files.items() for mark in marks)
    digits, last = len(str(max(numbers))) + 2, real_place(finding.effect, document).document
    for file in sorted(files, key=lambda each: each == last):
        if list(files) != [document]:
            path = document.path if file == document else path_beside(file, document)
            yield Text(showable(f"  {path}", encoding), "bold")
        yield from _rows(file, files[file], digits, width, encoding, language)


def _rows(
    document: Document, marks: list[_Mark], digits: int, width: int, encoding: str, language: Language
) -> Iterator[Text]:
    numbers = sorted({mark.span.line for mark in marks})
    room = max(width - digits - 3, _NARROWEST)

    def row(line: int | None, content: Text) -> Text:
        number = document.line_in_cell(line)[1] if line else ""
        return Text.assemble((f"{number:>{digits}} |", _GUTTER_STYLE), " " if content else "", content)

    for previous, number in zip([numbers[0], *numbers], numbers, strict=False):
        cell = document.cell_at(number)
        if cell and (number == numbers[0] or cell != document.cell_at(previous)):
            title = showable(phrase("notebook.cell", language, cell=cell.number), encoding)
            yield Text(f"  {title}", _GUTTER_STYLE)
        elif number - previous == 2:
            glyphs = _glyphs(document.lines[number - 2], encoding)
            yield row(number - 1, Text("".join(_window(glyphs, 0, room))))
        elif number - previous > 2:
            yield Text(f"{_CUT:>{digits}}", _GUTTER_STYLE)
        glyphs = _glyphs(document.lines[number - 1], encoding)
        shown = None
        for mark in (mark for mark in marks if mark.span.line == number):
            window = _window(glyphs, mark.span.column, room)
            if window != shown:
                yield row(number, Text("".join(window)))
                shown = window
            for line in _underline(window, mark, room):
                yield row(None, line)


def _marks(
    document: Document, finding: Finding, style: str, encoding: str, language: Language
) -> list[_Mark]:
    def caption(role: str) -> str:
        return showable(phrase(f"excerpt.{role}", language), encoding)

    def identity(span: Span) -> object:
        place = real_place(span, document)
        return place.document.path, place.document.clamp(place.span)

    cause, effect = finding.cause, finding.effect
    marks = [
        _Mark(call, "-", caption("call"), _GUTTER_STYLE)
        for key, call in {identity(call): call for call in finding.calls}.items()
        if key != identity(cause) and file_line(call, document) != file_line(effect, document)
    ]
    if identity(cause) == identity(effect):
        marks.append(_Mark(effect, "^", "", style))
    else:
        marks.append(_Mark(cause, "-", caption(cause_role(finding)), _CAUSE_STYLE))
        marks.append(_Mark(effect, "^", caption("effect"), style))
    # A leading line helps where nothing else says how the checked file comes into it.
    own = {mark.span.line for mark in marks if not mark.span.inside}
    if effect.inside and not own:
        marks.insert(0, _Mark(effect.alone, "-", caption("leads"), _GUTTER_STYLE))
    if cause.inside and cause.line not in {*own, effect.line}:
        key = f"leads-to-{cause_role(finding)}"
        marks.insert(0, _Mark(cause.alone, "-", caption(key), _GUTTER_STYLE))
    return marks


def _glyphs(line: str, encoding: str) -> list[str]:
    """Return what is shown for each character of the line."""
    glyphs, width = [], 0
    for character in line:
        glyph = " " * (_TAB_SIZE - width % _TAB_SIZE) if character == "\t" else showable(character, encoding)
        glyphs.append(glyph)
        width += cell_len(glyph)
    return glyphs


def _window(glyphs: list[str], column: int, room: int) -> list[str]:
    """Return the glyphs that fit around a column. The others are empty, so columns keep their numbers."""
    edges = [0, *accumulate(map(cell_len, glyphs))]
    if edges[-1] <= room:
        return glyphs
    left = 0 if edges[column] < room * 2 // 3 else edges[column] - room // 3
    right = left + room - 2 * len(_CUT)
    window = [
        glyph if left <= edges[at] and edges[at + 1] <= right else "" for at, glyph in enumerate(glyphs)
    ]
    if not window[0]:
        window[0] = _CUT
    if not window[-1]:
        window[-1] = _CUT
    return window


def _underline(glyphs: list[str], mark: _Mark, room: int) -> Iterator[Text]:
    span = mark.span
    end = span.end_column if span.end_line == span.line else len(glyphs)
    indent = cell_len("".join(glyphs[: span.column]))
    signs = " " * indent + mark.sign * max(cell_len("".join(glyphs[span.column : end])), 1)
    if len(signs) + cell_len(mark.caption) < room or not mark.caption:
        yield Text(f"{signs} {mark.caption}".rstrip(), mark.style)
    else:
        yield Text(signs, mark.style)
        yield Text(" " * min(indent, room - cell_len(mark.caption)) + mark.caption, mark.style)
