"""Takes in the files of a folder or a zip, and of the zips inside.

Each is stored under a number, so no name in a zip has a say in where anything is written.
"""

import errno
import io
import os
import re
import shutil
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO

from causeline.core import UnavailableError
from causeline.instructor.report.file_names import Parts, composed, decoded, is_clutter, is_zip
from causeline.source.reading import is_environment

_MEGABYTE = 1 << 20
LARGEST_FILE = 100 * _MEGABYTE
MOST_IN_ALL = 4096 * _MEGABYTE
ALLOWED_TO_ANY_ZIP = 64 * _MEGABYTE
_MOST_GROWTH = 20
_DEEPEST_ZIP = 3
# Charged for every file, which bounds their number too.
_SMALLEST_CHARGE = 4096

_IS_ENCRYPTED, _IS_UTF8 = 1, 1 << 11
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)
_LINK = "This is a link, and links are not followed."


class SubmissionsError(UnavailableError):
    """Nothing can be taken in. The message says why."""


@dataclass(frozen=True)
class File:
    """A file that was taken in. A zip counts as a folder in `parts`."""

    parts: Parts
    stored: Path


@dataclass(frozen=True)
class LeftOut:
    """A file that was not taken in. The `reason` doesn't repeat its name."""

    parts: Parts
    reason: str


@dataclass(frozen=True)
class _Entry:
    parts: Parts
    size: int
    open: Callable[[], IO[bytes]]


@dataclass
class _Allowance:
    """The bytes that a zip may still unpack to, with the zips inside it."""

    left: int
    outer: "_Allowance | None" = None

    def covers(self, size: int) -> bool:
        return size <= self.left and (self.outer is None or self.outer.covers(size))

    def charge(self, size: int) -> None:
        self.left -= size
        if self.outer:
            self.outer.charge(size)


def unpack(source: Path, store: Path, ignored: frozenset[Path] = frozenset()) -> list[File | LeftOut]:
    """Copy the files of a folder or zip into `store`. `ignored` are resolved paths to skip in a folder."""
    store.mkdir(exist_ok=True)
    names = (store / str(number) for number in count())
    allowance = _Allowance(MOST_IN_ALL)
    if source.is_dir():
        found = list(_take(list(_in_folder(source.resolve(), ignored)), (), names, allowance, 0))
    elif source.is_file():
        try:
            with zipfile.ZipFile(source) as archive:
                found = list(_take(list(_in_zip(archive, ())), (), names, allowance, 1))
        except _ZIP_FAULTS as error:
            remedy = "Download it again." if is_zip(source.name) else "Give a folder, or a zip."
            raise SubmissionsError(f"{source} is not a zip, or is damaged. {remedy}") from error
    else:
        raise SubmissionsError(f"There is no folder or zip named '{source}'.")
    return sorted(found, key=lambda each: each.parts)


def _take(
    entries: list[_Entry | LeftOut], top: Parts, names: Iterator[Path], allowance: _Allowance, depth: int
) -> Iterator[File | LeftOut]:
    """Store the entries, small files first and zips last, so that a huge one crowds no other out."""
    yield from (each for each in entries if isinstance(each, LeftOut))
    zips: list[File] = []
    for entry in sorted((each for each in entries if isinstance(each, _Entry)), key=lambda each: each.size):
        if entry.size > LARGEST_FILE and not is_zip(entry.parts[-1]):
            yield LeftOut(entry.parts, f"This file is over {LARGEST_FILE // _MEGABYTE} MB.")
        elif not allowance.covers(charge := max(entry.size, _SMALLEST_CHARGE)):
            yield LeftOut(top or entry.parts, "This unpacks to too much, so its largest files were left out.")
            if top:
                break
        else:
            allowance.charge(charge)
            file = _store(entry, next(names))
            if isinstance(file, File) and is_zip(file.parts[-1]):
                zips.append(file)
            else:
                yield file
    for file in zips:
        yield from _unzip(file, names, allowance, depth + 1)
        file.stored.unlink()


