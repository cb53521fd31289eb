"""How an open file stands to the folders and files around it."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from pygls.uris import to_fs_path

from causeline import Document
from causeline.config.course import COURSE_FILE

_DRIVE = re.compile(r"^[\w+.-]+:/+[A-Za-z]:")
_AFTER_IMPORT = re.compile(r"\b(?:from|import)\b(.*)")


def uri_key(uri: str) -> str:
    """Return a uri to compare by. Escapes and a drive letter's case can differ from message to message."""
    return _DRIVE.sub(lambda match: match[0].lower(), unquote(uri))


def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri)
    # With `..` left in, a file could seem to lie in a trusted folder.
    return Path(os.path.normpath(path)) if path else None


def folder_holding(path: Path | None, folders: Iterable[Path]) -> Path | None:
    """Return the innermost of the folders that the file lies in."""
    holders = [folder for folder in folders if path and folder in path.parents]
    return max(holders, key=lambda folder: len(folder.parts), default=None)


def is_course_file(path: Path | None) -> bool:
    return path is not None and path.name == COURSE_FILE


def may_depend_on(document: Document, changed: Path) -> bool:
    """Whether a change to another file may change this one's diagnosis."""
    if not document.path or document.path == changed:
        return False
    if is_course_file(changed):
        return changed.parent in document.path.parents
    if changed.name in document.text:
        return True
    folder = document.path.parent
    if changed.suffix != ".py" or folder not in changed.parents:
        return False
    # Any neighbour will do, since it may import the changed one in turn.
    names = set(re.findall(r"\w+", " ".join(_AFTER_IMPORT.findall(document.text))))
    neighbours = (folder / f"{name}{suffix}" for name in names for suffix in (".py", ""))
    return changed.stem in names or any(map(os.path.exists, neighbours))
