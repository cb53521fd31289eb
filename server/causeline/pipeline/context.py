"""What lies around a document: its assignment, its project, and the Python that is to run it."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from causeline.config.course import Assignment, Course, CourseError, find_assignment, find_course_file
from causeline.config.settings import RunLevel, Settings
from causeline.config.settings.limits import read_policy, under_policy
from causeline.core.cancel import Cancel
from causeline.core.document import Document
from causeline.explain.voice import Depth, Voice
from causeline.sandbox import InterpreterError, Job, Limits, find_interpreter
from causeline.sandbox.session import Session, shared_runner
from causeline.stages.syntax import Compiler, Rejection

# Libraries do real work, such as fitting a model, even in a beginner's script.
_LIBRARY_LIMITS = Limits(seconds=20, memory=2 << 30)


@dataclass(frozen=True)
class Context:
    """With a `problem`, the program can't be run as it is meant to be, and the problem says why."""

    document: Document
    settings: Settings
    """As the course and any lock leave them."""
    assignment: Assignment | None
    root: Path | None
    problem: str | None
    voice: Voice
    course_file: Path | None = None

    @property
    def prelude(self) -> str:
        return self.assignment.prelude if self.assignment else ""

    def compiler(self) -> Compiler | None:
        """The student's own, where its idea of valid syntax may differ from ours."""
        try:
            interpreter = find_interpreter(self.settings.python) if self.settings.python else None
        except InterpreterError:
            return None
        if interpreter is None or interpreter.version[:2] == sys.version_info[:2]:
            return None
        runner = shared_runner(interpreter, libraries=False)

        def judge(source: str) -> Rejection | None:
            if (error := runner.check_syntax(source)) is None:
                return None
            return Rejection(error.exception, error.message, error.line or 0, max((error.column or 1) - 1, 0))

        return Compiler(judge, interpreter.version[:2])

    def session(self, source: str, libraries: frozenset[str], cancel: Cancel | None) -> Session:
        """`libraries` are the modules that the program imports from outside the standard library."""
        is_allowed = self.settings.run is RunLevel.ALWAYS
        runner = shared_runner(find_interpreter(self.settings.python), libraries=is_allowed)
        runner.warm(libraries)
        job = Job(
            source,
            self.document.path,
            self.root,
            self.prelude,
            echo_prompts=not self.assignment or self.assignment.prompts,
            limits=_LIBRARY_LIMITS if is_allowed and libraries else Limits(),
        )
        return Session(runner, job, cancel)


def load_context(document: Document, settings: Settings) -> Context:
    assignment, root = settings.assignment, settings.root
    course_file = _course_file(document, settings)
    policy, problem = read_policy(course_file)
    settings = under_policy(settings, policy)
    try:
        if course_file:
            root = _wider(root, course_file.parent)
            is_inside = document.path and course_file.parent in _absolute(document.path).parents
            if not assignment and not problem and document.path and is_inside:
                assignment = find_assignment(document.path, course_file)
        if settings.python:
            find_interpreter(settings.python)
    except (CourseError, InterpreterError) as error:
        problem = problem or str(error)
    problem = " ".join(filter(None, (settings.problem, problem))) or None
    # An assignment's hints and required constructs are help too.
    assignment = None if settings.exam else assignment
    hints = (policy.hints if isinstance(policy, Course) else {}) | (assignment.hints if assignment else {})
    voice = Voice(settings.language, settings.depth or Depth.EXPLAIN, hints, settings.exam)
    return Context(document, settings, assignment, root, problem, voice, course_file)


def _course_file(document: Document, settings: Settings) -> Path | None:
    if settings.course_file != "nearest":
        return _absolute(settings.course_file) if settings.course_file else None
    return find_course_file(document.path) if document.path and not settings.assignment else None


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - Path.absolute keeps `..`.


def _wider(root: Path | None, course_folder: Path) -> Path:
    """A course's data files stay in reach when only one of its folders is checked."""
    return course_folder if root is None or root.absolute().is_relative_to(course_folder) else root
