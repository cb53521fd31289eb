"""A program without its comments and blank lines, which is all of it that a run can depend on."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache

# A pattern, since the tokenizer takes longer than the run that is to be saved.
_PIECE = re.compile(
    r"""(?P<text>'''(?:[^\\']|\\.|'(?!''))*+'''|"{3}(?:[^\\"]|\\.|"(?!""))*+"{3}"""
    r"""|'(?:[^\\'\n]|\\.)*+'|"(?:[^\\"\n]|\\.)*+"|\\\n)|(?P<odd>[\\\r\f\0])|#[^\r\n]*""",
    re.DOTALL,
)
_FORMAT_PREFIX = re.compile(r"(?i)(?:[ft]r?)\Z")
_READS_ITS_TEXT = re.compile(
    r"\b(?:inspect|linecache|traceback|tokenize|\w*lineno)\b|\.py\b|open\(__file__|__file__\)\.(?:read|open)"
)


@dataclass(frozen=True)
class BareCode:
    text: str
    lines: tuple[int, ...]
    """The number that each of its lines has in the program."""
    reads_itself: bool = False
    """The program may look at its own text, so nothing is left out."""

    def rank(self, line: int) -> int:
        """Return how many lines of code come before one of the program's lines."""
        return bisect_left(self.lines, line)

    def name_of(self, line: int) -> int | None:
        """Return what tells a line from the others in any version of the program. None if it has no code."""
        rank = self.rank(line)
        return rank if self.lines[rank : rank + 1] == (line,) else None if line else -1


def without_comments(code: str) -> str:
    return _PIECE.sub(lambda piece: piece["text"] or piece["odd"] or "", code) if "#" in code else code


@lru_cache(maxsize=8)
def bare_code(source: str) -> BareCode:
    is_doubtful = False

    def without_comment(piece: re.Match[str]) -> str:
        nonlocal is_doubtful
        text = piece["text"] or ""
        # From Python 3.12 on, the same quotes may stand between an f-string's braces.
        is_open = text.count("{") != text.count("}")
        is_doubtful |= bool(
            piece["odd"] or (is_open and _FORMAT_PREFIX.search(source, piece.start() - 2, piece.start()))
        )
        return text.replace("\n", "\0\n\0")  # A blank line or a space at a line's end counts in a text.

    stripped = (line.rstrip(" \t") for line in _PIECE.sub(without_comment, source).split("\n"))
    lines = {number: line for number, line in enumerate(stripped, 1) if line}
    text = "\n".join(lines.values())
    if (reads_itself := bool(_READS_ITS_TEXT.search(text))) or is_doubtful:
        return BareCode(source, tuple(range(1, source.count("\n") + 2)), reads_itself)
    return BareCode(text, tuple(lines))
