"""Brackets that don't pair up."""

from collections.abc import Iterator

from causeline.stages.syntax.fragment import Fragment, Slip, insert, swap
from causeline.stages.syntax.tokens import CLOSER_OF, CLOSERS, Kind, Token

_OPENER_OF = {closer: opener for opener, closer in CLOSER_OF.items()}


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
