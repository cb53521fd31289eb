"""Texts that don't end where they should, or hold something that Python can't read."""

import re
from collections.abc import Iterator

from causeline.source.patches import Patch
from causeline.stages.syntax.fragment import Fragment, Slip, insert, swap
from causeline.stages.syntax.tokens import CLOSER_OF, Kind, Token

_CODE_AFTER_TEXT = re.compile(r"[\s,:+%)\]}]*$")
_LONGEST_TEXT = 10
_BETWEEN_BRACES = {
    "backslash": r"""\{[^{}'"]*['"][^{}'"]*\\""",
    "format": r"\{[A-Za-z_][\w.]*[ ,;]?\.\d+f\}",
    "conversion": r"\{[^{}'\"]*!(?![rsa][:}]|=)",
}


def unclosed_quote(fragment: Fragment) -> Iterator[Slip]:
    unclosed = next((token for token in fragment.tokens if token.kind is Kind.OPEN_TEXT), None)
    if unclosed is None:
        return
    line_start = fragment.text.rfind("\n", 0, unclosed.start) + 1
    # One lost quote turns the rest of its line inside out, so any text on the line may be the culprit.
    texts = [
        (index, token)
        for index, token in enumerate(fragment.tokens)
        if token.kind in (Kind.TEXT, Kind.OPEN_TEXT)
        and line_start <= token.start <= unclosed.start
        and token.quote == unclosed.quote
    ]
    yield from apostrophe(fragment)
    yield from text_over_lines(fragment)
    for index, token in texts:
        if "\\" + token.quote in token.text:
            position = token.start + token.text.rindex("\\" + token.quote)
            yield _slip(token, "escaped", [insert(position, "\\")], position)
        before, after = fragment.at(index - 1), fragment.at(index + 1)
        if before.end == token.start and (before.is_value or before.text in ("!", "?", ".")):
            yield from _unopened(fragment, index)
        if token is unclosed or (after.start == token.end and after.text not in (",", ")", "]", "}", ":")):
            yield from _closings(fragment, token)


def _slip(token: Token, variant: str, patches: list[Patch], start: int | None = None) -> Slip:
    start, end = (token.start, token.end) if start is None else (start, start + 2)
    if variant == "unopened":
        start, end = token.quote_start, token.quote_start + 1
    return Slip("unclosed-quote", start, end, patches, variant, {"quote": token.quote}, is_guess=True)


def _closings(fragment: Fragment, token: Token) -> Iterator[Slip]:
    text = token.text if token.kind is Kind.OPEN_TEXT else token.text[:-1]
    opening = token.quote_start - token.start + 1
    tail = _CODE_AFTER_TEXT.search(text, max(opening, len(text) - 20))
    places = [*range(tail.start() if tail else len(text), len(text) + 1)]
    places += [match.start() for match in re.finditer(r"[,:)\]}]", text)][:8]
    for place in places:
        yield _slip(token, "", [insert(token.start + place, token.quote)])
    if token is fragment.last:
        closers, holder = "", fragment.holders[-1]
        while holder is not None:
            closers += CLOSER_OF.get(fragment.at(holder).text, "")
            holder = fragment.holders[holder]
        yield _slip(token, "", [insert(token.end, token.quote + closers)])


def _unopened(fragment: Fragment, index: int) -> Iterator[Slip]:
    token = fragment.at(index)
    for before in reversed(fragment.tokens[max(index - 20, 0) : index]):
        if before.kind is Kind.TEXT:
            return
        if before.text in ("(", "[", "{", ",", ":", "=", "==", "!=", "+", "return", "in"):
            yield _slip(token, "unopened", [insert(before.end, token.quote)])


def apostrophe(fragment: Fragment) -> Iterator[Slip]:
    """Yield a slip for an apostrophe that ends its text early, as in `'It's late'`."""
    for token in fragment.tokens:
        if token.kind is Kind.TEXT and token.quote == "'":
            marks = re.compile(r"(?<=[A-Za-z])'(?=(?:[stdm]|re|ve|ll|clock|[A-Z][a-z]+)\b)")
            if marks.match(fragment.text, token.end - 1):
                patches = [insert(mark.start(), "\\") for mark in marks.finditer(fragment.text, token.start)]
                yield Slip("apostrophe-in-text", token.end - 1, token.end, patches)
                return


def doubled_quotes(fragment: Fragment) -> Iterator[Slip]:
    """Yield a slip for two quotes at each end of a text, which Python reads as words between empty texts."""
    empty = [token for token in fragment.tokens if token.text in ('""', "''")]
    if len(empty) == 2 and fragment.text[empty[0].end : empty[0].end + 1].isalnum():
        patches = [swap(token, token.quote) for token in empty]
        yield Slip("doubled-quotes", empty[0].start, empty[1].end, patches, facts={"quote": empty[0].quote})


def text_over_lines(fragment: Fragment) -> Iterator[Slip]:
    """Yield a slip for a text in ordinary quotes that is closed on a later line."""
    token = next((token for token in fragment.tokens if token.kind is Kind.OPEN_TEXT), None)
    if token and (closing := fragment.text.find(token.quote, token.end)) >= 0:
        lines = fragment.text.count("\n", token.start, closing)
        if lines <= _LONGEST_TEXT:
            patches = [insert(position, token.quote * 2) for position in (token.quote_start, closing)]
            yield _slip(token, "over-lines", patches)


def unreadable_text(fragment: Fragment) -> Iterator[Slip]:
    """Yield slips for an f-string's braces, or for a backslash that starts an escape such as `\\U`."""
    for index, token in enumerate(fragment.tokens):
        is_formatted = (
            token.kind is Kind.TEXT and "f" in token.text[: token.quote_start - token.start].lower()
        )
        is_suspect = is_formatted or (token.kind is Kind.TEXT and "\\" in token.text)
        if not is_suspect or not fragment.with_text(token.text).rejection:
            continue
        escape = re.search(r"\\[UuxN]", token.text)
        if escape and not fragment.with_text(token.text.replace("\\", "/")).rejection:
            start, end = token.start + escape.start(), token.start + escape.end()
            patches = [swap(token, "''")]
            yield Slip("backslash-in-text", start, end, patches, facts={"escape": escape[0]}, is_guess=True)
        elif is_formatted:
            yield from _format_slips(fragment, index)
        return


def _format_slips(fragment: Fragment, index: int) -> Iterator[Slip]:
    token = fragment.at(index)
    surplus = _open_braces(token.text)
    for later in fragment.tokens[index + 1 : index + 20]:
        if surplus > 0 and later.kind is Kind.TEXT and "}" in later.text.partition("{")[0]:
            patches, facts = [Patch(token.start, later.end, "''")], {"quote": token.quote}
            yield Slip("broken-f-string", token.start, later.end, patches, "quotes", facts, is_guess=True)
    variant = "unclosed" if surplus > 0 else "unopened" if surplus < 0 else ""
    if not surplus and re.search(r"\{\s*\}", token.text):
        variant = "empty"
    elif not surplus:
        variant = next((name for name, form in _BETWEEN_BRACES.items() if re.search(form, token.text)), "")
    yield Slip("broken-f-string", token.start, token.end, [swap(token, "''")], variant, is_guess=True)


def _open_braces(text: str) -> int:
    """Return how many braces an f-string leaves open, or -1 if it closes one too many. `{{` is no brace."""
    depth = 0
    for braces in re.findall(r"\{+|\}+", text):
        if braces[0] == "{":
            depth += len(braces) if depth else len(braces) % 2
        elif (depth := depth - len(braces)) < 0:
            if depth % 2:
                return -1
            depth = 0
    return depth
