"""Asking a Python of another version than ours what it accepts and offers. No program is run."""

import ast
import sys
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

from causeline.sandbox.interpreter import Interpreter
from causeline.sandbox.outcome import CompileError
from causeline.sandbox.session import shared_runner
from causeline.source.compiler import Rejection, rejection_of, tree_of
from causeline.source.newer_trees import rebuilt
from causeline.source.python import OUR_PYTHON, Python


@lru_cache(maxsize=8)
def python_of(interpreter: Interpreter) -> Python:
    return OUR_PYTHON if interpreter.version[:2] == sys.version_info[:2] else _OtherPython(interpreter)


class _OtherPython(Python):
    """Where the interpreter gives no answer about its library, ours has to do."""

    def __init__(self, interpreter: Interpreter) -> None:
        super().__init__()
        self.version, self.standard_modules = interpreter.version[:2], interpreter.standard_modules
        self._interpreter = interpreter
        self._public_names: dict[str, list[str]] = {}
        # Each pass of a repair asks about the same broken statement.
        self._grammar_error = lru_cache(maxsize=64)(partial(self._ask, "grammar_error"))

    def rejection_of(self, source: str, *, grammar_only: bool = False) -> Rejection | None:
        if not grammar_only:
            error = shared_runner(self._interpreter, libraries=False).check_syntax(source)
        elif self.version > OUR_PYTHON.version and not rejection_of(source, grammar_only=True):
            return None  # This is asked of every statement, and the grammar only grows.
        else:
            error = (answer := self._grammar_error(source)) and CompileError(**answer)
        if not error:
            return None
        return Rejection(error.exception, error.message, error.line or 0, max((error.column or 1) - 1, 0))

    def tree_of(self, source: str) -> ast.Module | None:
        try:
            return tree_of(source) or rebuilt(self._ask("tree", source))
        except RecursionError:
            return None

    def public_names(self, module_name: str) -> list[str]:
        if module_name not in self._public_names:
            names = self._ask("public_names", module_name) or super().public_names(module_name)
            self._public_names[module_name] = names
        return self._public_names[module_name]

    def _find_members(self, path: str) -> Mapping[str, str]:
        return self._ask("members", path) or super()._find_members(path)

    def _ask(self, question: str, subject: str) -> Any:
        return shared_runner(self._interpreter, libraries=False).ask_compiler(question, subject)
