"""Cuts text into tokens. Unlike `tokenize`, it never gives up, and does the same on every Python."""

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

CLOSER_OF = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(CLOSER_OF.values())
CONSTANTS = frozenset({"True", "False", "None"})
HEADER_WORDS = frozenset(
    {"if", "elif", "else", "for", "while", "def", "class", "try", "except", "finally", "with"}
)
CURLY_DOUBLE = "“”„＂"
CURLY_SINGLE = "‘’＇´"
_WIDE_BRACKETS = dict(zip("（）［］【】｛｝", "()[][]{}", strict=True))


class Kind(Enum):
    NAME = auto()
    KEYWORD = auto()
    NUMBER = auto()
    TEXT = auto()
    CURLY_TEXT = auto()
    OPEN_TEXT = auto()
    SIGN = auto()
    ODD = auto()
    NEWLINE = auto()


@dataclass(frozen=True, slots=True)
class Token:
    kind: Kind
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def nesting(self) -> int:
        """1 for a bracket that opens, -1 for one that closes, full-width ones included."""
        plain = _WIDE_BRACKETS.get(self.text, self.text)
        return (plain in CLOSER_OF) - (plain in CLOSERS)

    @property
    def is_value(self) -> bool:
        return self.kind not in (Kind.KEYWORD, Kind.SIGN, Kind.ODD, Kind.NEWLINE) or self.text in CONSTANTS

    @property
    def ends_value(self) -> bool:
        return self.is_value or self.nesting < 0

    @property
    def quote(self) -> str:
        """The quote, single or triple, that opens a text."""
        body = self.text.lstrip("rRbBuUfFtT")
        return body[:3] if body[:3] in ('"""', "'''") else body[:1]

    @property
    def quote_start(self) -> int:
        return self.start + self.text.index(self.quote)


def _pattern(*, curly_closes: bool) -> re.Pattern[str]:
    prefix = "(?i:[rbuf]|[bf]r|r[bf])?"
    mixed = (
        rf"""|"[^"\n{CURLY_DOUBLE}]*+[{CURLY_DOUBLE}]|'[^'\n{CURLY_SINGLE}]*+[{CURLY_SINGLE}]"""
        if curly_closes
        else ""
    )
    kinds = {
        "SKIP": r"[ \t\f]+|\#[^\n]*|\\\n",
        "NEWLINE": r"\n",
        "CURLY_TEXT": rf"""{prefix}(?:[{CURLY_DOUBLE}][^"\n{CURLY_DOUBLE}]*+["{CURLY_DOUBLE}]"""
        rf"""|[{CURLY_SINGLE}](?:[^'\n{CURLY_SINGLE}]|(?<=[a-z])’(?=[a-z]))*+['{CURLY_SINGLE}]{mixed})""",
        "TEXT": rf"""{prefix}(?:(?P<triple>"{{3}}|'{{3}})(?:\\.|(?!(?P=triple))[^\\])*+(?P=triple)"""
        r"""|(?!"{3}|'{3})(?P<single>["'])(?:\\.|(?!(?P=single))[^\\\n])*+(?P=single))""",
        "OPEN_TEXT": rf"""{prefix}(?:(?:"{{3}}|'{{3}}).*|["'][^\n]*)""",
        "NUMBER": r"0[xXoObB][0-9a-fA-F_]+"
        r"|(?:[0-9][0-9_]*\.?[0-9_]*|\.[0-9][0-9_]*)(?:[eE][+-]?[0-9]+)?[jJ]?",
        "NAME": r"[A-Za-z_][A-Za-z0-9_]*",
        "SIGN": r"[=!]==|\.\.\.|(?:\*\*|//|>>|<<)=?|&&|\|\||\+\+|--|=[<>!]|<>|->|[-+*/%&|^@<>=!:]=|[!-~]",
        "ODD": ".",
    }
    return re.compile("|".join(f"(?P<{kind}>{form})" for kind, form in kinds.items()), re.DOTALL)


_STRICT = _pattern(curly_closes=False)
_LENIENT = _pattern(curly_closes=True)


def scan(text: str, position: int = 0, *, curly_closes: bool = False) -> Iterator[Token]:
    """Yield the tokens from `position` on. With `curly_closes`, a curly quote may close a straight one."""
    pattern = _LENIENT if curly_closes else _STRICT
    while match := pattern.match(text, position):
        start, position = match.span()
        if match.lastgroup == "SKIP":
            continue
        kind = Kind[str(match.lastgroup)]
        if kind is Kind.NAME or (kind is Kind.ODD and match[0].isidentifier()):
            while position < len(text) and f"_{text[position]}".isidentifier():
                position += 1
            kind = Kind.KEYWORD if keyword.iskeyword(text[start:position]) else Kind.NAME
        yield Token(kind, text[start:position], start)


def tokens_of(text: str, *, curly_closes: bool = False) -> tuple[Token, ...]:
    return tuple(token for token in scan(text, curly_closes=curly_closes) if token.kind is not Kind.NEWLINE)


def names_in(text: str) -> frozenset[str]:
    """Return every word that could be a name, even within quotes, which broken code may have misplaced."""
    return frozenset(word for word in re.findall(r"[^\W\d]\w*", text) if not keyword.iskeyword(word))
