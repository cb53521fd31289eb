"""Names that a program can use although nothing in its text binds them."""

import ast
from dataclasses import dataclass
from functools import lru_cache

from causeline.source.python import OUR_PYTHON, Python
from causeline.source.queries import imported_modules
from causeline.source.scopes import Scopes
from causeline.source.windows import WINDOW_NAMES

# Importing these has no side effect, so we can look at what they offer.
PLAIN_MODULES = (
    *("math", "random", "string", "time", "itertools", "functools", "collections", "operator"),
    *("heapq", "bisect", "statistics", "fractions", "decimal", "datetime", "copy", "re"),
)
# The modules whose `*` import defines known names.
KNOWN_MODULES = (*PLAIN_MODULES, *WINDOW_NAMES)
# For telling Python's words from the student's. Whether a name exists is for `Program.python` to say.
BUILTIN_NAMES = OUR_PYTHON.builtin_names
METHOD_NAMES = frozenset(name for kind in (str, list, dict, set) for name in dir(kind) if name[0] != "_")
PLAIN_ATTRIBUTES = frozenset(name for kind in (str, list, dict, set, int, float) for name in dir(kind))
_TELLING = ast.stmt | ast.Name


@dataclass(frozen=True)
class ExternalNames:
    names: frozenset[str]
    """The names defined by a prelude, a `*` import, type parameters, or code that could not be read."""
    lost_names: frozenset[str]
    """The names from the unreadable code alone. These may be local variables too."""
    has_unknown_names: bool
    """Whether any name at all might be defined, as after `exec` or a library's `*` import."""
    libraries: frozenset[str]
    """The imported modules that are not in the standard library."""
    python: Python = OUR_PYTHON

    def may_define(self, name: str) -> bool:
        return self.has_unknown_names or name in self.names or name in self.python.builtin_names


def public_names(module_name: str, python: Python = OUR_PYTHON) -> list[str]:
    if module_name in WINDOW_NAMES:
        return WINDOW_NAMES[module_name].split()
    return python.public_names(module_name)


def find_external_names(
    scopes: Scopes, given: frozenset[str], lost: frozenset[str], python: Python = OUR_PYTHON
) -> ExternalNames:
    """Return a program's external names. `given` are a prelude's, and `lost` those of unreadable code."""
    names, modules, has_unknown_names = {*given, *lost}, set[str](), "*" in given
    for node in scopes.nodes():
        if not isinstance(node, _TELLING):
            continue
        if isinstance(node, ast.stmt):
            modules.update(module.partition(".")[0] for module in imported_modules(node))
        match node:
            case ast.ImportFrom(module=str(module), names=[ast.alias(name="*")]) if module in KNOWN_MODULES:
                names.update(public_names(module, python))
            case ast.ImportFrom(names=[ast.alias(name="*")]):
                has_unknown_names = True
            case ast.Name(id="exec" | "globals" | "locals" | "vars") if node not in scopes.variable:
                has_unknown_names = True
            case ast.stmt():
                # The `T` of `class Box[T]` has a scope of its own, around the bases and the methods.
                names.update(each.name for each in getattr(node, "type_params", ()))
    # Pygame Zero puts its names, such as `screen`, among the built-ins.
    has_unknown_names |= not modules.isdisjoint({"pgzrun", "builtins"})
    return ExternalNames(
        frozenset(names), lost, has_unknown_names, frozenset(modules - python.standard_modules), python
    )


@lru_cache(maxsize=16)
def names_defined_by(prelude: str) -> frozenset[str]:
    """Return the global names that valid code defines, with "*" among them if some can't be known."""
    scopes = Scopes(ast.parse(prelude))
    external = find_external_names(scopes, frozenset(), frozenset())
    return external.names.union(scopes.module.variables, "*" * external.has_unknown_names)
