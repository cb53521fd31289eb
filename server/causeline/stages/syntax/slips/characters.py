"""Single characters at fault: ones that Python doesn't know, such as curly quotes, and unpaired brackets."""

import re
import unicodedata
from collections.abc import Iterator

from causeline.source.patches import Patch
from causeline.stages.syntax.fragment import Fragment, Slip, insert, swap
from causeline.stages.syntax.tokens import (
    CLOSER_OF,
    CLOSERS,
    CURLY_DOUBLE,
    CURLY_SINGLE,
    Kind,
    Token,
    tokens_of,
)

_LOOK_ALIKES = {
    **dict.fromkeys(CURLY_DOUBLE, '"'),
    **dict.fromkeys(CURLY_SINGLE, "'"),
    **dict.fromkeys("−–—‐‑", "-"),
    **dict(zip("。、【】《》〈〉", ".,[]<><>", strict=True)),
}
_MATHS = {"×": "*", "✕": "*", "⋅": "*", "∗": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "!=", "½": "0.5"}
_POWER = re.compile("⁻?[⁰¹²³⁴-⁹]+")
_OPENER_OF = {closer: opener for opener, closer in CLOSER_OF.items()}


def odd_characters(fragment: Fragment) -> Iterator[Slip]:
    yield from _slips(fragment, fragment.tokens)
    if any(token.kind is Kind.OPEN_TEXT for token in fragment.tokens):
        yield from _slips(fragment, tokens_of(fragment.text, curly_closes=True))


def _slips(fragment: Fragment, tokens: tuple[Token, ...]) -> Iterator[Slip]:
    odd = [token for token in tokens if token.kind is Kind.ODD]
    if patches := [*_curly_quotes(tokens), *(swap(t, plain) for t in odd if (plain := _plain(t.text)))]:
        yield _replacing(fragment, "wrong-punctuation", sorted(patches, key=lambda patch: patch.start))
    elif unseen := [token for token in odd if not token.text.isprintable()]:
        yield _invisible(fragment, unseen)
    elif patches := [swap(token, _MATHS[token.text]) for token in odd if token.text in _MATHS]:
        yield _replacing(fragment, "maths-sign", patches)
    elif powers := [match for token in odd if (match := _POWER.match(fragment.text, token.start))]:
        yield from _powers(fragment, list({match.end(): match for match in reversed(powers)}.values())[::-1])
    elif odd:
        for stand_in in ("", "_"):
            patches = [swap(token, stand_in) for token in odd]
            facts = {"character": odd[0].text}
            yield Slip("unknown-character", odd[0].start, odd[0].end, patches, facts=facts, is_guess=True)


def _plain(character: str) -> str | None:
    if "！" <= character <= "～" and character not in _LOOK_ALIKES:
        return unicodedata.normalize("NFKC", character)
    return _LOOK_ALIKES.get(character)


def _curly_quotes(tokens: tuple[Token, ...]) -> Iterator[Patch]:
    for token in tokens:
        if token.kind is Kind.CURLY_TEXT:
            for position in (token.quote_start, token.end - 1):
                if plain := _LOOK_ALIKES.get(token.text[position - token.start]):
                    yield Patch(position, position + 1, plain)


def _replacing(fragment: Fragment, rule: str, patches: list[Patch]) -> Slip:
    pairs = {fragment.text[patch.start : patch.end]: patch.text for patch in patches}
    wrong, right = next(iter(pairs.items()))
    facts = {"wrong": wrong, "right": right, "pairs": "   ".join(map(" → ".join, pairs.items()))}
    variant = "several" if len(pairs) > 1 else ""
    return Slip(rule, patches[0].start, patches[-1].end, patches, variant, facts, is_mechanical=True)


