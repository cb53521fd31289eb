"""Whether the student has tests for a function, which then say what it should do."""

import ast
import re
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from causeline.source.program import Program
from causeline.source.queries import called

_MOST_FILES = 50
_MOST_BYTES = 200_000
_TESTING = ("test", "assert", "check_expect")


def is_tested(program: Program, function: ast.FunctionDef) -> bool:
    """Whether a doctest, an `assert`, a test function or a test file beside the program uses the function."""
    scopes, name = program.scopes, re.escape(function.name)
    for read in scopes.variable[function].reads:
        around = list(scopes.ancestors(read))
        if function not in around and any(map(_is_a_test, around)):
            return True
    if re.search(rf">>>.*\b{name}\b", program.source):
        return True
    return any(re.search(rf"\b{name}\b", text) for text in _test_files_beside(program.document.path))


def _is_a_test(node: ast.AST) -> bool:
    name = node.name if isinstance(node, ast.FunctionDef | ast.ClassDef) else called(node)
    return isinstance(node, ast.Assert) or name.lower().lstrip("_").startswith(_TESTING)


def _test_files_beside(path: Path | None) -> list[str]:
    if not path:
        return []
    texts = []
    for file in islice(chain(path.parent.glob("test_*.py"), path.parent.glob("*_test.py")), _MOST_FILES):
        with suppress(OSError):
            if file.name != path.name and file.is_file():
                with file.open("rb") as stream:
                    texts.append(stream.read(_MOST_BYTES).decode(errors="replace"))
    return texts
