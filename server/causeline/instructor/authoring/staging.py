"""Lays a program out among an assignment's test files, which import it by a student's name for it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from causeline.config.course import COURSE_FILE, Assignment, Course
from causeline.config.course.paths import glob_parts
from causeline.core import Document
from causeline.instructor.places import has_wildcard, students_path
from causeline.instructor.report.course_data import CourseData
from causeline.instructor.report.matching import Match
from causeline.instructor.report.unpacking import File
from causeline.instructor.report.workdir import Workdir, WorkdirFiles, workdir
from causeline.source.project.layout import is_file


@contextmanager
def staged(document: Document, assignment: Assignment, course: Course, folder: Path) -> Iterator[Workdir]:
    """Yield a temporary folder like the one that a class report gives to a student's program."""
    place = students_path(assignment, folder).parts
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        program = File(place, scratch / "program")
        program.stored.write_bytes(_saved(document))
        data = CourseData(course, folder / COURSE_FILE, scratch / "course", frozenset())
        files = WorkdirFiles(
            program,
            tuple(_other_programs(document, assignment)),
            place[:-1],
            data.given_to(Match(assignment, place[:-1])),
            name=place[-1],
            tests=data.tests_of(assignment),
        )
        with workdir(files, scratch) as made:
            yield made


def _saved(document: Document) -> bytes:
    return document.path.read_bytes() if document.path else document.source.encode()


def _other_programs(document: Document, assignment: Assignment) -> Iterator[File]:
    """Yield the files beside an instructor's program that are named like the assignment's other ones."""
    for parts in (glob_parts(glob) for glob in assignment.files[1:] if not has_wildcard(glob)):
        if parts and document.path and is_file(path := document.path.with_name(parts[-1])):
            yield File(parts, path)
