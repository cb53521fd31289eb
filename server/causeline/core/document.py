"""A student's text, and places in it."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

# Not str.splitlines(): Python and editors end no line at a form feed or U+2028.
LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True, order=True)
class Span:
    """A stretch of text. Lines count from 1, columns from 0 in code points, and the end is excluded."""

    line: int
    column: int
    end_line: int
    end_column: int

    # Not a field, so that a span still unpacks and compares as its four numbers.
    @property
    def inside(self) -> "Place | None":
        """The real place, if that is in another of the student's files. This span then leads there."""
        return vars(self).get("_inside")

    @property
    def alone(self) -> "Span":
        """The same span, leading nowhere."""
        return replace(self)

    def leading_to(self, place: "Place") -> "Span":
        span = self.alone
        vars(span)["_inside"] = place
        return span

    def shifted(self, lines: int) -> "Span":
        return replace(self, line=self.line + lines, end_line=self.end_line + lines)


@dataclass(frozen=True)
class Place:
    """A span in another file than the checked one. `document` is that file as it was read."""

    document: "Document"
    span: Span


@dataclass(frozen=True)
class Cell:
    """The lines of a document that are one code cell. `number` counts from 1, over cells of every kind."""

    number: int
    first_line: int
    last_line: int

    @property
    def rows(self) -> slice:
        """The cell's part of the document's `lines`."""
        return slice(self.first_line - 1, self.last_line)

    def in_document(self, span: Span) -> Span:
        """Return the document's span for one whose lines count from the top of the cell."""
        return span.shifted(self.first_line - 1)


@dataclass(frozen=True)
class Part:
    """The lines of a joined project that are one file."""

    path: Path
    first_line: int
    last_line: int
    is_test: bool = False
    imports: tuple[tuple[str, Path], ...] = ()
    """The other parts that it imports, each by its name as spelt there, with any leading dots."""

    @property
    def lines(self) -> range:
        return range(self.first_line, self.last_line + 1)


@dataclass(frozen=True)
class Document:
    """A program's text, and the path that it has or would have on disk.

    A notebook's text is its code cells, each below an empty line. Spans count the lines of that text, and
    `locate` turns one into what a student sees.

    A project's text is the checked file, whose lines so keep their numbers, and then its other `parts`.
    """

    text: str
    path: Path | None = None
    cells: tuple[Cell, ...] | None = None
    parts: tuple[Part, ...] = ()

    @classmethod
    def from_cells(cls, cells: Iterable[str | None], path: Path | None = None) -> "Document":
        """Return a notebook. None stands for a cell that isn't Python, and counts only in the numbering."""
        lines: list[str] = []
        placed = []
        for number, text in enumerate(cells, 1):
            if text is not None:
                first_line = len(lines) + 2
                lines += ["", *cls(text).lines]
                placed.append(Cell(number, first_line, len(lines)))
        return cls("\n".join(lines), path, tuple(placed))

    @property
    def is_notebook(self) -> bool:
        return self.cells is not None

    def cell_at(self, line: int) -> Cell | None:
        """Return a line's cell, or None in a plain file. The empty line above a cell belongs to it."""
        if not self.cells:
            return None
        index = bisect_left(self.cells, line, key=lambda cell: cell.last_line)
        return self.cells[min(index, len(self.cells) - 1)]

    def locate(self, span: Span) -> tuple[Cell | None, Span]:
        """Return the cell where a span starts and the span within it. A plain file has no cell."""
        if not (cell := self.cell_at(span.line)):
            return None, span
        alone = Document("\n".join(self.lines[cell.rows]))
        above = cell.first_line - 1
        return cell, alone.clamp(Span(span.line - above, span.column, span.end_line - above, span.end_column))

    def part_at(self, line: int) -> Part | None:
        """Return a line's file in a project, or None in a single file."""
        index = bisect_right(self.parts, line, key=lambda part: part.first_line)
        return self.parts[max(index - 1, 0)] if self.parts else None

    def is_elsewhere(self, line: int) -> bool:
        """Whether a project's line is in another file than the checked one."""
        return bool(self.parts) and line > self.parts[0].last_line

    def place_of(self, span: Span) -> Place:
        """Return the file in which a project's span starts, and the span within it."""
        part = self.part_at(span.line)
        assert part
        file = self._files[part.first_line]
        return Place(file, file.clamp(span.shifted(1 - part.first_line)))

    @cached_property
    def _files(self) -> "dict[int, Document]":
        """Each of a project's files, by its first line."""
        return {
            part.first_line: Document("\n".join(self.lines[part.first_line - 1 : part.last_line]), part.path)
            for part in self.parts
        }

    def is_spread(self, *lines: int) -> bool:
        """Whether the lines lie in more than one cell."""
        return len(set(map(self.cell_at, lines))) > 1

    def line_in_cell(self, line: int) -> tuple[int | None, int]:
        """Return the number of a line's cell, and the line's number in that cell."""
        cell, span = self.locate(Span(line, 0, line, 0))
        return cell.number if cell else None, span.line

    @cached_property
    def lines(self) -> tuple[str, ...]:
        """The lines without their endings or a byte order mark. There is always at least one."""
        return tuple(LINE_END.split(self.text.removeprefix("\ufeff")))

    @cached_property
    def source(self) -> str:
        """The text as Python reads it."""
        return "\n".join(self.lines)

    def line_span(self, line: int) -> Span:
        """Return the span of a line without the white space around it."""
        line = min(max(line, 1), len(self.lines))
        text = self.lines[line - 1]
        end = len(text.rstrip())
        return Span(line, min(len(text) - len(text.lstrip()), end), line, end)

    def node_span(self, node: ast.AST) -> Span:
        """Return the span of a node of this text's tree: for a compound statement, only its first line."""
        line: int = getattr(node, "lineno", 1)
        if not hasattr(node, "col_offset") or isinstance(getattr(node, "body", None), list):
            return self.line_span(line)
        end_line: int = getattr(node, "end_lineno", line)
        return self.byte_span(line, node.col_offset, end_line, getattr(node, "end_col_offset", 0))

    def byte_span(self, line: int, offset: int, end_line: int, end_offset: int) -> Span:
        """Return the span for columns counted in UTF-8 bytes, as `ast` and tracebacks count them."""
        return self.clamp(
            Span(line, self._column(line, offset), end_line, self._column(end_line, end_offset))
        )

    def clamp(self, span: Span) -> Span:
        """Return the nearest span that lies inside the text."""
        start = self._inside(span.line, span.column)
        return Span(*start, *max(start, self._inside(span.end_line, span.end_column)))

    def text_at(self, span: Span) -> str:
        lines = list(self.lines[span.line - 1 : span.end_line])
        lines[-1] = lines[-1][: span.end_column]
        lines[0] = lines[0][span.column :]
        return "\n".join(lines)

    def code(self, node: ast.AST) -> str:
        """Return the student's own text for a node, on one line."""
        return " ".join(line.strip() for line in self.text_at(self.node_span(node)).split("\n"))

    def _inside(self, line: int, column: int) -> tuple[int, int]:
        if line > len(self.lines):
            return len(self.lines), len(self.lines[-1])
        line = max(line, 1)
        return line, min(max(column, 0), len(self.lines[line - 1]))

    def _column(self, line: int, offset: int) -> int:
        text = self.lines[self._inside(line, 0)[0] - 1]
        if text.isascii() and offset >= 0:
            return min(offset, len(text))
        return len(text.encode(errors="replace")[:offset].decode(errors="ignore"))
