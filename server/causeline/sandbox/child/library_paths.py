"""Gives libraries the mirror's paths in place of real ones, since they may hand them to compiled code.

A path reaches such code in one of two ways. A library's Python side first tidies it, with `os.fspath` or the
like. Or the program calls a compiled function itself, and then its arguments are looked at.
"""

from __future__ import annotations

import ast
import builtins
import os
import sys
from contextlib import suppress
from types import FunctionType
from typing import Any, Callable

from .access import Installation
from .copies import Copies
from .imports import FOR_TESTS

ARGUMENT = "_causeline_argument"

_fspath = os.fspath
_TIDYING = ((os, "fspath fsencode fsdecode"), (os.path, "abspath expanduser realpath"))
# Expressions that may be a path. Literals of other kinds, comparisons and the like never are.
_MAY_BE_PATHS = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.JoinedStr, ast.BinOp, ast.IfExp)


class LibraryPaths:
    def __init__(self, installation: Installation) -> None:
        self.copies: Copies | None = None
        self._installation = installation
        self._libraries: dict[str, bool] = {}

    def install(self) -> None:
        """Replace the tidying functions when the worker starts, as libraries copy them when imported."""
        for module, names in _TIDYING:
            for name in names.split():
                setattr(module, name, _Tidying(self, getattr(module, name)))
        vars(builtins)[ARGUMENT] = self._argument

    def is_library(self, namespace: dict[str, Any]) -> bool:
        """Whether a module's globals are those of an installed library, but no test runner nor ours."""
        file = namespace.get("__file__")
        if not isinstance(file, str):
            return False
        if file not in self._libraries:
            self._libraries[file] = False  # finding out uses os.path, which asks here too
            is_runner = str(namespace.get("__name__")).partition(".")[0] in (*FOR_TESTS, __package__)
            is_installed = self._installation.holds(file) and not self._installation.is_standard(file)
            self._libraries[file] = is_installed and not is_runner
        return self._libraries[file]

    def _argument(self, value: Any, callee: str) -> Any:
        if self.copies is None or not (type(value) is str or hasattr(type(value), "__fspath__")):
            return value
        path, frame = _fspath(value), sys._getframe(1)
        if not isinstance(path, str) or not ("." in path or "/" in path or os.sep in path):
            return value
        with suppress(Exception):
            if self._is_compiled(eval(callee, frame.f_globals, frame.f_locals)):
                lent = self.copies.lend(path)
                return value if lent == path else type(value)(lent)
        return value

    def _is_compiled(self, callee: Any) -> bool:
        if isinstance(
            getattr(callee, "__init__" if isinstance(callee, type) else "__func__", callee), FunctionType
        ):
            return False
        owner = getattr(callee, "__objclass__", None) or type(getattr(callee, "__self__", None))
        # OpenCV's functions tell neither their module nor an owner.
        name = getattr(callee, "__module__", None) or (owner is not type(None) and owner.__module__)
        return not name or (name in sys.modules and self.is_library(vars(sys.modules[name])))


class _Tidying:
    """Like a built-in function, and unlike a Python one, this isn't bound when stored in a class."""

    def __init__(self, paths: LibraryPaths, real: Callable[..., Any]) -> None:
        self._paths, self._real = paths, real
        self.__name__ = self.__qualname__ = real.__name__

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        path, copies = self._real(*arguments, **options), self._paths.copies
        if copies is None or not path or not self._paths.is_library(sys._getframe(1).f_globals):
            return path
        return os.fsencode(copies.lend(os.fsdecode(path))) if isinstance(path, bytes) else copies.lend(path)


def calls_in(tree: ast.AST) -> list[tuple[ast.Call, str]]:
    """Return the calls that may give a path to compiled code, each with the dotted name that it starts at."""
    found = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and (name := _dotted_name(node.func)) and not hasattr(builtins, name):
            found.append((node, name))
    return found


def pass_paths(calls: list[tuple[ast.Call, str]]) -> None:
    """Change the calls, so that each argument that may be a path goes through `ARGUMENT`."""
    for call, name in calls:
        call.args = [_passed(argument, name) for argument in call.args]
        for keyword in call.keywords:
            keyword.value = _passed(keyword.value, name) if keyword.arg else keyword.value


def _passed(argument: ast.expr, callee: str) -> ast.expr:
    is_text = isinstance(argument, ast.Constant) and isinstance(argument.value, str)
    if not is_text and not isinstance(argument, _MAY_BE_PATHS):
        return argument
    call = ast.Call(ast.Name(ARGUMENT, ast.Load()), [argument, ast.Constant(callee)], [])
    return ast.fix_missing_locations(ast.copy_location(call, argument))


def _dotted_name(node: ast.expr) -> str:
    """Return `a.b` for `a.b`, and also for `a.b().c`, whose own value can't be had without a second call."""
    names: list[str] = []
    while isinstance(node, (ast.Attribute, ast.Call, ast.Subscript)):
        names = [node.attr, *names] if isinstance(node, ast.Attribute) else []
        node = node.func if isinstance(node, ast.Call) else node.value
    return ".".join([node.id, *names]) if isinstance(node, ast.Name) else ""
