"""Reads a program or a notebook from disk into a Document."""

import os
from pathlib import Path

from causeline.core.document import Document
from causeline.core.errors import DocumentError
from causeline.source.reading.decoding import decode
from causeline.source.reading.ipynb import OtherLanguageError, read_cells
from causeline.source.reading.size_limits import LARGEST_BYTES, TOO_LARGE, exceeded_limit

__all__ = [
    "DocumentError",
    "is_notebook",
    "is_notebook_in_another_language",
    "read_document",
    "refuse_if_too_large",
]

# Most of a notebook is its outputs, such as pictures.
_LARGEST_NOTEBOOK_MEGABYTES = 100


def read_document(path: Path) -> Document:
    document = _read_notebook(path) if is_notebook(path) else _read_program(path)
    refuse_if_too_large(document)
    return document


def refuse_if_too_large(document: Document) -> None:
    if reason := exceeded_limit(document):
        raise DocumentError(reason)


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def is_notebook_in_another_language(path: Path) -> bool:
    try:
        if is_notebook(path):
            _read_notebook(path)
    except DocumentError as error:
        return isinstance(error, OtherLanguageError)
    return False


def _read_program(path: Path) -> Document:
    return Document(decode(_read(path, LARGEST_BYTES, TOO_LARGE)), path)


def _read_notebook(path: Path) -> Document:
    megabytes = _LARGEST_NOTEBOOK_MEGABYTES
    too_large = f"This notebook is too large to check: the limit is {megabytes} MB. Clear its outputs."
    return Document.from_cells(read_cells(_read(path, megabytes << 20, too_large)), path)


def _read(path: Path, most_bytes: int, too_large: str) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise DocumentError("There is no file or folder with this name.") from error
    except OSError as error:
        # Windows refuses to open a folder with a PermissionError. Path.is_dir could raise one again.
        reason = "it is a folder" if os.path.isdir(path) else (error.strerror or str(error)).lower()  # noqa: PTH112
        raise DocumentError(f"This file can't be read: {reason}.") from error
    if len(data) > most_bytes:
        raise DocumentError(too_large)
    return data
