"""What `require` and `forbid` may list: the constructs of the language, and names."""

import keyword
import sys

from causeline.core import near_word
from causeline.source.external_names import BUILTIN_NAMES, METHOD_NAMES

CONSTRUCTS = (
    *("recursion", "loop", "for", "while", "comprehension", "if", "break", "continue"),
    *("def", "return", "lambda", "yield", "class", "import", "global", "nonlocal"),
    *("try", "raise", "assert", "with", "match", "slice", "f-string", "list", "dict", "set"),
)
_SYNONYMS = {
    **dict.fromkeys(("recursive", "recurse"), "recursion"),
    **dict.fromkeys(("function", "functions"), "def"),
    **dict.fromkeys(("elif", "else"), "if"),
    **dict.fromkeys(("except", "finally"), "try"),
    "iteration": "loop",
    "dictionary": "dict",
    "slicing": "slice",
    "classes": "class",
    "from": "import",
}


def known_construct(entry: str) -> str:
    """Return the entry, unless it looks like a slip, which would forbid nothing or require the impossible."""
    name = entry.removesuffix("()")
    if entry in CONSTRUCTS:
        return entry
    if meant := _SYNONYMS.get(name) or (name in CONSTRUCTS and keyword.iskeyword(name) and name):
        raise ValueError(f"is `{entry}`, which is not a construct; write `{meant}`")
    parts = name.removeprefix(".").split(".")
    is_name = all(part.isidentifier() and not keyword.iskeyword(part) for part in parts)
    if not is_name or (name.startswith(".") and len(parts) > 1):
        words = (near_word(word, CONSTRUCTS) or word for word in (name, *name.lower().split()))
        near = next((word for word in words if word in CONSTRUCTS), None)
        choices = f"a name such as `sorted`, `.sort` or `math.sqrt`, or one of {', '.join(CONSTRUCTS)}"
        raise ValueError(f"is `{entry}`, which is not a construct; write {f'`{near}`' if near else choices}")
    if entry.isidentifier() and entry not in BUILTIN_NAMES and entry not in sys.stdlib_module_names:
        near = (
            f".{entry}" if entry in METHOD_NAMES else near_word(entry, (*CONSTRUCTS, *sorted(BUILTIN_NAMES)))
        )
        if near:
            raise ValueError(
                f"is `{entry}`, which Python doesn't have; write `{near}`, "
                f"or `{entry}()` if you mean a function or module of that name"
            )
    return entry
