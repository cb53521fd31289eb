"""Names that a program can use although nothing in its text binds them."""

import ast
import builtins
import importlib
import sys
from dataclasses import dataclass
from functools import lru_cache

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
# This Python's built-ins, what `site` adds, a script's globals, and names from other versions and systems.
BUILTIN_NAMES = frozenset(dir(builtins)) - {"_"} | {
    *("exit", "quit", "help", "copyright", "credits", "license"),
    *("__file__", "__builtins__", "__annotations__", "__cached__", "__path__"),
    *("__class__", "__module__", "__qualname__", "WindowsError", "PythonFinalizationError"),
}
METHOD_NAMES = frozenset(name for kind in (str, list, dict, set) for name in dir(kind) if name[0] != "_")


@dataclass(frozen=True)
class ExternalNames:
    names: frozenset[str]
    """The names defined by a prelude, a `*` import, or code that could not be read."""
    lost_names: frozenset[str]
    """The names from the unreadable code alone. These may be local variables too."""
    has_unknown_names: bool
    """Whether any name at all might be defined, as after `exec` or a library's `*` import."""
    libraries: frozenset[str]
    """The imported modules that are not in the standard library."""

    def may_define(self, name: str) -> bool:
        return self.has_unknown_names or name in self.names or name in BUILTIN_NAMES


def public_names(module_name: str) -> list[str]:
    if module_name in WINDOW_NAMES:
        return WINDOW_NAMES[module_name].split()
    module = importlib.import_module(module_name)
    return [name for name in getattr(module, "__all__", dir(module)) if not name.startswith("_")]


def find_external_names(scopes: Scopes, given: frozenset[str], lost: frozenset[str]) -> ExternalNames:
    """Return a program's external names. `given` are a prelude's, and `lost` those of unreadable code."""
    names, modules, has_unknown_names = {*given, *lost}, set[str](), "*" in given
    for node in scopes.nodes():
        modules.update(module.partition(".")[0] for module in imported_modules(node))
        match node:
            case ast.ImportFrom(module=str(module), names=[ast.alias(name="*")]) if module in KNOWN_MODULES:
                names.update(public_names(module))
            case ast.ImportFrom(names=[ast.alias(name="*")]):
                has_unknown_names = True
            case ast.Name(id="exec" | "globals" | "locals" | "vars") if node not in scopes.variable:
                has_unknown_names = True
    # Pygame Zero puts its names, such as `screen`, among the built-ins.
    has_unknown_names |= not modules.isdisjoint({"pgzrun", "builtins"})
    return ExternalNames(
        frozenset(names), lost, has_unknown_names, frozenset(modules - sys.stdlib_module_names)
    )


@lru_cache(maxsize=16)
def names_defined_by(prelude: str) -> frozenset[str]:
    """Return the global names that valid code defines, with "*" among them if some can't be known."""
    scopes = Scopes(ast.parse(prelude))
    external = find_external_names(scopes, frozenset(), frozenset())
    return external.names.union(scopes.module.variables, "*" * external.has_unknown_names)
