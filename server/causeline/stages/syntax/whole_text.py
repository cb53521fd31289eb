"""Mistakes that spoil the whole text, so that it can't even be cut into statements."""

import re

from causeline.core.document import Document, Span
from causeline.stages.syntax.parsed import Collector, mistake
from causeline.stages.syntax.tokens import Kind, Token, scan

_TRIPLE_QUOTES = ('"' * 3, "'" * 3)
_UNREADABLE = re.compile("[\0\ud800-\udfff]")
_LEADS_TO_TEXT = re.compile(r"(?:[=(]|\breturn|^\s*(?:def|class)\b.*:\s*)[ \t]*[rf]?\Z", re.MULTILINE)


def readable_source(document: Document, report: Collector) -> str:
    """The source with every character in its place, up to a triple quote that is never closed."""
    source = document.source
    if match := _UNREADABLE.search(source):
        code = f"U+{ord(match[0]):04X}"
        report.mistakes.append(mistake("unreadable-character", _span(source, match.start(), 1), code=code))
        if len(_UNREADABLE.findall(source)) > 3:
            # Most likely no program at all, or one in another encoding.
            report.lose(source)
            return ""
        source = _UNREADABLE.sub("\u200b", source)
        report.habits["invisible-character", "\u200b"] = len(report.mistakes) - 1
    if token := _unclosed_triple_quote(source):
        span = _span(source, token.quote_start, 3)
        report.mistakes.append(mistake("unclosed-quote", span, "triple", quote=token.quote))
        # There is no telling where the text was meant to end.
        report.lose(source[token.start :])
        return source[: token.start] + "_"
    return source


def _unclosed_triple_quote(source: str) -> Token | None:
    if not any(quote in source for quote in _TRIPLE_QUOTES):
        return None
    texts = [t for t in scan(source) if t.kind in (Kind.TEXT, Kind.OPEN_TEXT) and len(t.quote) == 3]
    unclosed = texts.pop() if texts and texts[-1].kind is Kind.OPEN_TEXT else None
    odd_quotes = [quote for quote in _TRIPLE_QUOTES if source.count(quote) % 2]
    # Python pairs an unclosed quote with the one that opens the next text, and blames a later line.
    for token in texts:
        is_followed_by_word = source[token.end : token.end + 1].isalpha()
        is_opening = is_followed_by_word or (unclosed and _LEADS_TO_TEXT.search(token.text[3:-3][-300:]))
        if token.quote in odd_quotes and "\n" in token.text and is_opening:
            return token
    return unclosed


def _span(source: str, offset: int, length: int) -> Span:
    line = source.count("\n", 0, offset) + 1
    column = offset - source.rfind("\n", 0, offset) - 1
    return Span(line, column, line, column + length)
