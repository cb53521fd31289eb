"""Chooses the course's files that a student's program gets. Solutions and others' work stay out."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from causeline.config.course import Assignment, Course
from causeline.config.course.loading import is_data
from causeline.config.course.paths import named_file
from causeline.instructor.report.file_names import Parts, is_clutter
from causeline.instructor.report.matching import Match, imported_names, match_path
from causeline.instructor.report.saving import NAMES
from causeline.instructor.report.submissions import is_named_by_a_platform
from causeline.instructor.report.unpacking import File, SubmissionsError
from causeline.source.reading import is_environment, is_program

MOST_FILES = 2000
_MOST_MEGABYTES = 1024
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
    _stored: dict[Path, Path] = field(default_factory=dict)
    _passed_over: set[str] = field(default_factory=set)
    _bytes: int = 0

    def given_to(self, match: Match) -> tuple[File, ...]:
        """Return the files for a program with this match. Their `parts` start at the course's folder."""
        key = (match.assignment.name if match.assignment else None, match.folder)
        if key not in self._found:
            paths = self._named(match)
            if self.course and self._top and not self.chosen:
                paths = self._usual(match, self.course, self._top)
            self._found[key] = tuple(File(parts, self._store(path)) for parts, path in paths)
        return self._found[key]

    @property
    def names(self) -> list[str]:
        """The names of the files given so far."""
        return sorted({"/".join(file.parts) for files in self._found.values() for file in files})

    @property
    def withheld(self) -> list[str]:
        """Files of the course's folder that look like data, and that no program was given."""
        return sorted(self._passed_over.difference(self.names))

    @property
    def _top(self) -> Path | None:
        return self.course_file.parent.resolve() if self.course_file else None

    def _named(self, match: Match) -> Iterator[tuple[Parts, Path]]:
        secret = references(self.course, self.course_file)
        for given in map(Path.resolve, self.chosen):
            place = (*match.folder, given.name)
            if self._top and given.is_relative_to(self._top):
                place = given.relative_to(self._top).parts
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
            texts += (_text_of(path) for path in named if path.suffix == ".py")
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
    programs = filter(None, (assignment.starter, assignment.reference))
    return "\n".join([*texts, *(_text_of(named_file(name, top)) for name in programs)])


def _text_of(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(encoding="utf-8", errors="replace")
    return ""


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
