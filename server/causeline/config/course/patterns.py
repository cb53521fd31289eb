"""A course's regular expressions, which must not be able to hang or swamp the process that reads them."""

import re
import warnings
from functools import lru_cache

from causeline.core import UnavailableError, printable

_SECONDS = 1.0
_LARGEST = 100_000
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(\d*),?\d*\}|.", re.DOTALL)


class SlowPatternError(UnavailableError):
    """The search was given up, so the test counts neither way."""


def check_pattern(pattern: str) -> None:
    """Raise ValueError for an unusable pattern. Its message completes a sentence about the pattern's key."""
    import regex

    if "\b" in pattern:
        raise ValueError("has \\b in double quotes, where it is a backspace; use 'single quotes'")
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern.rstrip())
        if _unrolled_size(pattern) > _LARGEST:
            raise OverflowError
        regex.compile(pattern.rstrip())
    except (re.error, regex.error) as error:
        raise ValueError(
            f"is not a regular expression: {error}; put \\ before a sign that stands for itself"
        ) from error
    except (OverflowError, RecursionError) as error:
        raise ValueError("is too large a regular expression; use * or + in place of large counts") from error


def _unrolled_size(pattern: str) -> int:
    """Return a pattern's size with each counted repeat written out, as the `regex` library stores it."""
    sizes, last = [0], 0
    for token in _TOKEN.finditer(pattern):
        if token[0] == "(":
            sizes.append(0)
            continue
        if token[1]:
            sizes[-1] -= last
            last *= max(int(token[1]), 1)
        else:
            last = sizes.pop() if token[0] == ")" and len(sizes) > 1 else 1
        sizes[-1] += last
    return sum(sizes)


@lru_cache(maxsize=32)
def is_found(pattern: str, output: str) -> bool:
    """Whether the pattern is in the output. As in CodeRunner, ^ and $ match at each line, . a line break."""
    import regex  # Unlike `re`, it can give up.

    flags = regex.MULTILINE | regex.DOTALL
    try:
        return regex.search(pattern.rstrip(), output, flags, timeout=_SECONDS, concurrent=True) is not None
    except (TimeoutError, MemoryError) as error:
        raise SlowPatternError(
            f"The tests can't be judged: the course file's pattern {printable(pattern.rstrip()[:80])} takes "
            "too long on this output. The instructor can mend that by taking out repeats within repeats."
        ) from error
