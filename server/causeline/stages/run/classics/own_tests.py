"""Whether the student has tests for a function, which then say what it should do."""

import ast
import re

from causeline.source.program import Program
from causeline.source.queries import called

_TESTING = ("test", "assert", "check_expect")


def is_tested(program: Program, function: ast.FunctionDef) -> bool:
    """Whether a doctest, an `assert`, a test function or a file of tests uses the function."""
    scopes, name = program.scopes, re.escape(function.name)
    for read in scopes.variable[function].reads:
        around = list(scopes.ancestors(read))
        if function not in around and any(map(_is_a_test, around)):
            return True
    if re.search(rf">>>.*\b{name}\b", program.source):
        return True
    document = program.document
    tests = (document.lines[line - 1] for part in document.parts if part.is_test for line in part.lines)
    return any(re.search(rf"\b{name}\b", text) for text in tests)


def _is_a_test(node: ast.AST) -> bool:
    name = node.name if isinstance(node, ast.FunctionDef | ast.ClassDef) else called(node)
    return isinstance(node, ast.Assert) or name.lower().lstrip("_").startswith(_TESTING)