def _store(entry: _Entry, target: Path) -> File | LeftOut:
    try:
        # zipfile gives no more than the size that an entry declares.
        with entry.open() as content, target.open("xb") as copy:
            shutil.copyfileobj(content, copy)
    except _ZIP_FAULTS:
        return LeftOut(entry.parts, "This file is damaged inside its zip.")
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise SubmissionsError("The disk with the temporary folder is full. Make room on it.") from error
        return LeftOut(entry.parts, f"This file can't be read: {str(error.strerror).lower()}.")
    return File(entry.parts, target)


def _unzip(file: File, names: Iterator[Path], outer: _Allowance, depth: int) -> Iterator[File | LeftOut]:
    if depth > _DEEPEST_ZIP:
        yield LeftOut(file.parts, f"This zip lies inside {_DEEPEST_ZIP} others, and was not opened.")
        return
    allowance = _Allowance(max(ALLOWED_TO_ANY_ZIP, _MOST_GROWTH * file.stored.stat().st_size), outer)
    try:
        with zipfile.ZipFile(file.stored) as archive:
            entries = list(_in_zip(archive, file.parts)) or [LeftOut(file.parts, "This zip is empty.")]
            yield from _take(entries, file.parts, names, allowance, depth)
    except (*_ZIP_FAULTS, OSError):
        yield LeftOut(file.parts, "This is not a zip, or it is damaged.")


def _in_zip(archive: zipfile.ZipFile, top: Parts) -> Iterator[_Entry | LeftOut]:
    members = archive.infolist()
    unmarked = [each for each in members if not each.flag_bits & _IS_UTF8]
    guessed = dict(
        zip(unmarked, decoded([each.orig_filename.encode("cp437") for each in unmarked]), strict=True)
    )
    names = {each: guessed.get(each, composed(each.orig_filename)).replace("\\", "/") for each in members}
    paths = {
        each: tuple(part for part in name.split("/") if part not in ("", ".")) for each, name in names.items()
    }
    environments = {
        path[:end] for path in paths.values() for end in range(1, len(path)) if is_environment([path[end]])
    }
    for member, path in paths.items():
        if not path or names[member].endswith("/") or any(map(is_clutter, path)):
            continue
        if environments and any(path[:end] in environments for end in range(1, len(path))):
            continue
        parts = (*top, *(part for part in path if part != ".."))
        if reason := _skip_reason(member, names[member]):
            yield LeftOut(parts or (names[member],), reason)
        else:
            yield _Entry(parts, member.file_size, partial(archive.open, member))


def _skip_reason(member: zipfile.ZipInfo, name: str) -> str | None:
    if re.search(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)", name):
        return "Its name in the zip leads outside the zip."
    if stat.S_ISLNK(member.external_attr >> 16):
        return _LINK
    if member.flag_bits & _IS_ENCRYPTED:
        return "This file is locked with a password."
    # zipfile puts no bound on the memory that the other methods take.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "This file is compressed in an unusual way. Zip it again, with the method Deflate."
    return None


def _in_folder(top: Path, ignored: frozenset[Path]) -> Iterator[_Entry | LeftOut]:
    waiting: list[tuple[Path, Parts]] = [(top, ())]
    while waiting:
        folder, above = waiting.pop()
        try:
            paths = [path for path in folder.iterdir() if not is_clutter(path.name) and path not in ignored]
            statuses = [path.lstat() for path in paths]
        except OSError as error:
            reason = f"can't be read: {str(error.strerror).lower()}."
            if not above:
                raise SubmissionsError(f"The folder {top} {reason}") from error
            yield LeftOut(above, f"This folder {reason}")
            continue
        if above and is_environment(path.name for path in paths):
            continue
        names = decoded([os.fsencode(path.name) for path in paths])
        for path, status, name in zip(paths, statuses, names, strict=True):
            if _is_link(status):
                yield LeftOut((*above, name), _LINK)
            elif stat.S_ISDIR(status.st_mode):
                waiting.append((path, (*above, name)))
            elif stat.S_ISREG(status.st_mode):
                yield _Entry((*above, name), status.st_size, partial(io.FileIO, path))


def _is_link(status: os.stat_result) -> bool:
    """Whether this is a symbolic link, or on Windows a junction. The reparse tags of both have this bit."""
    return stat.S_ISLNK(status.st_mode) or bool(getattr(status, "st_reparse_tag", 0) & 0x2000_0000)
