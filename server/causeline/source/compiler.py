"""Compiling a student's text with this Python, without running it and without warnings."""

import ast
import re
import sys
import threading
import warnings
from dataclasses import dataclass

from causeline.source.newer_trees import fill_gap

_FILE_NAME = "<causeline syntax>"
_OUR_FILE = re.escape(_FILE_NAME)
_FILTER_LOCK = threading.Lock()
_COMPILE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Rejection:
    """Why Python refuses a text. `line` is 0 if it names no place; `column` counts code points from 0."""

    kind: str
    message: str
    line: int = 0
    column: int = 0

    @property
    def is_too_deep(self) -> bool:
        limits = ("too many nested", "too many levels", "too many statically")
        return self.kind in ("RecursionError", "MemoryError") or any(map(self.message.__contains__, limits))

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}" if self.message else self.kind


def rejection_of(source: str, *, grammar_only: bool = False) -> Rejection | None:
    """Return Python's objection, if any. `grammar_only` accepts, say, a `return` outside a function."""
    try:
        _compile(source, ast.PyCF_ONLY_AST if grammar_only else 0)
    except SyntaxError as error:
        return Rejection(type(error).__name__, error.msg, error.lineno or 0, _column(error, source))
    except _COMPILE_ERRORS as error:
        return Rejection(type(error).__name__, str(error))
    return None


def tree_of(source: str) -> ast.Module | None:
    """Return the syntax tree, or None if Python can't build one."""
    try:
        tree = _compile(source, ast.PyCF_ONLY_AST)
    except _COMPILE_ERRORS:
        return None
    assert isinstance(tree, ast.Module)
    for node in ast.walk(tree) if sys.version_info >= (3, 15) and "**" in source else ():
        fill_gap(node)
    return tree


def _compile(source: str, flags: int) -> object:
    # `catch_warnings` swaps the filters of every thread. This filter matches our own file name alone,
    # so it can stay; it only has to be ahead of any that was added since.
    with _FILTER_LOCK:
        if not warnings.filters or getattr(warnings.filters[0][3], "pattern", None) != _OUR_FILE:
            warnings.filterwarnings("ignore", module=_OUR_FILE)
    return compile(source, _FILE_NAME, "exec", flags, dont_inherit=True, optimize=0)


def _column(error: SyntaxError, source: str) -> int:
    offset = max((error.offset or 1) - 1, 0)
    if error.text is not None or not error.lineno:
        return offset
    # Errors found after parsing come without their line's text, and count bytes.
    line = "".join(source.split("\n")[error.lineno - 1 : error.lineno])
    return len(line.encode(errors="replace")[:offset].decode(errors="ignore"))
