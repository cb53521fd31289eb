"""`Python`: what one version of Python accepts and offers. The student's may differ from ours."""

import ast
import sys
from collections.abc import Mapping
from functools import cached_property
from pkgutil import resolve_name

from causeline.source.compiler import Rejection, rejection_of, tree_of

# What `site` adds, a script's globals, and a name that only Windows has.
_ALSO_BUILT_IN = (
    *("exit", "quit", "help", "copyright", "credits", "license"),
    *("__file__", "__builtins__", "__annotations__", "__cached__", "__path__"),
    *("__class__", "__module__", "__qualname__", "WindowsError"),
)


class Python:
    """Answers for the Python that runs Causeline. `sandbox.other_python` asks another one instead.

    A `path` names a part of the standard library, such as `math` or `builtins.str`. It is imported, so it
    never comes straight from a program.
    """

    def __init__(self) -> None:
        self.version: tuple[int, int] = sys.version_info[:2]
        self.standard_modules: frozenset[str] = sys.stdlib_module_names
        self._members: dict[str, Mapping[str, str]] = {}

    def rejection_of(self, source: str, *, grammar_only: bool = False) -> Rejection | None:
        return rejection_of(source, grammar_only=grammar_only)

    def tree_of(self, source: str) -> ast.Module | None:
        return tree_of(source)

    def members(self, path: str) -> Mapping[str, str]:
        """Return the names in a module or class, each with its signature if it is a built-in function."""
        if path not in self._members:
            self._members[path] = self._find_members(path)
        return self._members[path]

    def public_names(self, module_name: str) -> list[str]:
        """Return the names that a `*` import of the module defines."""
        module = resolve_name(module_name)
        return [name for name in getattr(module, "__all__", dir(module)) if not name.startswith("_")]

    @cached_property
    def builtin_names(self) -> frozenset[str]:
        return frozenset(self.members("builtins")).union(_ALSO_BUILT_IN) - {"_"}

    def _find_members(self, path: str) -> Mapping[str, str]:
        owner = resolve_name(path)
        found = {name: getattr(owner, name, None) for name in dir(owner)}
        return {name: str(getattr(each, "__text_signature__", "")) for name, each in found.items()}


OUR_PYTHON = Python()
