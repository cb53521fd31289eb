"""Sorts a submission's files into the programs to check, and the files that can't be checked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from causeline.config.course import Assignment
from causeline.instructor.report.course_data import CourseData
from causeline.instructor.report.file_names import is_other_archive
from causeline.instructor.report.matching import main_programs, match_programs
from causeline.instructor.report.results import FileResult
from causeline.instructor.report.submissions import Submission
from causeline.instructor.report.workdir import WorkdirFiles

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
        return FileResult(student=submission.student, file="/".join(parts), is_late=submission.is_late)

    archives = [file for file in submission.files if is_other_archive(file.parts[-1])]
    matches = match_programs(submission, assignments, chosen)
    yield from (blank(each.parts).remarking(each.reason) for each in submission.left_out)
    yield from (
        blank(file.parts).remarking("Only zips are opened. Unpack this by hand.") for file in archives
    )
    if not (matches or archives or submission.left_out):
        yield blank(submission.files[0].parts).remarking("No Python file or notebook was handed in.")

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
        files = WorkdirFiles(
            file, submission.files, match.folder, data.given_to(match), submission.is_from_canvas
        )
        yield Task(result, match.assignment, files)
