"""The first rows of a sheet in an `.xlsx` file, which is a zip of XML files.

openpyxl would load every text in the workbook first, which takes too long while someone types.
"""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from zipfile import BadZipFile, ZipFile

from causeline.source.inference.libraries.arguments import NotUnderstoodError
from causeline.source.inference.libraries.disk import SAMPLE_SIZE, version_of

_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_ESCAPE = re.compile(r"_x[0-9A-Fa-f]{4}_")
_DAMAGE = (OSError, EOFError, LookupError, ValueError, RuntimeError, BadZipFile, ParseError, zlib.error)


@dataclass(frozen=True, eq=False)
class Sheet:
    names: list[str]
    """The first row, which has "" for an empty cell."""
    rows: list[list[str | None]]
    """A cell is None if its value is not known. One with a format may be a date."""


class NoSuchSheetError(Exception):
    """The workbook lacks the sheet. The `args` are the names of those that it has."""


def first_rows(path: Path, sheet: str | int) -> Sheet:
    """Return a sheet's start. Raises NoSuchSheetError, or NotUnderstoodError without a row of names."""
    if not (found := _read(path, sheet, version_of(path))):
        raise NotUnderstoodError
    return found


@lru_cache(maxsize=32)
def _read(path: Path, sheet: str | int, version: tuple[int, ...]) -> Sheet | None:
    try:
        with ZipFile(path) as book:
            member = _member(book, sheet)
            has_texts = "xl/sharedStrings.xml" in book.namelist()
            texts = list(map(_text, _elements(book, "xl/sharedStrings.xml", "si"))) if has_texts else []
            first, *body = _elements(book, member, "row")
            names = _cells(first, texts, is_header=True)
            if first.get("r") != "1" or None in names or not any(names):
                return None
            rows = (_cells(row, texts, is_header=False) for row in body)
            return Sheet(list(map(str, names)), [row for row in rows if any(row)])
    except _DAMAGE:
        return None


def _member(book: ZipFile, wanted: str | int) -> str:
    sheets = {each.get("name"): each for each in _elements(book, "xl/workbook.xml", "sheet")}
    links = _elements(book, "xl/_rels/workbook.xml.rels", "Relationship")
    targets = {each.get("Id"): each.get("Target", "") for each in links}
    members = {name: targets[each.attrib[_RELATION]] for name, each in sheets.items()}
    members = {name: target for name, target in members.items() if "worksheets/" in target}
    if isinstance(wanted, str) and members and wanted not in members:
        raise NoSuchSheetError(*members)
    target = members[wanted] if isinstance(wanted, str) else list(members.values())[wanted]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _elements(book: ZipFile, member: str, tag: str) -> Iterator[Element]:
    """Yield the elements with that tag that are whole within the start of a member."""
    with book.open(member) as file:
        start = file.read(SAMPLE_SIZE)
    parser: XMLPullParser[Element] = XMLPullParser()
    parser.feed(start)
    for *_, element in parser.read_events():
        if isinstance(element, Element) and element.tag.rpartition("}")[2] == tag:
            yield element


def _text(holder: Element) -> str | None:
    text = "".join(each.text or "" for each in (*holder.findall("{*}t"), *holder.findall("{*}r/{*}t")))
    return None if _ESCAPE.search(text) else text


def _cells(row: Element, texts: list[str | None], *, is_header: bool) -> list[str | None]:
    cells: list[str | None] = []
    for cell in row.findall("{*}c"):
        position = 0
        for letter in cell.attrib["r"].rstrip("0123456789")[:3]:
            position = 26 * position + int(letter, 36) - 9
        kind, value, inline = cell.get("t", "n"), cell.findtext("{*}v"), cell.find("{*}is")
        if inline is not None:
            value = _text(inline)
        elif not value:
            value = "" if cell.find("{*}f") is None else None
        elif kind == "s":
            value = texts[int(value)] if int(value) < len(texts) else None
        elif kind != "n" or is_header or cell.get("s", "0") != "0":
            value = None
        if value != "":
            cells += [*[""] * (position - 1 - len(cells)), value]
    return cells
