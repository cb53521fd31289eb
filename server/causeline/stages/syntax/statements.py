"""A program's statements, found even where brackets and quotes don't pair up, and their placeholders."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from causeline.core import Span
from causeline.source.python import OUR_PYTHON, Python
from causeline.stages.syntax.fragment import Fragment
from causeline.stages.syntax.slips.quotes import text_over_lines
from causeline.stages.syntax.tokens import HEADER_WORDS, Kind, Token, scan, tokens_of

_BLANK_LINES = re.compile(r"(?:[ \t\f]*(?:#[^\n]*)?(?:\n|\Z))*+")
_INDENT = re.compile(r"[ \t\f]*")
_NEVER_IN_BRACKETS = re.compile(
    r"(assert|break|class|continue|def|del|elif|except|finally|global|import|pass|raise|return|try|while|with)"
)
_DEEPEST_NESTING = 200  # CPython's own limit
_FURTHEST_CLOSER = 60
_MOST_JOINED_LINES = 6
UNKNOWN = "_"
"""Stands for a value that was lost. It is always among the lost names."""

_HEADERS = {
    "if": "if _:",
    "elif": "elif _:",
    "else": "else:",
    "while": "while _:",
    "for": "for _ in _:",
    "try": "try:",
    "except": "except _:",
    "finally": "finally:",
    "with": "with _:",
}


@dataclass(frozen=True)
class Statement:
    """A simple statement or a block's header. `text` runs from the indentation to the end of a line."""

    line: int
    indent: str
    text: str
    is_broken: bool = False
    """Python refuses it as the student wrote it."""
    is_guess: bool = False
    """What kind of statement it is, or what block it belongs to, is our guess."""
    python: Python = OUR_PYTHON

    @cached_property
    def fragment(self) -> Fragment:
        return Fragment(self.text, python=self.python)

    @property
    def end_line(self) -> int:
        return self.line + self.text.count("\n")

    @property
    def opens_block(self) -> bool:
        return self.fragment.last.text == ":"

    @property
    def width(self) -> int:
        """The indentation as Python measures it."""
        return len(self.indent.rpartition("\f")[2].expandtabs(8))

    def span(self, start: int, end: int) -> Span:
        """Return the place in the document of a stretch of `text`."""
        return Span(*self._place(start), *self._place(min(end, len(self.text))))

    def _place(self, offset: int) -> tuple[int, int]:
        breaks = self.text.count("\n", 0, offset)
        column = offset - self.text.rfind("\n", 0, offset) - 1 if breaks else len(self.indent) + offset
        return self.line + breaks, column


@dataclass(frozen=True)
class _Row:
    """The tokens of one line, or of several if a text or a backslash joins them."""

    tokens: tuple[Token, ...]
    width: int
    end: int

    @property
    def nesting(self) -> int:
        return sum(token.nesting for token in self.tokens)


def split(source: str, python: Python = OUR_PYTHON) -> Iterator[Statement]:
    position, line = 0, 1
    while True:
        line_start = _end_of(_BLANK_LINES, source, position)
        if line_start == len(source):
            return
        line += source.count("\n", position, line_start)
        start = _end_of(_INDENT, source, line_start)
        rows = _rows_to_balance(source, start)
        statement = Statement(line, source[line_start:start], source[start : rows[-1].end], python=python)
        if statement.fragment.rejection or statement.fragment.last.text == ",":
            text = source[start : _likely_end(source, start, rows)]
            statement = replace(statement, text=text, is_broken=bool(Fragment(text, python=python).rejection))
        yield statement
        position, line = start + len(statement.text), statement.end_line


def _end_of(pattern: re.Pattern[str], source: str, position: int) -> int:
    match = pattern.match(source, position)
    return match.end() if match else position


def _rows(source: str, start: int) -> Iterator[_Row]:
    tokens: list[Token] = []
    for token in scan(source, start):
        if token.kind is not Kind.NEWLINE:
            tokens.append(token)
        elif tokens:
            yield _row(source, tokens, token.start)
            tokens = []
    if tokens:
        yield _row(source, tokens, len(source))


def _row(source: str, tokens: list[Token], end: int) -> _Row:
    start = tokens[0].start
    return _Row(tuple(tokens), len(source[source.rfind("\n", 0, start) + 1 : start].expandtabs(4)), end)


def _rows_to_balance(source: str, start: int) -> list[_Row]:
    """Return the rows until the brackets are closed, or until it is clear that they never will be."""
    rows: list[_Row] = []
    depth = fresh_starts = 0
    for row in _rows(source, start):
        if rows:
            fresh_starts += _starts_afresh(row, rows[-1], rows[0])
            is_named = len(row.tokens) > 1 and row.tokens[1].text in ("=", ",")
            if fresh_starts > 3 or (_NEVER_IN_BRACKETS.fullmatch(row.tokens[0].text) and not is_named):
                break
        rows.append(row)
        depth += row.nesting
        if not 0 < depth <= _DEEPEST_NESTING:
            break
    return rows or [_Row((Token(Kind.SIGN, "\\", start),), 0, start + 1)]


def _starts_afresh(row: _Row, previous: _Row, first: _Row) -> bool:
    """Whether a row inside brackets looks more like a statement of its own."""
    opening, ending = row.tokens[0], previous.tokens[-1]
    if opening.kind is Kind.KEYWORD:
        is_header = opening.text in ("if", "for", "else") and row.tokens[-1].text == ":"
        return is_header or (opening.text in ("if", "for", "from") and row.width <= first.width)
    if ending.text == ":" and first.tokens[0].kind is Kind.KEYWORD and first.tokens[0].text != "return":
        return True
    return opening.kind is Kind.NAME and row.width <= first.width and row.tokens[-1].text != ","


