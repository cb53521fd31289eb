"""Chooses the course's files that a student's program gets. Solutions and others' work stay out."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from causeline.config.course import Assignment, Course
from causeline.config.course.loading import is_data
from causeline.config.course.on_disk import files_of, test_files_of, with_folders_opened
from causeline.config.course.paths import named_file
from causeline.core import UnavailableError
from causeline.instructor.places import has_test_files, imported_names, students_place, text_of
from causeline.instructor.report.file_names import Parts, is_clutter
from causeline.instructor.report.matching import Match, match_path
from causeline.instructor.report.saving import NAMES
from causeline.instructor.report.submissions import is_named_by_a_platform
from causeline.instructor.report.unpacking import File, SubmissionsError
from causeline.instructor.support import PACKAGE_FILE, support_of
from causeline.source.reading import is_environment, is_program

MOST_FILES = 2000
_MOST_MEGABYTES = 1024
_START_OF_INPUT = 1000  # characters, in which a pair may name a file
_DATA = re.compile(
    r".*\.(csv|tsv|txt|dat|data|in|json|jsonl|xlsx?|parquet|npy|npz|db|sqlite3?|png|jpe?g)", re.I
)


def references(course: Course | None, course_file: Path | None) -> frozenset[Path]:
    if not course or not course_file:
        return frozenset()
    names = filter(None, (each.reference for each in course.assignments))
    return frozenset(named_file(name, course_file.parent).resolve() for name in names)


@dataclass
class CourseData:
    """The data for programs. `chosen` paths replace those found. `private` are resolved paths to skip."""

    course: Course | None
    course_file: Path | None
    store: Path
    private: frozenset[Path]
    chosen: Sequence[Path] = ()
    _found: dict[tuple[str | None, Parts], tuple[File, ...]] = field(default_factory=dict)
    _tests: dict[tuple[object, ...], tuple[File, ...]] = field(default_factory=dict)
    _stored: dict[Path, Path] = field(default_factory=dict)
    _passed_over: set[str] = field(default_factory=set)
    _bytes: int = 0

    def given_to(self, match: Match) -> tuple[File, ...]:
        """Return the files for a program with this match. Their `parts` start at the course's folder."""
        key = (match.assignment.name if match.assignment else None, match.folder)
        if key not in self._found:
            paths = self._named(match)
            if self.course and self.top and not self.chosen:
                paths = self._usual(match, self.course, self.top)
            paths = chain(paths, self._support(match.assignment, is_replaceable=True))
            self._found[key] = tuple(File(parts, self._store(path)) for parts, path in paths)
        return self._found[key]

    def tests_of(self, assignment: Assignment) -> tuple[File, ...]:
        """Return the assignment's test files and their needs, which no file of a student's may replace."""
        key = (assignment.files, assignment.tests)
        if key not in self._tests:
            paths = self._support(assignment, is_replaceable=False)
            self._tests[key] = tuple(File(parts, self._store(path)) for parts, path in paths)
        return self._tests[key]

    def _support(
        self, assignment: Assignment | None, *, is_replaceable: bool
    ) -> Iterator[tuple[Parts, Path]]:
        """Yield what the test files need. Students may edit a module that the program imports itself."""
        if not (assignment and self.course and (top := self.top) and has_test_files(assignment)):
            return
        secret, home = references(self.course, self.course_file), students_place(assignment, top).parent
        imported = imported_names(_instructors_text(assignment, top))
        test_files = test_files_of(assignment.tests, top)
        for path in sorted(support_of(assignment, self.course.assignments, top).paths):
            real = path.resolve()
            if (
                real in secret
                or not real.is_relative_to(top)
                or not self.private.isdisjoint((real, *real.parents))
            ):
                continue
            is_imported = path.parent == home and path.suffix == ".py" and path.stem in imported
            is_programs = is_imported or (path.name == PACKAGE_FILE and home.is_relative_to(path.parent))
            if (is_programs and path not in test_files) == is_replaceable:
                yield path.relative_to(top).parts, path

    @property
    def names(self) -> list[str]:
        """The names of the files given so far."""
        return sorted(
            {
                "/".join(file.parts)
                for files in (*self._found.values(), *self._tests.values())
                for file in files
            }
        )

    @property
    def withheld(self) -> list[str]:
        """Files of the course's folder that look like data, and that no program was given."""
        if not (self.course and (top := self.top)):
            return []
        tests = (test for each in self.course.assignments for test in each.tests)
        own = (path.relative_to(top).as_posix() for test in tests for path in files_of(test, top))
        return sorted(self._passed_over.difference(self.names, own))

    @property
    def top(self) -> Path | None:
        return self.course_file.parent.resolve() if self.course_file else None

    def _named(self, match: Match) -> Iterator[tuple[Parts, Path]]:
        secret = references(self.course, self.course_file)
        for given in map(Path.resolve, self.chosen):
            place = (*match.folder, given.name)
            if self.top and given.is_relative_to(self.top):
                place = given.relative_to(self.top).parts
            for path in _files_in(given, self.private) if given.is_dir() else [given]:
                if path.resolve() not in secret:
                    yield (*place, *path.relative_to(given).parts), path

    def _usual(self, match: Match, course: Course, top: Path) -> Iterator[tuple[Parts, Path]]:
        """Yield only the files that the course lists or names: what a program reads may end up quoted."""
        secret = references(self.course, self.course_file)
        home = top.joinpath(*match.folder)
        paths = [path for path in _files_in(top, self.private) if path.resolve() not in secret]
        given = [path for path in paths if is_data(path.relative_to(top).parts, course)]
        texts = [_instructors_text(match.assignment, top)] if match.assignment else []
        for text in texts:  # which grows by each module found
            imported = imported_names(text)
            named = [path for path in paths if path not in given and _is_named(path, home, text, imported)]
            given += named
            texts += (text_of(path) for path in named if path.suffix == ".py")
        self._passed_over |= {
            path.relative_to(top).as_posix()
            for path in paths
            if _DATA.fullmatch(path.name) or (path.suffix == ".py" and path.parent == home)
            if match_path(path.relative_to(top).parts, course.assignments) == Match()
        }
        return ((path.relative_to(top).parts, path) for path in sorted(given))

    def _store(self, path: Path) -> Path:
        if path not in self._stored:
            self._bytes += path.stat().st_size
            if len(self._stored) >= MOST_FILES or self._bytes > _MOST_MEGABYTES << 20:
                raise SubmissionsError(
                    f"The course's data come to over {MOST_FILES} files or {_MOST_MEGABYTES} MB. "
                    "Name just those that the programs need, with --data."
                )
            self.store.mkdir(exist_ok=True)
            self._stored[path] = shutil.copyfile(path, self.store / str(len(self._stored)))
        return self._stored[path]


