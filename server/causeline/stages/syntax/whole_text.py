"""Mistakes that spoil the whole text, so that it can't even be cut into statements."""

import re

from causeline.core import Document
from causeline.stages.syntax.parsed import Collector, mistake
from causeline.stages.syntax.pasted import without_pasted_lines
from causeline.stages.syntax.statements import Statement
from causeline.stages.syntax.tokens import Kind, Token, scan

_TRIPLE_QUOTES = ('"' * 3, "'" * 3)
_UNREADABLE = re.compile("[\0\ud800-\udfff]")
_LEADS_TO_TEXT = re.compile(r"(?:[=(]|\breturn|^\s*(?:def|class)\b.*:\s*)[ \t]*[rf]?\Z", re.MULTILINE)


def readable_source(document: Document, collector: Collector) -> str:
    """Return the source without unreadable characters or pasted lines, up to an unclosed triple quote."""
    source = document.source
    whole = Statement(1, "", source)
    if match := _UNREADABLE.search(source):
        code = f"U+{ord(match[0]):04X}"
        collector.mistakes.append(mistake("unreadable-character", whole.span(*match.span()), code=code))
        if len(_UNREADABLE.findall(source)) > 3:
            # Most likely no program at all, or one in another encoding.
            collector.lose(source)
            return ""
        source = _UNREADABLE.sub("\u200b", source)
        collector.groups["invisible-character", "\u200b"] = len(collector.mistakes) - 1
    if token := _unclosed_triple_quote(source):
        span = whole.span(token.quote_start, token.quote_start + 3)
        collector.mistakes.append(mistake("unclosed-quote", span, "triple", quote=token.quote))
        # There is no telling where the text was meant to end.
        collector.lose(source[token.start :])
        source = source[: token.start] + "_"
    return without_pasted_lines(source, collector)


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
