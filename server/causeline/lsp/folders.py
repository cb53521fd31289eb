"""How an open file stands to the folders and files around it."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from pygls.uris import to_fs_path

from causeline.config.course import COURSE_FILE
from causeline.core import Document, DocumentError
from causeline.source.reading import read_document

_DRIVE = re.compile(r"^[\w+.-]+:/+[A-Za-z]:")


def uri_key(uri: str) -> str:
    """Return a uri to compare by. Escapes and a drive letter's case can differ from message to message."""
    return _DRIVE.sub(lambda match: match[0].lower(), unquote(uri))


def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri)
    if path and path[1:2] == ":":  # pygls gives a drive's letter in lower case, which Windows never shows.
        path = path[0].upper() + path[1:]
    # With `..` left in, a file could seem to lie in a trusted folder.
    return Path(os.path.normpath(path)) if path else None


def saved_document(path: Path) -> Document | None:
    try:
        return read_document(path)
    except DocumentError:
        return None


def folder_holding(path: Path | None, folders: Iterable[Path]) -> Path | None:
    """Return the innermost of the folders that the file lies in."""
    holders = [folder for folder in folders if path and folder in path.parents]
    return max(holders, key=lambda folder: len(folder.parts), default=None)


def is_course_file(path: Path | None) -> bool:
    return path is not None and path.name == COURSE_FILE
