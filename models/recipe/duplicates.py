"""Near-duplicates: programs that are the same up to names, comments and spacing."""

import builtins
import keyword
import re
from itertools import pairwise

# Not `tokenize`, which gives up on many programs that don't compile.
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\r\n]*)
    |(?P<quote>"{3}|'{3})(?P<long>[\s\S]*?)(?P=quote)
    |(?P<mark>["'])(?P<short>(?:\\.|[^\\\r\n])*?)(?P=mark)
    |\w+|\S""",
    re.VERBOSE,
)
_FIELD = re.compile(r"(?<=\{)[^{}]*(?=\})")
_CONVERSIONS = ("int", "float", "eval")


def skeleton(code: str) -> tuple[str, ...]:
    """Return the tokens with the author's own names numbered, which is what near-duplicates share."""
    numbers: dict[str, int] = {}
    shape: list[str] = []
    for token, following in pairwise([*_tokens(code), ""]):
        is_builtin = token in _CONVERSIONS or (following == "(" and hasattr(builtins, token))
        is_fixed = keyword.iskeyword(token) or is_builtin or shape[-1:] == ["."]
        is_own_name = token.isidentifier() and not is_fixed
        shape.append(f"${numbers.setdefault(token, len(numbers))}" if is_own_name else token)
    return tuple(shape)


def _tokens(code: str) -> list[str]:
    tokens: list[str] = []
    for match in _TOKEN.finditer(code.removeprefix("\ufeff")):
        text = match["short"] if match["long"] is None else match["long"]
        if text is None:
            tokens += [] if match["comment"] else [match[0]]
        elif tokens[-1:] == ["f"]:
            tokens[-1] = '"' + _FIELD.sub("", text)
            tokens += [token for field in _FIELD.findall(text) for token in _tokens(field)]
        elif match["long"] is None or tokens[-1:] in (["="], ["("], [","], ["return"]):
            tokens.append('"' + text)  # Any other long string is a docstring, or code commented out.
    return tokens
