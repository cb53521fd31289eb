"""Tells whose each file is, from the names that Moodle and Canvas give, or else from the folders."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from causeline.instructor.report.file_names import Parts, is_clutter, is_other_archive, is_zip
from causeline.instructor.report.unpacking import File, LeftOut
from causeline.source.reading import is_program

# A folder, with or without the last underscore, or the start of a file's name. A group may have no number.
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.S)
_CANVAS = re.compile(
    r"(?:(?:LATE_)?anon_(?P<code>[A-Za-z0-9]+)|(?P<name>\w*?)(?:_(?:LATE|late))?_(?P<number>\d+))"
    r"_(?:\d+_(?P<file>.+)|(?P<page>(?:text|link)\.html))",
    re.S,
)
_LATE = re.compile(r"LATE_anon_|(?:(?!_\d+_).)*_(?:LATE|late)_\d")
_UNKNOWN = "(unknown)"


@dataclass(frozen=True)
class Submission:
    """One student's files in one download. Their `parts` start inside it, and `within` lies above."""

    student: str
    number: str = ""
    within: Parts = ()
    is_late: bool = False
    is_from_canvas: bool = False
    files: tuple[File, ...] = ()
    left_out: tuple[LeftOut, ...] = ()


def sort_out(found: Sequence[File | LeftOut], download: str) -> list[Submission]:
    """Group the files into submissions. `download` is the name of the folder or zip that they came in."""
    paths = [each.parts for each in found]
    canvas_folders = _canvas_folders(paths)
    owners = {parts: owner for parts in paths if (owner := _by_platform(parts, canvas_folders))}
    rest = (each for each in found if each.parts not in owners)
    owners |= _by_folder([each for each in rest if len(each.parts) > 1 or _may_be_work(each)], download)

    contents: dict[Submission, list[File | LeftOut]] = defaultdict(list)
    for each in found:
        if each.parts in owners:
            submission, inside = owners[each.parts]
            if not is_clutter(inside[-1]):
                contents[submission].append(replace(each, parts=inside))
    submissions = [
        replace(
            submission,
            files=tuple(each for each in items if isinstance(each, File)),
            left_out=tuple(each for each in items if isinstance(each, LeftOut)),
        )
        for submission, items in contents.items()
    ]
    return list(with_namesakes_apart(submissions))


def is_named_by_a_platform(name: str) -> bool:
    """Whether Moodle or Canvas made the name. Canvas's form counts only for a program.

    Data may well be called `rain_2024_01_north.csv`.
    """
    return bool(_MOODLE.fullmatch(name) or (is_program(name) and _CANVAS.fullmatch(name)))


def _by_platform(parts: Parts, canvas_folders: set[Parts]) -> tuple[Submission, Parts] | None:
    for index, part in enumerate(parts):
        within, below = parts[:index], parts[index + 1 :]
        if match := _MOODLE.fullmatch(part):
            inside = (*filter(None, [match["file"]]), *below) or (part,)
            return Submission(match["name"], match["number"] or "", within), inside
        if within in canvas_folders and (match := _CANVAS.fullmatch(part)):
            name = f"Anonymous {match['code']}" if match["code"] else match["name"] or match["number"]
            submission = Submission(
                name, match["number"] or "", within, bool(_LATE.match(part)), is_from_canvas=True
            )
            return submission, (match["file"] or match["page"], *below)
    return None


def _canvas_folders(paths: Iterable[Parts]) -> set[Parts]:
    """Return the folders where Canvas made most names. One proves little: `lab_2_1_mean.py` has the form."""
    listings: dict[Parts, set[str]] = defaultdict(set)
    for parts in paths:
        for index, part in enumerate(parts):
            listings[parts[:index]].add(part)
    folders = set()
    for folder, names in listings.items():
        matches = list(filter(None, map(_CANVAS.fullmatch, names)))
        people = {match["code"] or match["name"] for match in matches}
        is_a_download = not folder or folder[-1].lower().startswith("submissions")
        if 2 * len(matches) >= len(names) and (len(people) > 1 or is_a_download):
            folders.add(folder)
    return folders


def _by_folder(found: list[File | LeftOut], download: str) -> dict[Parts, tuple[Submission, Parts]]:
    """Give each file an owner, taking each folder, zip or loose program at the top for one student's."""
    depth = _wrapper_depth([each.parts for each in found], download)
    owners = {}
    for each in found:
        parts = each.parts
        top, *below = parts[depth:]
        if below or _may_be_work(each):
            name = top if below and not is_zip(top) else PurePosixPath(top).stem
            owners[parts] = Submission(name.strip() or _UNKNOWN, within=parts[:depth]), tuple(below) or (top,)
    return owners


def _wrapper_depth(paths: list[Parts], download: str) -> int:
    """Return how many folders at the top hold the whole class, as when a folder was zipped."""
    depth = 0
    while all(len(parts) > depth + 1 for parts in paths) and len({parts[depth] for parts in paths}) == 1:
        depth += 1
    names = (PurePosixPath(download).stem.casefold(), "submissions")
    is_one_students = any(len(parts) == depth + 1 and is_program(parts[-1]) for parts in paths)
    if not is_one_students:
        return depth
    named = [index + 1 for index in range(depth) if paths[0][index].casefold().removesuffix(".zip") in names]
    return max(named, default=0)


def _may_be_work(loose: File | LeftOut) -> bool:
    """Whether a loose file may be a student's work, unlike a list of marks among the students' folders."""
    return isinstance(loose, LeftOut) or is_program(loose.parts[-1]) or is_other_archive(loose.parts[-1])


def with_namesakes_apart(submissions: list[Submission]) -> Iterator[Submission]:
    """Yield the submissions, adding the number to a name that two students share within one download.

    Moodle numbers a student anew for each assignment, so numbers can't be compared across downloads.
    """
    numbers: dict[tuple[Parts, str], set[str]] = defaultdict(set)
    for each in submissions:
        numbers[each.within, each.student].add(each.number)
    shared = {name for (_, name), seen in numbers.items() if len(seen) > 1}
    for each in submissions:
        is_shared = each.student in shared and each.number
        yield replace(each, student=f"{each.student} ({each.number})") if is_shared else each