def _likely_end(source: str, start: int, rows: list[_Row]) -> int:
    """Return the offset at which the student probably meant an unreadable statement to end."""
    if end := _end_of_text_over_lines(source, start, rows):
        return end
    if _opens_block_with_brace(rows[0]):
        return rows[0].end
    depth = sum(row.nesting for row in rows)
    is_paired = depth <= 0 and rows[-1].tokens[0].nesting < 0
    for index in range(1, 1 if is_paired else len(rows)):
        row, previous = rows[index], rows[index - 1]
        has_ended = previous.tokens[-1].ends_value or previous.tokens[-1].text == ":"
        if _starts_afresh(row, previous, rows[0]) and (depth > 0 or has_ended):
            return previous.end
        if depth > 0 and has_ended and row.tokens[0].kind is Kind.NAME and previous.tokens[-1].text != ":":
            return previous.end
    if len(rows) == 1 and (end := _end_at_backslash(source, rows[0])):
        return end
    if len(rows) == 1 and depth == 0 and (end := _end_of_broken_line(source, start, rows[0])):
        return end
    return (depth == 0 and _end_at_lone_closer(source, rows)) or rows[-1].end


def _opens_block_with_brace(row: _Row) -> bool:
    if len(row.tokens) < 2 or row.tokens[-1].text != "{":
        return False
    before = row.tokens[-2]
    is_header = row.tokens[0].text in (*HEADER_WORDS, "}", "do") or (before.text == ")" and row.nesting == 1)
    return is_header and (before.ends_value or before.text in ("else", "try"))


def _end_of_broken_line(source: str, start: int, first: _Row) -> int | None:
    """Return the end of a statement that is whole once the indented lines below are joined to it."""
    previous = first
    for row in islice(_rows(source, first.end), _MOST_JOINED_LINES):
        opening, ending = row.tokens[0], previous.tokens[-1]
        is_unfinished = not ending.ends_value and ending.text not in (":", ",") and row.width > first.width
        if not is_unfinished and opening.text not in ("and", "or"):
            return None
        if not Fragment(" ".join(token.text for token in tokens_of(source[start : row.end]))).rejection:
            return row.end
        previous = row
    return None


def _end_of_text_over_lines(source: str, start: int, rows: list[_Row]) -> int | None:
    opening = rows[0].tokens[-1]
    if opening.kind is not Kind.OPEN_TEXT or (closing := source.find(opening.quote, opening.end)) < 0:
        return None
    end = _end_of(re.compile(".*"), source, closing)
    fragment = Fragment(source[start:end])
    return end if any(not fragment.patched(s.patches).rejection for s in text_over_lines(fragment)) else None


def _end_at_backslash(source: str, row: _Row) -> int | None:
    """Return the end of a complete line whose backslash has drawn in the next statement, if there is one."""
    for before, after in zip(row.tokens, row.tokens[1:], strict=False):
        backslash = source.find("\\\n", before.end, after.start)
        is_complete = before.ends_value or before.text == ":"
        if backslash >= 0 and is_complete and after.kind in (Kind.NAME, Kind.KEYWORD):
            is_indented = after.start - backslash - 2 > row.width
            is_rest_whole = not is_indented or not Fragment(source[after.start : row.end]).rejection
            if is_rest_whole and not Fragment(source[row.tokens[0].start : backslash]).rejection:
                return backslash + 1
    return None


def _end_at_lone_closer(source: str, rows: list[_Row]) -> int | None:
    """Return the end of a list over several lines that has lost its opening bracket, if there is one."""
    previous, depth = rows[-1], 0
    for row in islice(_rows(source, previous.end), _FURTHEST_CLOSER):
        follows_on = previous.tokens[-1].text in (",", "=") or row.tokens[0].nesting < 0
        if depth == 0 and not follows_on:
            return None
        depth += row.nesting
        if depth < 0:
            is_brace_of_block = row.tokens[0].text == "}" and previous.tokens[-1].text == ";"
            return None if is_brace_of_block else row.end
        previous = row
    return None


def placeholder(statement: Statement, *, has_block: bool) -> Statement:
    """Return an empty statement of the same kind, which keeps its block and the name that it defines."""
    fragment = statement.fragment
    word = fragment.word
    prefix = "async " if fragment.at(0).text == "async" else ""
    name = fragment.at(2 if prefix else 1)
    named = name.text if name.kind is Kind.NAME else UNKNOWN
    headers = {**_HEADERS, "def": f"{prefix}def {named}(*_, **__):", "class": f"class {named}(_):"}
    if has_block:
        headers |= {"match": "match _:", "case": "case _ if _:"}
    if word in headers and name.text != "=":
        return rewritten(statement, headers[word] + ("" if has_block else " pass"))
    if has_block:
        return replace(rewritten(statement, "if _:"), is_guess=True)
    if word == "return":
        return rewritten(statement, "return _")
    if fragment.at(0).kind is Kind.NAME and name.text == "=":
        return rewritten(statement, f"{word} = _")
    return rewritten(statement, "pass")


def rewritten(statement: Statement, code: str) -> Statement:
    """Return the statement with other code, over as many lines as before."""
    return replace(statement, text=code + "\n" * statement.text.count("\n"))
