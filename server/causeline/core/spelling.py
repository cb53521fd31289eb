"""Finding the word that a misspelt one was meant to be."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

_SHORTEST_GUESSED = 3
_LEAST_LIKENESS = 0.8


def near_word(word: str, candidates: Iterable[str]) -> str | None:
    """Return the candidate most like the word, if it is so close that a typing slip explains the rest."""
    scored = ((_likeness(word, candidate), candidate) for candidate in candidates if candidate != word)
    likeness, best = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    return best if likeness >= _LEAST_LIKENESS else None


def _likeness(word: str, candidate: str) -> float:
    word, candidate = word.casefold(), candidate.casefold()
    if word == candidate:
        return 1.0
    if min(len(word), len(candidate)) < _SHORTEST_GUESSED:
        return 0.0
    matcher = SequenceMatcher(None, word, candidate)
    if matcher.quick_ratio() < _LEAST_LIKENESS - 0.1:
        return 0.0
    # One wrong or swapped letter costs a short word too much of its ratio.
    differing = sum(a != b for a, b in zip(word, candidate, strict=False))
    is_one_slip = len(word) == len(candidate) and differing <= (2 if sorted(word) == sorted(candidate) else 1)
    return max(matcher.ratio(), _LEAST_LIKENESS if is_one_slip else 0.0)


def near_key(key: str, keys: Sequence[str]) -> str | None:
    """Return the key that was probably meant. Keys are `repr`s, and `1` is near to `'1'`."""
    bare = {known.strip("'"): known for known in keys}
    return bare.get(key.strip("'")) or bare.get(near_word(key.strip("'"), bare) or "")
