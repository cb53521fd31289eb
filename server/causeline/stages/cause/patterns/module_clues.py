"""The places and facts that the tables use for imports and modules."""

import ast

from causeline.core import near_word
from causeline.stages.cause.patterns import modules
from causeline.stages.cause.patterns.clues import Clues, Vocabulary

_MOST_NAMES = 8


def _import(clues: Clues) -> tuple[ast.stmt, str] | None:
    return modules.import_of(clues.scopes, clues.place("value"))


def _module(clues: Clues) -> str | None:
    """Return the module that the entry's value is, or is taken from."""
    if not (found := _import(clues)):
        return None
    return found[0].module if isinstance(found[0], ast.ImportFrom) else found[1]


def _names(clues: Clues) -> list[str]:
    return modules.names_in(clues.scopes, str(clues.fact("module")), clues.python)


def _home(clues: Clues) -> str | None:
    """Return the first taught module that has `name`."""
    name = clues.given["name"]
    return next(
        (each for each in modules.TAUGHT if name in modules.names_in(clues.scopes, each, clues.python)), None
    )


def _own_names(clues: Clues) -> str | None:
    is_own = modules.own_file(clues.scopes, str(clues.fact("module")))
    names = _names(clues) if is_own else []
    return ", ".join(names[:_MOST_NAMES] + ["…"] * (len(names) > _MOST_NAMES)) or None


VOCABULARY = Vocabulary(
    places={
        "import": lambda clues: found[0] if (found := _import(clues)) else None,
    },
    facts={
        "module": _module,
        "imported": lambda clues: found[1] if (found := _import(clues)) else None,
        "near_name": lambda clues: near_word(clues.given["name"], _names(clues)),
        "in_module": lambda clues: name if (name := clues.given["name"]) in _names(clues) else None,
        "own_names": _own_names,
        "home": _home,
        "namesake": lambda clues: modules.namesake_in(
            clues.scopes, str(clues.fact("module")), clues.given.get("name", ""), clues.python
        ),
    },
)
