"""The tests to run: a course's, with its files and folders opened, or else the student's own."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from causeline.config.course import CourseTest
from causeline.core import DocumentError, UnavailableError
from causeline.sandbox import Suite
from causeline.source.program import Program
from causeline.source.project import Project
from causeline.source.project.layout import is_file, package_of, real_path, relative_level
from causeline.source.project.pairs import Pair, pairs_beside, pairs_in
from causeline.source.project.tests import has_doctests, needs_pytest, tests_in
from causeline.source.queries import is_call_of
from causeline.stages.run.attempt import FoundTest

# A file's tests may do real work, and nobody has set a limit for them.
_SECONDS_A_TEST = 10.0


def files_named_by(tests: Sequence[CourseTest], folder: Path) -> list[Path]:
    return [folder / test.file for test in tests if test.file is not None]


def course_tests(tests: Sequence[CourseTest], project: Project, folder: Path) -> list[CourseTest]:
    """Return the tests with each file and folder opened. Raises UnavailableError if one can't be."""
    return [each for test in tests for each in _opened(test, project, folder)]


def _opened(test: CourseTest, project: Project, folder: Path) -> Iterator[CourseTest]:
    given = dict(test)
    if test.file is not None:
        path = real_path(folder / test.file)
        if path not in project.test_files:
            reason = (
                "Python can't read it, or it lies outside the course" if is_file(path) else "it is missing"
            )
            raise UnavailableError(f"The course's test file {test.file} can't be run: {reason}.")
        changes = {"name": test.name or path.name, "time_limit": test.time_limit or _SECONDS_A_TEST}
        yield FoundTest.model_validate(given | changes | {"suite": _suite(project, path)})
    elif test.folder is not None:
        if not (pairs := pairs_in(folder / test.folder)):
            raise UnavailableError(f"The course's folder {test.folder} has no N.in with an N.ans or N.out.")
        for pair in pairs:
            try:
                stdin, stdout = pair.texts()
            except DocumentError as error:
                raise UnavailableError(
                    f"A test in the course's folder {test.folder} is unusable. {error}"
                ) from error
            name = f"{test.name or test.folder.rstrip('/')}/{pair.input_file.name}"
            yield FoundTest.model_validate(given | {"name": name, "stdin": stdin, "stdout": stdout})
    else:
        yield test


def own_tests(project: Project) -> list[CourseTest]:
    """Return the student's tests, in the file and around it. A file of tests counts as one for now."""
    program = project.files[0]
    name = program.document.path.name if program.document.path else ""
    package = project.layout.package if project.layout else ""
    suites = [(path.name, _suite(project, path)) for path in project.test_files]
    if not project.is_test_file and tests_in(program):
        is_saved = name.endswith(".py") and is_file(program.document.path or Path())
        is_for_pytest = is_saved and needs_pytest(program)
        suites.insert(
            0, (name, Suite(None, "pytest" if is_for_pytest else "unittest", package, is_in_program=True))
        )
    # Beside real tests, examples that nothing runs are only illustrations.
    if has_doctests(program) and (not suites or "doctest" in program.source):
        suites.insert(0, (name, Suite(None, "doctest", package, is_in_program=True)))
    tests: list[CourseTest] = [
        FoundTest(name=title, suite=suite, time_limit=_SECONDS_A_TEST, is_own=True) for title, suite in suites
    ]
    for pair in pairs_beside(program):
        with suppress(DocumentError):  # A file that only happens to end in .in or .out is no test.
            tests.append(_of_pair(pair, program))
    return tests


def _suite(project: Project, path: Path) -> Suite:
    assert project.layout
    paths = [part.path for part in project.document.parts]
    program = project.files[paths.index(path)]
    level = relative_level(program)
    package = package_of(path, project.layout.root, level)[1] if level else ""
    has_conftest = any(each.name == "conftest.py" and path.is_relative_to(each.parent) for each in paths)
    is_for_pytest = (has_conftest or needs_pytest(program)) and is_file(path)
    return Suite(path, "pytest" if is_for_pytest else "unittest", package)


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
