"""What lies around a document: its assignment, its project, and the Python that is to run it."""

import ast
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from causeline.config.course import Assignment, Course, find_assignment, find_course_file
from causeline.config.examples import Example
from causeline.config.settings import Settings
from causeline.config.settings.resolver import Resolved, resolve_given
from causeline.core import Cancel, CancelledError, Depth, Document, RunLevel, lowest
from causeline.explain.voice import Voice
from causeline.sandbox import InterpreterError, Job, Limits, Session, find_interpreter, shared_runner
from causeline.sandbox.job import LIBRARY_LIMITS
from causeline.sandbox.kept_runs import KeptRuns, Recall
from causeline.sandbox.other_python import python_of
from causeline.sandbox.real_run import OwnRun
from causeline.source.inference.libraries.disk import Disk
from causeline.source.project import Project
from causeline.source.project.layout import folders_up, is_too_wide, project_root, real_path
from causeline.source.python import OUR_PYTHON, Python
from causeline.source.queries import imported_modules
from causeline.stages.syntax import Compiler, parse


@dataclass(frozen=True)
class Context:
    """All that an analysis is given. Making one starts no program."""

    document: Document
    settings: Settings
    """The settings within the limits of the course and of any lock."""
    assignment: Assignment | None
    root: Path | None
    course: Course | None
    course_problem: str | None
    unsaved: Mapping[Path, str] = field(default_factory=dict)
    """The texts of the files that are open in an editor, which count instead of those on disk."""
    examples: tuple[Example, ...] = ()
    own_run: OwnRun | None = None
    is_sole: bool = False
    """Only the `examples` and the `own_run` are run: no other test, and nothing on guessed input."""
    is_run_held_back: bool = False
    """The level is `never` only until a run is asked for, so libraries may still be imported and asked."""
    kept_runs: KeptRuns | None = None

    @cached_property
    def problem(self) -> str | None:
        """Why the program can't be run as it is meant to be. Finding out may start the student's Python."""
        problem = self.course_problem
        try:
            if self.settings.python:
                find_interpreter(self.settings.python)
        except InterpreterError as error:
            problem = problem or str(error)
        return " ".join(filter(None, (self.settings.problem, problem))) or None

    @property
    def voice(self) -> Voice:
        settings, course, assignment = self.settings, self.course, self.assignment
        hints = (course.hints if course else {}) | (assignment.hints if assignment else {})
        return Voice(settings.language, settings.depth or Depth.EXPLAIN, hints, settings.exam)

    def at_level(self, *, run: RunLevel | None = None, depth: Depth | None = None) -> "Context":
        """Return this context at the run level or depth of a single request, as far as the limits allow."""
        settings = self.settings
        levels = {
            "run": lowest(run or settings.run, settings.run_limit),
            "depth": lowest(depth or self.voice.depth, settings.depth_limit),
        }
        return replace(self, settings=settings.model_copy(update=levels))

    def with_python(self, python: Path) -> "Context":
        return replace(self, settings=self.settings.model_copy(update={"python": python}))

    @property
    def prelude(self) -> str:
        return self.assignment.prelude if self.assignment else ""

    @property
    def statement(self) -> str:
        return self.assignment.statement if self.assignment else ""

    @cached_property
    def python(self) -> Python:
        """The student's Python, which decides what is valid and what exists. Ours, if it can't be used."""
        try:
            return python_of(find_interpreter(self.settings.python)) if self.settings.python else OUR_PYTHON
        except InterpreterError:
            return OUR_PYTHON

    def compiler(self) -> Compiler | None:
        """Return the student's own compiler, where its idea of valid syntax may differ from ours."""
        python = self.python
        return None if python is OUR_PYTHON else Compiler(python.rejection_of, python.version, python)

    @property
    def course_folder(self) -> Path:
        """The folder in which an assignment's test files are looked for."""
        if isinstance(self.settings.course_file, Path):
            return _absolute(self.settings.course_file).parent
        return self.root or (self.document.path.parent if self.document.path else Path())

    def disk(self) -> Disk | None:
        """Return the files that a run would find, or None for a program that isn't saved or has a prelude."""
        if not self.document.path or self.prelude:
            return None
        own = real_path(self.document.path).parent
        root = Path(os.path.realpath(self.root)) if self.root else project_root(own)
        root = root if own.is_relative_to(root) and not is_too_wide(root) else own
        has_tests = bool(self.assignment and self.assignment.tests)
        return Disk(tuple(folders_up(own, root)), root, is_too_wide(root), is_complete=not has_tests)

    def session(self, source: str, project: Project, cancel: Cancel | None) -> Session:
        """Return a session that runs `source`, which is the text of the project or a repair of it."""
        modules = {
            name for file in project.files for node in file.scopes.nodes() for name in imported_modules(node)
        }
        own = {name for part in project.document.parts for name, _ in part.imports}
        libraries = (
            {name.partition(".")[0] for name in modules - own} - self.python.standard_modules - {"", "pytest"}
        )
        is_allowed = self.settings.run is RunLevel.ALWAYS
        runner = shared_runner(find_interpreter(self.settings.python), libraries=is_allowed)
        if self.settings.run is not RunLevel.NEVER:
            runner.warm(modules - own)
        job = Job(
            source,
            self.document.path,
            project.layout.root if project.layout and not self.root else self.root,
            self.prelude,
            echo_prompts=not self.assignment or self.assignment.prompts,
            limits=LIBRARY_LIMITS if is_allowed and libraries else Limits(),
            layout=project.layout,
            parts=project.document.parts,
            test_lines=project.test_lines,
            owner=source,
        )
        recall = Recall(self.kept_runs, (runner.interpreter, is_allowed)) if self.kept_runs else None
        return Session(runner, job, cancel, recall)


def load_context(document: Document, settings: Settings | Resolved) -> Context:
    """Return the context of one analysis. Settings that a front end has resolved are taken as they are."""
    resolved = (
        settings
        if isinstance(settings, Resolved)
        else resolve_given(settings, _course_file(document, settings))
    )
    settings = resolved.settings
    assignment, root = settings.assignment, settings.root
    if isinstance(settings.course_file, Path):
        course_file = _absolute(settings.course_file)
        root = _wider(root, course_file.parent)
        if not assignment and document.path and course_file.parent in _absolute(document.path).parents:
            assignment = find_assignment(document.path, course_file, resolved.course)
    # An assignment's hints and required constructs are help too.
    assignment = None if settings.exam else assignment
    return Context(document, settings, assignment, root, resolved.course, resolved.course_problem)


def _course_file(document: Document, settings: Settings) -> Path | None:
    if settings.course_file != "nearest":
        return _absolute(settings.course_file) if settings.course_file else None
    return find_course_file(document.path) if document.path and not settings.assignment else None


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - Path.absolute keeps `..`.


def _wider(root: Path | None, course_folder: Path) -> Path:
    """Return the course's folder if `root` lies in it, so that the course's data files stay in reach."""
    return course_folder if root is None or root.absolute().is_relative_to(course_folder) else root


def warm_libraries(document: Document, python: Path | None) -> None:
    """Start importing a program's libraries, without running it. A failure is left for the run to report."""
    modules = [module for node in ast.walk(parse(document).program.tree) for module in imported_modules(node)]
    with suppress(InterpreterError, CancelledError):
        shared_runner(find_interpreter(python), libraries=True).warm(modules)
