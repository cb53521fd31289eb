"""Prose that keeps code apart, so that each front end can show a student's text as mere text."""

import re
import unicodedata
from dataclasses import dataclass

_MARKDOWN_SIGNS = re.compile(r"([\\`*_\[\]()<>#|~&!$])")
_UNSEEN_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})


def printable(text: str) -> str:
    """Return the text with control characters spelt out, so that none can steer a terminal or hide text."""
    if text.isprintable():
        return text
    return "".join(
        ascii(character)[1:-1] if unicodedata.category(character) in _UNSEEN_CATEGORIES else character
        for character in text
    )


@dataclass(frozen=True)
class Piece:
    text: str
    is_code: bool = False

    def markdown(self) -> str:
        if not self.is_code:
            return _MARKDOWN_SIGNS.sub(r"\\\1", self.text)
        fence = "`" * (max(map(len, re.findall("`+", self.text)), default=0) + 1)
        padding = " " if len(fence) > 1 or not self.text else ""
        return f"{fence}{padding}{self.text}{padding}{fence}"


@dataclass(frozen=True)
class Words:
    """One line of prose. Its pieces hold no control characters."""

    pieces: tuple[Piece, ...]

    def __str__(self) -> str:
        return "".join(f"`{piece.text}`" if piece.is_code else piece.text for piece in self.pieces)

    def markdown(self) -> str:
        return "".join(piece.markdown() for piece in self.pieces)


def counted(number: int, noun: str) -> str:
    """Return a count such as "2 files". It is English only, for the instructors' commands."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
