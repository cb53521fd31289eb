"""From hand-ins to the programs that are to be checked, and the files that can't be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from causeline.course import Assignment
from causeline.report.course_data import CourseData
from causeline.report.file_names import is_other_archive
from causeline.report.hand_ins import HandIn
from causeline.report.matching import main_programs, match_programs
from causeline.report.results import Result
from causeline.report.rooms import Furniture

MOST_PROGRAMS = 200


@dataclass(frozen=True)
class Task:
    blank: Result
    assignment: Assignment | None
    furniture: Furniture


def plan(
    hand_in: HandIn, assignments: Sequence[Assignment], chosen: Assignment | None, data: CourseData
) -> Iterator[Task | Result]:
    """Whoever handed in anything appears at least once."""

    def blank(parts: Sequence[str]) -> Result:
        return Result(student=hand_in.student, file="/".join(parts), is_late=hand_in.is_late)

    archives = [file for file in hand_in.files if is_other_archive(file.parts[-1])]
    matches = match_programs(hand_in, assignments, chosen)
    yield from (blank(each.parts).remarking(each.reason) for each in hand_in.left_out)
    yield from (
        blank(file.parts).remarking("Only zips are opened. Unpack this by hand.") for file in archives
    )
    if not (matches or archives or hand_in.left_out):
        yield blank(hand_in.files[0].parts).remarking("No Python file or notebook was handed in.")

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
        furniture = Furniture(file, hand_in.files, match.folder, data.given_to(match), hand_in.is_from_canvas)
        yield Task(result, match.assignment, furniture)
