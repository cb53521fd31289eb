"""The students' pack: a course file, starters and data. A file gets in only by being asked for."""

import glob as globbing
from collections.abc import Iterable
from pathlib import Path

from causeline.config.course import Assignment, Course, CourseError
from causeline.config.course.generating import Generating
from causeline.config.course.on_disk import digest_of, files_of
from causeline.config.course.writing import course_text
from causeline.instructor.authoring.programs import read_program
from causeline.instructor.pack.contents import starters_place
from causeline.instructor.pack.hidden import with_only
from causeline.instructor.pack.secrecy import Secrets


def without_hidden_tests(course: Course) -> Course:
    assignments = tuple(with_only(each, is_hidden=False) for each in course.assignments)
    return course.model_copy(update={"assignments": assignments})


def students_course_file(course: Course, course_file: Path, secrets: Secrets, files: Iterable[str]) -> bytes:
    """Return the pack's course file. It lists the data, since it has no references to infer that from."""
    top = course_file.parent
    starters = (starters_place(each, course_file) for each in course.assignments if each.starter)
    tests = (path for each in course.assignments for test in each.tests for path in files_of(test, top))
    data = sorted(set(files).difference(starters, (path.relative_to(top).as_posix() for path in tests)))
    if name := secrets.shown_in("\n".join(course.hints.values())):
        raise CourseError(f"Nothing was written: the course's hints hold the text of the reference {name}.")
    private = {"reference": None, "starter": None, "generate": Generating()}
    assignments = tuple(each.model_copy(update=private | _digest(each, top)) for each in course.assignments)
    for assignment in assignments:
        texts = (assignment.statement, assignment.prelude, *assignment.hints.values())
        if name := secrets.shown_in("\n".join((*texts, *(f"{t.hint}\n{t.code}" for t in assignment.tests)))):
            raise CourseError(
                f"Nothing was written: the statement, prelude, hints or tests of '{assignment.name}' "
                f"hold the text of the reference {name}."
            )
    comment = "Written by `causeline course build`. Keep it in the folder with your programs."
    changes = {"assignments": assignments, "data": tuple(map(globbing.escape, data))}
    return course_text(course.model_copy(update=changes), [comment]).encode()


def _digest(assignment: Assignment, folder: Path) -> dict[str, str]:
    starter = assignment.starter and read_program("starter", assignment.starter, folder)
    return {"starter_digest": digest_of(starter)} if starter else {}
