"""Reduces names and docstrings to the words that say what a function does."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_TITLE = re.compile(r"^\s*(?::\w|@\w|(?:Args|Arguments|Parameters|Returns|Raises|Examples?):?\s*$)", re.M)
_SAME = {
    "max": "maximum largest biggest greatest highest larger bigger greater",
    "min": "minimum smallest lowest least smaller",
    "average": "avg mean",
    "list": "array arr lst",
    "number": "num integer int",
    "string": "str text",
    "item": "element value",
    "is": "are check checker whether",
    "sum": "total",
    "reverse": "reversed rev",
    "character": "char",
    "dictionary": "dict",
    "frequency": "frequencies freq",
    "index": "idx",
    "count": "counter",
    "rectangle": "rect",
    "km": "kilometer kilometre",
    "cm": "centimeter centimetre",
    "kg": "kilogram kilo",
    "meter": "metre",
    "inch": "inche",
    "one": "1",
    "two": "2",
    "three": "3",
    "thirteen": "13",
}
_USUAL = {other: word for word, others in _SAME.items() for other in others.split()}
_PREFIXES = ("get", "find", "calculate", "calc", "compute", "convert", "my")
_FILLERS = frozenset(
    {*_PREFIXES, "of", "the", "a", "an", "in", "if", "do", "func", "function", "fn", "v", "version", "simple"}
    | {"recursive", "recursively", "recursion", "recur", "rec", "iterative", "iteratively", "iter", "loop"}
    | {"for", "while", "using", "with", "naive", "fast", "slow", "calculator", "converter", "algorithm"}
)
# Words that any docstring may use without describing a different task.
_PLAIN_TEXT = """
return returns given give take taken accept this that it its is be been and or to from as by on at into each
true false none otherwise else not boolean bool float number string list item input output result argument
parameter passed provided specified determine test tell decide work out when which how many there has have
non empty nonempty negative positive whole natural new copy place order ascending increasing sorted sequence
found present position index target all degree temperature equivalent corresponding method implement perform
should will we can use two three nth n th one called containing contain
"""


def words_in(text: str) -> list[str]:
    """Return the words of a name or a text: in small letters, singular, and each in its usual spelling."""
    words = (word.lower() for word in _WORD.findall(text))
    singular = (
        word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] not in "su" else word for word in words
    )
    return [_USUAL.get(word, word) for word in singular]


def telling_words(text: str) -> list[str]:
    """Return the words without those, such as "get" and "recursive", that any function's name may have."""
    return [word for word in words_in(text) if word not in _FILLERS]


_PLAIN = frozenset(words_in(_PLAIN_TEXT))


def keys_of(name: str) -> list[str]:
    """Return the forms under which a name is filed: its words in any order, and run together."""
    words = telling_words(name)
    if not words:
        return [name.lower()]
    # The order of the words matters only in a conversion, and in the likes of "square of sum".
    is_nested = "sum" in words and not {"square", "cube"}.isdisjoint(words)
    ordered = words if is_nested or {"to", "from"} & {*words} else sorted(words)
    return [" ".join(ordered), "".join(words), name.lower().replace("_", "")]


def keys_to_try(name: str) -> Iterable[list[str]]:
    """Yield the keys of a student's name, and then those of ever freer readings of it."""
    name = re.sub(r"(?<=[A-Za-z])_?2_?(?=[A-Za-z])", "_to_", name)
    bare = name.rstrip("0123456789_")
    yield keys_of(name)
    yield keys_of(bare)
    yield keys_of("_".join(word for word in words_in(bare) if word not in ("number", "item")))
    yield keys_of(re.sub(f"^(?:{'|'.join(_PREFIXES)})", "", re.sub("^check", "is", bare.lower())))


def described_by(docstring: str) -> set[str]:
    """Return the telling words of a docstring, up to any list of its parameters."""
    return set(telling_words(_TITLE.split(docstring)[0].replace("-1", "")))


def says_more(described: set[str], expected: Iterable[str]) -> bool:
    """Whether a docstring has words beyond the expected and everyday ones, and so may set another task."""
    return bool(described - _PLAIN - set(expected))
