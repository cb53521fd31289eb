"""File names that are put together with `os.path` or `pathlib`."""

import ast
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass

from causeline.source.inference.libraries.arguments import Call, NotUnderstoodError, literal
from causeline.source.inference.values import Detail, Value

MODULES = ("os", "pathlib")
SAME_PLACE = ("resolve", "absolute", "abspath", "realpath", "normpath")


@dataclass(frozen=True)
class FilePath(Detail):
    """A path, from the program's own folder unless it is absolute."""

    text: str
    is_from_program: bool = False
    """Whether it started at `__file__`, so that it is known what lies above it."""

    def parent(self) -> "FilePath":
        if not self.is_from_program:
            raise NotUnderstoodError
        return FilePath(posixpath.normpath(f"{self.text}/.."), is_from_program=True)


def path_of(value: Value, written: ast.AST | None = None) -> FilePath:
    if isinstance(written, ast.Name) and written.id == "__file__":
        return FilePath(written.id, is_from_program=True)
    if isinstance(value.data, FilePath):
        return value.data
    if not isinstance(text := literal(value), str):
        raise NotUnderstoodError
    return FilePath(text)


def joined(parts: Sequence[FilePath]) -> FilePath:
    # A backslash or a drive means something else on each system.
    if not parts or any(sign in part.text for part in parts for sign in "\\:"):
        raise NotUnderstoodError
    return FilePath(posixpath.normpath(posixpath.join(*(p.text for p in parts))), parts[0].is_from_program)


def result(call: Call, function: str) -> FilePath:
    """Return what a function of one of the `MODULES` gives."""
    parts = list(map(path_of, call.values, call.node.args))
    name = function.removeprefix("os.path.")
    if function == "pathlib.Path" or name == "join" or name in SAME_PLACE:
        return joined(parts)
    if name == "dirname":
        return joined(parts).parent()
    raise NotUnderstoodError