def _files_in(top: Path, private: frozenset[Path]) -> Iterator[Path]:
    for name, folders, files in os.walk(top):
        folder = Path(name)
        if folder != top and (is_environment([*folders, *files]) or {*NAMES} <= {*files}):
            folders.clear()
            continue
        for names in (folders, files):
            names[:] = sorted(
                each
                for each in names
                if not (is_clutter(each) or is_named_by_a_platform(each) or folder / each in private)
            )
        yield from (folder / each for each in files if os.path.isfile(folder / each))  # noqa: PTH113


def _instructors_text(assignment: Assignment, top: Path) -> str:
    """Return all of the instructor's own text that may name a file or a module."""
    texts = [assignment.statement, assignment.prelude]
    texts += (text for test in assignment.tests for text in (test.stdin, test.call, test.code) if text)
    texts += (word for test in assignment.tests for word in test.arguments)
    with suppress(UnavailableError):  # Running the tests tells of that.
        pairs = with_folders_opened([test for test in assignment.tests if test.folder], top)
        texts += (test.stdin[:_START_OF_INPUT] for test in pairs)
    programs = filter(None, (assignment.starter, assignment.reference))
    return "\n".join([*texts, *(text_of(named_file(name, top)) for name in programs)])


def _is_named(path: Path, home: Path, text: str, imported: set[str]) -> bool:
    """Whether the text names the file: a module by an import, any other by its name and its folders."""
    steps = Path(os.path.relpath(path, home)).parts
    if is_program(path.name):
        is_importable = path.parent == home or (home / steps[0] / "__init__.py").is_file()
        return path.suffix == ".py" and is_importable and steps[0].removesuffix(".py") in imported
    return all(
        step in text and (step == ".." or re.search(rf"(?<![\w-]){re.escape(step)}(?![\w-])", text, re.ASCII))
        for step in steps
    )
