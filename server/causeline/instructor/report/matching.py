"""Matches programs to assignments by name, since a download has other folders than the course."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePosixPath

from causeline.config.course import Assignment
from causeline.config.course.paths import glob_parts, is_like
from causeline.instructor.places import imported_names
from causeline.instructor.report.file_names import Parts, possible_names
from causeline.instructor.report.submissions import Submission
from causeline.instructor.report.unpacking import File
from causeline.source.reading import is_program

_TEST_FILE = re.compile(r"tests?[_.]|.*_tests?\.", re.I)
_ENOUGH_FOR_IMPORTS = 1 << 16


@dataclass(frozen=True)
class Match:
    """A file's assignment, and the course's `folder` for it. `rivals` are assignments that fit equally."""

    assignment: Assignment | None = None
    folder: Parts = ()
    rivals: tuple[str, ...] = ()


def match_programs(
    submission: Submission, assignments: Sequence[Assignment], chosen: Assignment | None = None
) -> dict[File, Match]:
    """Match each program. `chosen` gets the files named for it or, if none is, all the main programs."""
    programs = [file for file in submission.files if is_program(file.parts[-1])]
    matches = {
        file: match_path((*submission.within, *file.parts), [chosen] if chosen else assignments)
        for file in programs
    }
    if chosen and not any(match.assignment for match in matches.values()):
        folder = _fixed_folder(_globs(chosen)[0])
        matches |= dict.fromkeys(main_programs(programs), Match(chosen, folder))
    return matches


def match_path(path: Parts, assignments: Sequence[Assignment]) -> Match:
    for name in possible_names(path[-1]):
        if fits := list(_fits(path[:-1], name, assignments)):
            best = max(score for score, _ in fits)
            first, *others = (match for score, match in fits if score == best)
            # Within one folder the first in the course file wins, as it does for a student.
            rivals = [each for each in others if each.folder != first.folder]
            names = dict.fromkeys(each.assignment.name for each in (first, *rivals) if each.assignment)
            return first if len(names) == 1 else Match(rivals=tuple(names))
    return Match()


def _fits(
    folders: Parts, name: str, assignments: Sequence[Assignment]
) -> Iterator[tuple[tuple[int, bool], Match]]:
    for assignment in assignments:
        for glob in _globs(assignment):
            if is_like(name, glob[-1]):
                specific = filter(_is_specific, glob[:-1])
                shared = sum(any(is_like(folder, part) for folder in folders) for part in specific)
                is_named = _is_specific(PurePosixPath(glob[-1]).stem)
                # `week1/*.py` says nothing of a file elsewhere, unless there is nothing else to hand in.
                if is_named or shared or len(assignments) == 1 or not any(map(_is_specific, glob[:-1])):
                    yield (shared, is_named), Match(assignment, _fixed_folder(glob))


def _globs(assignment: Assignment) -> list[Parts]:
    return [glob_parts(glob) or ("",) for glob in assignment.files]


def _is_specific(pattern: str) -> bool:
    return bool(pattern.strip("*"))


def _fixed_folder(glob: Parts) -> Parts:
    return tuple(takewhile(lambda part: not re.search(r"[*?\[/:]|^\.\.$", part), glob[:-1]))


def main_programs(programs: list[File]) -> list[File]:
    """Return the programs that are not tests, and that no other imports."""
    candidates = [file for file in programs if not _TEST_FILE.match(file.parts[-1])] or programs
    imported = {name for file in candidates for name in imported_names(_start_of(file)) - _modules(file)}
    return [file for file in candidates if not _modules(file) & {*imported, "__init__"}] or candidates


def _modules(file: File) -> set[str]:
    return {PurePosixPath(name).stem for name in possible_names(file.parts[-1])}


def _start_of(file: File) -> str:
    with file.stored.open("rb") as content:
        return content.read(_ENOUGH_FOR_IMPORTS).decode(errors="replace")
