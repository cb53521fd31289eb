"""Sorts out which of a course's files belong to its hidden tests."""

from dataclasses import dataclass
from pathlib import Path

from causeline.config.course import Assignment, Course
from causeline.config.course.on_disk import files_of, place_of
from causeline.instructor.places import students_place
from causeline.instructor.support import Support, support_of


@dataclass(frozen=True)
class HiddenFiles:
    """The hidden `tests`' own files, what only they need, and the `folders` that hold no visible work."""

    tests: frozenset[Path] = frozenset()
    needs: frozenset[Path] = frozenset()
    folders: frozenset[Path] = frozenset()


def hidden_files(course: Course, top: Path) -> HiddenFiles:
    """Return the files, with their links resolved, of the hidden tests in a `file` or `folder`."""
    hidden, shown = (_support(course, top, is_hidden=each) for each in (True, False))
    tests = [test for each in course.assignments for test in each.tests if test.is_on_disk]
    own = {path for test in tests if test.hidden for path in files_of(test, top)}
    needs = (hidden.named - shown.named) | (hidden.implied - shown.paths)
    visible = [
        top,
        *(students_place(each, top) for each in course.assignments),
        *(place_of(test, top) for test in tests if not test.hidden),
    ]
    folders = {path.parent for path in own}
    return HiddenFiles(
        frozenset(map(Path.resolve, own)),
        frozenset(map(Path.resolve, needs)),
        frozenset(each.resolve() for each in folders if not any(p.is_relative_to(each) for p in visible)),
    )


def with_only(assignment: Assignment, *, is_hidden: bool) -> Assignment:
    tests = tuple(test for test in assignment.tests if test.hidden == is_hidden)
    return assignment.model_copy(update={"tests": tests})


def _support(course: Course, top: Path, *, is_hidden: bool) -> Support:
    found = Support()
    for assignment in course.assignments:
        support = support_of(with_only(assignment, is_hidden=is_hidden), course.assignments, top)
        found.named |= support.named
        found.implied |= support.implied
    return found
