"""Recognising tests in code: unittest's classes, pytest's functions, and doctests."""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from causeline.source.program import Program
from causeline.source.queries import called, calls_of, imported_modules, is_main_guard, positional_parameters
from causeline.source.scopes import Function

Test = Function | ast.ClassDef

_TEST_FILE = re.compile(r"(?:test(?:s|_.*|[A-Z0-9].*)?|.*_tests?|.*[a-z]Tests?)\.py")
_EXAMPLE = re.compile(r"^\s*>>> \S", re.MULTILINE)
_OF_PYTEST = frozenset(
    {
        *("fixture", "parametrize", "usefixtures", "skipif", "xfail", "importorskip", "pytestmark"),
        *("setup_function", "teardown_function", "setup_module", "teardown_module"),
    }
)


def is_named_like_tests(path: Path | None) -> bool:
    return bool(path and _TEST_FILE.fullmatch(path.name))


def tests_in(program: Program) -> list[Test]:
    """Return the top-level classes and functions that are tests.

    A beginner's `test_scores(marks)` is none, nor is a function that a script calls as part of its work.
    """
    definitions = [node for node in program.tree.body if isinstance(node, Test)]
    cases = {node.name for node in definitions if is_test_case(program, node)}
    named = (node for node in definitions if node.name.lower().startswith("test") and node.name not in cases)
    others = [node for node in named if not _is_given_arguments(program, node)]
    has_pytest = bool(others) and _imports(program, "pytest")
    is_named = is_named_like_tests(program.document.path)
    others = [
        node
        for node in others
        if (_checks_something(node) and (is_named or _stands_alone(program, node, has_pytest)))
        or (is_named and has_pytest)
    ]
    return [node for node in definitions if node.name in cases or node in others]


def only_named_like_tests(program: Program) -> tuple[str, ...]:
    """Return the names that a runner would take for tests, though they are none."""
    tests, is_named = tests_in(program), is_named_like_tests(program.document.path)
    others = (node for node in program.tree.body if isinstance(node, Test) and node not in tests)
    return tuple(node.name for node in others if not is_named or _is_given_arguments(program, node))


def _is_given_arguments(program: Program, test: Test) -> bool:
    return any(call.args or call.keywords for call in calls_of(program.scopes, test))


def must_be_main(program: Program) -> bool:
    """Whether a file's tests were written for it to be run, not imported: it starts them, or sets them up."""
    guards = [node for node in program.tree.body if is_main_guard(node)]
    is_set_up = any(
        each.is_read_from_inside for each in program.scopes.bound_within(*guards) if not each.scope.parent
    )
    starts_them = any(
        called(node) == "testmod" or program.code(node.func) == "unittest.main"
        for node in program.nodes(ast.Call)
    )
    return is_set_up or (starts_them and not is_test_file(program))


def is_test_case(program: Program, node: ast.AST) -> bool:
    if not isinstance(node, ast.ClassDef):
        return False
    for base in node.bases:
        variable = program.scopes.variable.get(base)
        parents = [each for each in variable.definitions if each is not node] if variable else []
        earlier = (each for each in parents if getattr(each, "lineno", 0) < node.lineno)
        if program.code(base).endswith("TestCase") or any(is_test_case(program, each) for each in earlier):
            return True
    return False


def _checks_something(test: Test) -> bool:
    return any(
        isinstance(node, ast.Assert) or called(node).startswith(("assert", "raises"))
        for node in ast.walk(test)
    )


def _stands_alone(program: Program, test: Test, has_pytest: bool) -> bool:
    takes_values = not isinstance(test, ast.ClassDef) and bool(positional_parameters(test))
    return not program.scopes.variable[test].reads and (has_pytest or not takes_values)


def _imports(program: Program, module: str) -> bool:
    statements: Iterator[ast.AST] = program.nodes(ast.Import, ast.ImportFrom)
    return any(module in imported_modules(node) for node in statements)


def is_test_file(program: Program) -> bool:
    """Whether a file is all tests. One that is named so but also defines what it tests is not."""
    tests = tests_in(program) if is_named_like_tests(program.document.path) else []
    return bool(tests) and not _tests_own_code(program, tests)


def _tests_own_code(program: Program, tests: list[Test]) -> bool:
    if any(_is_foreign(module) for node in program.scopes.nodes() for module in imported_modules(node)):
        return False
    definitions = [node for node in program.tree.body if isinstance(node, Test)]
    return len(definitions) > len(tests)


def _is_foreign(module: str) -> bool:
    name = module.partition(".")[0]
    return name == "importlib" or name not in (*sys.stdlib_module_names, "pytest")


def needs_pytest(program: Program) -> bool:
    """Whether the tests use what only pytest's own runner provides. The others start ten times as quickly."""
    names = program.scopes.words.union(program.scopes.module.variables)
    is_marked = "mark" in names and "skip" in names
    plain = (test for test in tests_in(program) if not is_test_case(program, test))
    return (
        is_marked
        or not names.isdisjoint(_OF_PYTEST)
        or any(not isinstance(test, ast.FunctionDef) or positional_parameters(test) for test in plain)
    )


def has_examples(node: ast.AST) -> bool:
    """Whether a module, class or function has a doctest in its own docstring."""
    docstring = ast.get_docstring(node, clean=False) if isinstance(node, ast.Module | Test) else None
    return bool(_EXAMPLE.search(docstring or ""))


def has_doctests(program: Program) -> bool:
    return ">>>" in program.source and any(map(has_examples, program.scopes.opened_by))


def lines_of_tests(program: Program) -> list[tuple[int, int]]:
    """Return the first and last line of each test and fixture."""
    fixtures = (
        node
        for node in program.tree.body
        if isinstance(node, Function) and any("fixture" in program.code(each) for each in node.decorator_list)
    )
    return [
        (min(each.lineno for each in (node, *node.decorator_list)), node.end_lineno or node.lineno)
        for node in (*tests_in(program), *fixtures)
    ]
