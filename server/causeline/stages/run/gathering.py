"""The tests to run: a course's, with its files and folders opened, or else the student's own."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from causeline.config.course import CourseTest
from causeline.config.course.on_disk import (
    TestFileError,
    check_readable,
    files_of,
    told_as_unavailable,
    with_folders_opened,
)
from causeline.core import DocumentError
from causeline.sandbox import Suite
from causeline.source.program import Program
from causeline.source.project import Project
from causeline.source.project.layout import is_file, package_of, real_path, relative_level
from causeline.source.project.pairs import Pair, pairs_beside
from causeline.source.project.tests import (
    has_doctests,
    must_be_main,
    needs_pytest,
    only_named_like_tests,
    tests_in,
)
from causeline.source.queries import is_call_of
from causeline.source.scopes import Function
from causeline.stages.run.attempt import FoundTest

# A file's tests may do real work, and nobody has set a limit for them.
_SECONDS_A_TEST = 10.0


def course_tests(tests: Sequence[CourseTest], project: Project, folder: Path) -> list[CourseTest]:
    """Return the tests with each file and folder opened. Raises UnavailableError if one can't be."""
    opened = with_folders_opened(tests, folder)
    return [test if test.file is None else _of_file(test, project, folder) for test in opened]


def _of_file(test: CourseTest, project: Project, folder: Path) -> FoundTest:
    with told_as_unavailable(test):
        [path] = map(real_path, files_of(test, folder))
        if path not in project.test_files:
            check_readable(path)
            raise TestFileError("needs a program in a saved .py file to import")
    changes = {"name": test.name or path.name, "time_limit": test.time_limit or _SECONDS_A_TEST}
    place = {"suite": _suite(project, path), "line": _first_bare_assert(project, path)}
    return FoundTest.model_validate(dict(test) | changes | place)


def _first_bare_assert(project: Project, path: Path) -> int:
    """Return the project's line of a file's first `assert` outside any function, or 0."""
    [(part, file)] = (
        each for each in zip(project.document.parts, project.files, strict=True) if each[0].path == path
    )
    statements = (node for node in file.tree.body if not isinstance(node, Function | ast.ClassDef))
    asserts = (node for each in statements for node in ast.walk(each) if isinstance(node, ast.Assert))
    return next((node.lineno + part.first_line - 1 for node in asserts), 0)


def own_tests(project: Project) -> list[CourseTest]:
    """Return the student's tests, in the file and around it. A file of tests counts as one for now."""
    program = project.files[0]
    name = program.document.path.name if program.document.path else ""
    package = project.layout.package if project.layout else ""
    suites = [(path.name, _suite(project, path)) for path in project.test_files]
    if not project.is_test_file and tests_in(program):
        is_saved = name.endswith(".py") and is_file(program.document.path or Path())
        is_for_pytest = is_saved and needs_pytest(program)
        suites.insert(0, (name, _written_in(program, None, package, is_for_pytest)))
    # Beside real tests, examples that nothing runs are only illustrations.
    if has_doctests(program) and (not suites or "doctest" in program.source):
        suites.insert(
            0, (name, Suite(None, "doctest", package, is_in_program=True, is_main=must_be_main(program)))
        )
    tests: list[CourseTest] = [
        FoundTest(name=title, suite=suite, time_limit=_SECONDS_A_TEST, is_own=True) for title, suite in suites
    ]
    for pair in pairs_beside(program):
        with suppress(DocumentError):  # A file that only happens to end in .in or .out is no test.
            test = _of_pair(pair, program)
            tests += [test] if test.stdout else []  # An empty answer is still to be filled in.
    return tests


def _suite(project: Project, path: Path) -> Suite:
    assert project.layout
    paths = [part.path for part in project.document.parts]
    program = project.files[paths.index(path)]
    level = relative_level(program)
    package = package_of(path, project.layout.root, level)[1] if level else ""
    has_conftest = any(each.name == "conftest.py" and path.is_relative_to(each.parent) for each in paths)
    is_for_pytest = (has_conftest or needs_pytest(program)) and is_file(path)
    return _written_in(program, path, package, is_for_pytest)


def _written_in(program: Program, path: Path | None, package: str, is_for_pytest: bool) -> Suite:
    return Suite(
        path,
        "pytest" if is_for_pytest else "unittest",
        package,
        is_in_program=path is None,
        is_main=must_be_main(program) and not package,
        not_tests=only_named_like_tests(program),
    )


def _of_pair(pair: Pair, program: Program) -> FoundTest:
    """An answer was either copied from a task, without the prompts, or saved from a run, with them."""
    stdin, stdout = pair.texts()
    calls = (call for call in program.nodes(ast.Call) if is_call_of(call, "input") and call.args)
    texts = (
        part.value for call in calls for part in ast.walk(call.args[0]) if isinstance(part, ast.Constant)
    )
    prompts = any(
        isinstance(text, str) and len(text.strip()) > 1 and text.strip() in stdout for text in texts
    )
    assert program.document.path
    name = pair.input_file.relative_to(program.document.path.parent).as_posix()
    return FoundTest(name=name, stdin=stdin, stdout=stdout, prompts=prompts, is_own=True)
