"""Where a statement ends, so that a `%` or `!` inside brackets or quotes is never taken for a magic."""

import re
from collections.abc import Sequence

_PIECE = re.compile(
    r"""(?P<inert>\#[^\n]*
        | "{3}(?:\\.|[^\\])*?(?:"{3}|\Z) | '{3}(?:\\.|[^\\])*?(?:'{3}|\Z)
        | "(?:\\.|[^\\"\n])*"? | '(?:\\.|[^\\'\n])*'?)
    | \\\n | [^\#"'\\\n()\[\]{}]+ | .""",
    re.VERBOSE | re.DOTALL,
)


def masked_statement(text: str, start: int) -> Sequence[str]:
    """The lines of the statement at that offset, with spaces in place of its texts and comments.

    If a bracket is never closed, the statement ends with the line that it opens on.
    """
    pieces: list[str] = []
    depth, first_break = 0, None
    for match in _PIECE.finditer(text, start):
        piece = match[0]
        if piece == "\n":
            if depth <= 0:
                break
            first_break = len(pieces) if first_break is None else first_break
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        pieces.append(re.sub(".", " ", piece) if match["inert"] else piece)
    return "".join(pieces[:first_break] if depth > 0 else pieces).split("\n")
