import pytest
from lsprotocol.types import Position, Range

from causeline import Document, Span
from causeline.lsp.positions import Positions

TEXT = "# \f\u2028\r\n名😀é = x\r"


@pytest.mark.parametrize(("encoding", "start"), [("utf-8", 12), ("utf-16", 7), ("utf-32", 6)])
def test_both_directions(encoding, start):
    positions = Positions(Document(TEXT), encoding)

    assert positions.range(Span(2, 6, 2, 7)) == Range(Position(1, start), Position(1, start + 1))
    for column in range(8):
        assert positions.place(positions.range(Span(2, column, 2, column)).start) == (2, column)


def test_inside_a_character_and_past_the_end():
    positions = Positions(Document(TEXT), "utf-16")

    assert positions.place(Position(1, 2)) == (2, 1)
    assert positions.place(Position(1, 99)) == (2, 7)
    assert positions.place(Position(9, 3)) == (10, 0)
    assert positions.range(Span(9, 0, 9, 5)) == Range(Position(2, 0), Position(2, 0))


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 3), ("utf-16", 1)])
@pytest.mark.parametrize(("text", "column"), [("\ufeffx", 0), ("\ud83dx", 1)], ids=["bom", "surrogate"])
def test_odd_characters_count_as_the_editor_counts_them(encoding, width, text, column):
    positions = Positions(Document(text), encoding)

    assert positions.range(Span(1, column, 1, column + 1)).start == Position(0, width)
    assert positions.place(Position(0, width)) == (1, column)
