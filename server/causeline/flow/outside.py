"""Names that a program can use although nothing in its text binds them."""

import ast
import importlib
import sys
from dataclasses import dataclass
from functools import lru_cache

from causeline.builtin_names import BUILTIN_NAMES
from causeline.flow.scopes import Scopes

# Importing these has no side effect, so we can look at what they offer.
PLAIN_MODULES = (
    *("math", "random", "string", "time", "itertools", "functools", "collections", "operator"),
    *("heapq", "bisect", "statistics", "fractions", "decimal", "datetime", "copy", "re"),
)


@dataclass(frozen=True)
class Outside:
    names: frozenset[str]
    """Given by a prelude, a `*` import, or code that could not be read."""
    lost_names: frozenset[str]
    """Those of the unreadable code alone, which may be local too."""
    has_unknown_names: bool
    libraries: frozenset[str]
    """The imported modules that are not in the standard library."""

    def may_define(self, name: str) -> bool:
        return self.has_unknown_names or name in self.names or name in BUILTIN_NAMES


def public_names(module_name: str) -> list[str]:
    module = importlib.import_module(module_name)
    return [name for name in getattr(module, "__all__", dir(module)) if not name.startswith("_")]


def imported_modules(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    return ["." * node.level + (node.module or "")] if isinstance(node, ast.ImportFrom) else []


def survey_outside(scopes: Scopes, given: frozenset[str], lost: frozenset[str]) -> Outside:
    names, modules, has_unknown_names = {*given, *lost}, set[str](), "*" in given
    for node in scopes.nodes():
        modules.update(module.partition(".")[0] for module in imported_modules(node))
        match node:
            case ast.ImportFrom(module=str(module), names=[ast.alias(name="*")]) if module in PLAIN_MODULES:
                names.update(public_names(module))
            case ast.ImportFrom(names=[ast.alias(name="*")]):
                has_unknown_names = True
            case ast.Name(id="exec" | "globals" | "locals" | "vars") if node not in scopes.variable:
                has_unknown_names = True
    # Pygame Zero puts its names, such as `screen`, among the built-ins.
    has_unknown_names |= not modules.isdisjoint({"pgzrun", "builtins"})
    return Outside(frozenset(names), lost, has_unknown_names, frozenset(modules - sys.stdlib_module_names))


@lru_cache(maxsize=16)
def names_defined_by(prelude: str) -> frozenset[str]:
    """The names that some valid code leaves behind, with "*" if they can't all be told."""
    scopes = Scopes(ast.parse(prelude))
    outside = survey_outside(scopes, frozenset(), frozenset())
    return outside.names.union(scopes.module.variables, "*" * outside.has_unknown_names)
