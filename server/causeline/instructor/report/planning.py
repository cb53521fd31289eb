"""Sorts a submission's files into the programs to check, and the files that can't be checked."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from causeline.config.course import Assignment
from causeline.config.course.loading import lists
from causeline.config.course.on_disk import digest_of, test_files_of, with_pairs
from causeline.config.course.paths import glob_parts, is_like, named_file
from causeline.core import DocumentError
from causeline.instructor.places import has_test_files, has_wildcard, names_loaded, students_path
from causeline.instructor.report.course_data import CourseData
from causeline.instructor.report.file_names import Parts, is_other_archive, possible_names
from causeline.instructor.report.matching import Match, main_programs, match_programs
from causeline.instructor.report.results import FileResult
from causeline.instructor.report.submissions import Submission
from causeline.instructor.report.unpacking import File
from causeline.instructor.report.workdir import WorkdirFiles
from causeline.instructor.support import CONFTEST
from causeline.source.reading import is_notebook, is_program, read_document

MOST_PROGRAMS = 200


@dataclass(frozen=True)
class Task:
    blank: FileResult
    assignment: Assignment | None
    files: WorkdirFiles


def plan(
    submission: Submission, assignments: Sequence[Assignment], chosen: Assignment | None, data: CourseData
) -> Iterator[Task | FileResult]:
    """Yield a task for each program, and a result for what can't be checked. Every submission yields one."""

    def blank(parts: Sequence[str]) -> FileResult:
        student, number, is_late = submission.student, submission.number, submission.is_late
        return FileResult(student=student, id=number, file="/".join(parts), is_late=is_late)

    archives = [file for file in submission.files if is_other_archive(file.parts[-1])]
    matches = match_programs(submission, assignments, chosen)
    copies = _copies_of_tests(
        submission, [each.assignment for each in matches.values() if each.assignment], data
    )
    work = tuple(file for file in submission.files if file not in copies)
    if copies:
        matches = match_programs(replace(submission, files=work), assignments, chosen)
    yield from (blank(each.parts).remarking(each.reason) for each in submission.left_out)
    yield from (
        blank(file.parts).remarking("Only zips are opened. Unpack this by hand.") for file in archives
    )
    if not (matches or archives or submission.left_out):
        reason = "Only the course's own tests were" if copies else "No Python file or notebook was"
        yield blank(submission.files[0].parts).remarking(f"{reason} handed in.")

    programs = sorted(matches, key=lambda file: (not matches[file].assignment, len(file.parts)))
    if extra := programs[MOST_PROGRAMS:]:
        reason = f"Only {MOST_PROGRAMS} programs of one student are checked, and there are {len(programs)}."
        yield blank(extra[0].parts).remarking(reason)
    mains = main_programs(programs[:MOST_PROGRAMS]) if assignments else []
    for file in programs[:MOST_PROGRAMS]:
        match = matches[file]
        result = replace(blank(file.parts), assignment=match.assignment.name if match.assignment else None)
        if not match.assignment and file in mains:
            fits = f"several assignments ({', '.join(match.rivals)})" if match.rivals else "no assignment"
            result = replace(result, is_stray=True).remarking(f"Its name fits {fits}, so it got no tests.")
        if match.assignment and has_test_files(match.assignment) and is_notebook(Path(file.parts[-1])):
            result = result.remarking("Test files can't import a notebook, so it got no tests.")
            match = replace(match, assignment=None)
        # Another assignment's program may have a module of its own that is named like a helper.
        own = submission if match.assignment else replace(submission, files=work)
        yield Task(result, match.assignment, _files_for(file, match, own, data))


def portable(assignment: Assignment, top: Path) -> Assignment:
    """Return the assignment with its pairs read in, and its starter as a digest, for use in a workdir.

    The pairs' files stay in the course's folder, where the program can't read their answers.
    """
    digest = assignment.starter_digest
    if assignment.starter:
        with suppress(DocumentError):  # `course check` tells of that.
            digest = digest_of(read_document(named_file(assignment.starter, top)))
    return with_pairs(assignment, top).model_copy(update={"starter": None, "starter_digest": digest})


def _files_for(program: File, match: Match, submission: Submission, data: CourseData) -> WorkdirFiles:
    name, tests = "", tuple[File, ...]()
    if (assignment := match.assignment) and data.top and has_test_files(assignment):
        *folder, name = _place_for(program, match, assignment, data.top)
        match, tests = replace(match, folder=tuple(folder)), data.tests_of(assignment)
    given = data.given_to(match)
    return WorkdirFiles(
        program, submission.files, match.folder, given, submission.is_from_canvas, name, tests
    )


def _place_for(program: File, match: Match, assignment: Assignment, top: Path) -> Parts:
    """Return where the test files look for a program, whatever name it was handed in under."""
    names = possible_names(program.parts[-1])
    listed = (glob_parts(glob) for glob in assignment.files if not has_wildcard(glob))
    if place := next((parts for parts in listed if any(is_like(name, parts[-1]) for name in names)), None):
        return place
    loaded = names_loaded(assignment, top)
    places = ((*match.folder, name) for name in names if name.removesuffix(".py") in loaded)
    return next((each for each in places if lists(assignment, each)), students_path(assignment, top).parts)


def _copies_of_tests(
    submission: Submission, assignments: Sequence[Assignment], data: CourseData
) -> set[File]:
    """Return a student's copies of the course's test files and their helpers. They are not their work."""
    endings: set[Parts] = set()
    for assignment in filter(has_test_files, assignments):
        assert data.top
        home = students_path(assignment, data.top).parts[:-1]
        endings |= {(path.name,) for path in test_files_of(assignment.tests, data.top)} | {(CONFTEST,)}
        helpers = (file.parts for file in data.tests_of(assignment) if is_program(file.parts[-1]))
        endings |= {parts[-1:] if parts[:-1] == home else parts[-2:] for parts in helpers}
    return {
        file
        for file in submission.files
        for name in possible_names(file.parts[-1])
        if not endings.isdisjoint({(name,), (*file.parts[-2:-1], name)})
    }