def _invisible(fragment: Fragment, unseen: list[Token]) -> Slip:
    code_start = next((t.start for t in fragment.tokens if t.text.isprintable()), len(fragment.text))

    def blank(token: Token) -> str:
        if not token.text.isspace():
            return ""
        # As indentation, a full-width space looks like two.
        return "  " if token.text == "\u3000" and token.start < code_start else " "

    first = unseen[0]
    patches = [swap(token, blank(token)) for token in unseen]
    variant = "space" if first.text.isspace() else ""
    facts = {"code": f"U+{ord(first.text):04X}"}
    rule = "invisible-character"
    return Slip(rule, first.start, first.end, patches, variant, facts, is_mechanical=True, group=first.text)


def _powers(fragment: Fragment, powers: list[re.Match[str]]) -> Iterator[Slip]:
    """Yield slips that read `x²` as a power, or else as a name, since it may be given a value."""
    digits = [unicodedata.normalize("NFKC", power[0]).replace("−", "-") for power in powers]
    values = {token.end: token.text for token in fragment.tokens if token.is_value}
    bases = [values.get(power.start(), "") for power in powers]
    are_names = [base + power[0] in fragment.known_names for base, power in zip(bases, powers, strict=True)]
    # Take as names those that the program assigns; then also the first, as in `c² = a² + b²`; then all.
    for choice in (are_names, [True, *are_names[1:]], [True] * len(powers)):
        texts = [text if is_name else f"**{text}" for text, is_name in zip(digits, choice, strict=True)]
        patches = [Patch(*power.span(), text) for power, text in zip(powers, texts, strict=True)]
        facts = {"wrong": bases[0] + powers[0][0], "right": bases[0] + texts[0]}
        variant = "name" if choice[0] else ""
        yield Slip("raised-digit", *powers[0].span(), patches, variant, facts, group=facts["wrong"])


def unpaired_bracket(fragment: Fragment) -> Iterator[Slip]:
    opened: list[Token] = []
    for token in fragment.tokens:
        if token.text in CLOSER_OF:
            opened.append(token)
        elif token.text in CLOSERS and not opened:
            yield _unmatched(token)
            return
        elif token.text in CLOSERS and CLOSER_OF[(opener := opened.pop()).text] != token.text:
            yield from _crossed(fragment, opener, token)
            return
    if opened:
        closers = "".join(CLOSER_OF[token.text] for token in reversed(opened))
        if fragment.last.text != ":":
            yield _unclosed(opened[-1], fragment.last.end, closers)
        stops = [t for t in fragment.tokens if t.text in (":", "=") or t.kind is Kind.KEYWORD]
        for stop in [token for token in reversed(stops) if token.start > opened[-1].start][:8]:
            yield _unclosed(opened[-1], stop.start, closers)
        yield _unclosed(opened[-1], fragment.last.end, f" _{closers}")


def _crossed(fragment: Fragment, opener: Token, closer: Token) -> Iterator[Slip]:
    """Yield the slip for a closer that doesn't match: by the count, one is missing, left over or wrong."""
    surplus = sum(token.nesting for token in fragment.tokens)
    wanted = CLOSER_OF[opener.text]
    if surplus > 0:
        yield _unclosed(opener, closer.start, wanted)
    elif surplus < 0:
        yield _unmatched(closer)
    else:
        facts = {"opener": opener.text, "closer": closer.text, "wanted": wanted}
        yield Slip("mismatched-bracket", closer.start, closer.end, [swap(closer, wanted)], "", facts, True)


def _unclosed(opener: Token, position: int, closers: str) -> Slip:
    facts = {"opener": opener.text, "closer": CLOSER_OF[opener.text]}
    patches = [insert(position, closers)]
    return Slip("unclosed-bracket", opener.start, opener.end, patches, facts=facts, is_guess=True)


def _unmatched(closer: Token) -> Slip:
    facts = {"opener": _OPENER_OF[closer.text], "closer": closer.text}
    return Slip("unmatched-bracket", closer.start, closer.end, [swap(closer, "")], facts=facts, is_guess=True)
