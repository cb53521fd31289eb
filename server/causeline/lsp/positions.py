"""Between our spans, which count code points, and the editor's positions, which count units of its choice."""

from dataclasses import dataclass

from lsprotocol import types

from causeline import Document, Span

# For each position encoding: a codec without a byte order mark, and the bytes in one unit.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass(frozen=True)
class Positions:
    document: Document
    encoding: str

    def range(self, span: Span) -> types.Range:
        span = self.document.clamp(span)
        return types.Range(
            start=self._position(span.line, span.column), end=self._position(span.end_line, span.end_column)
        )

    def place(self, position: types.Position) -> tuple[int, int]:
        """Our line and column. Inside a character means at its start, and past a line's end, at its end."""
        line = position.line + 1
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
        """A byte order mark is no part of our first line, but an editor that sent one counts it."""
        return "\ufeff" if line == 1 and self.document.text.startswith("\ufeff") else ""

    def _length(self, text: str) -> int:
        codec, size = _UNITS[self.encoding]
        return len(text.encode(codec, "surrogatepass")) // size
