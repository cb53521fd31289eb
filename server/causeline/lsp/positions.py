"""Between our spans, which count code points, and the editor's positions, which count units of its choice."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from lsprotocol import types

from causeline import Cell, Document, Place, Span

# For each position encoding: a codec without a byte order mark, and the bytes in one unit.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass(frozen=True)
class Positions:
    """Converts places in a plain file, or in one `cell` of a notebook. `cell_uris` are by cell number.

    `uri_of` gives the uri of a place in another file, or that of its cell.
    """

    document: Document
    encoding: str
    cell: Cell | None = None
    cell_uris: Mapping[int, str] = field(default_factory=dict)
    uri_of: Callable[[Place], str] | None = None

    def holds(self, span: Span) -> bool:
        return self.document.cell_at(span.line) == self.cell

    def range(self, span: Span) -> types.Range:
        """Return a span's range: in a notebook, within the cell that holds it."""
        cell, span = self.document.locate(self.document.clamp(span))
        text = replace(self, document=Document("\n".join(self.document.lines[cell.rows]))) if cell else self
        return types.Range(
            start=text._position(span.line, span.column), end=text._position(span.end_line, span.end_column)
        )

    def location(self, span: Span, uri: str) -> types.Location:
        """Return a span's location: in the other file that it leads to, its cell, or else the file `uri`."""
        if (place := span.inside) and self.uri_of:
            return types.Location(
                self.uri_of(place), Positions(place.document, self.encoding).range(place.span)
            )
        cell = self.document.cell_at(span.line)
        return types.Location(self.cell_uris[cell.number] if cell else uri, self.range(span))

    def line(self, position: types.Position) -> int:
        """Return our number for a position's line. One below a cell's end counts as the cell's last."""
        if not self.cell:
            return position.line + 1
        return min(self.cell.first_line + position.line, self.cell.last_line)

    def place(self, position: types.Position) -> tuple[int, int]:
        """Return our line and column, rounded down to the start of a character or to the line's end."""
        line = self.line(position)
        if line > len(self.document.lines):
            return line, 0
        text = self.document.lines[line - 1]
        units = self._length(self._hidden_before(line))
        for column, character in enumerate(text):
            units += self._length(character)
            if units > position.character:
                return line, column
        return line, len(text)

    def _position(self, line: int, column: int) -> types.Position:
        before = self._hidden_before(line) + self.document.lines[line - 1][:column]
        return types.Position(line=line - 1, character=self._length(before))

    def _hidden_before(self, line: int) -> str:
        """Return any byte order mark before a line. We don't count it, but an editor that sent one does."""
        return "\ufeff" if line == 1 and self.document.text.startswith("\ufeff") else ""

    def _length(self, text: str) -> int:
        codec, size = _UNITS[self.encoding]
        return len(text.encode(codec, "surrogatepass")) // size
