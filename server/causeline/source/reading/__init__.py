"""Reads a program or a notebook from disk into a Document, and refuses one too large or deep to check."""

import ast
import os
from collections.abc import Iterable
from pathlib import Path

from causeline.core import Document, DocumentError
from causeline.source.compiler import tree_of
from causeline.source.reading.decoding import decode, saved_text
from causeline.source.reading.ipynb import OtherLanguageError, read_cells

# Most of a notebook is its outputs, such as pictures.
_LARGEST_NOTEBOOK_MEGABYTES = 100
LARGEST_MEGABYTES = 2
LARGEST_BYTES = LARGEST_MEGABYTES * 1024 * 1024
TOO_LARGE = f"This file is too large to check: the limit is {LARGEST_MEGABYTES} MB."
MOST_LINES = 20_000
LONGEST_LINE = 100_000
DEEPEST = 500
TOOLS_FOLDERS = frozenset({"__pycache__", "node_modules", "site-packages"})
_PROGRAMS = (".py", ".pyw", ".ipynb")
_SIGNS_OF_AN_ENVIRONMENT = frozenset({"pyvenv.cfg", "conda-meta"})


def read_document(path: Path) -> Document:
    document = _read_notebook(path) if is_notebook(path) else read_program(path)
    refuse_if_too_large(document)
    return document


def read_text(path: Path) -> str:
    """Return a text file's contents with plain line ends, however it was saved. Raises DocumentError."""
    try:
        return Document(saved_text(_read(path, LARGEST_BYTES, TOO_LARGE))).source
    except UnicodeError as error:
        raise DocumentError("This file is not UTF-8 text. Save it as UTF-8.") from error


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


def read_program(path: Path) -> Document:
    """Return a Python file, before any check of its lines and depth. Raises DocumentError."""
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


def exceeded_limit(document: Document) -> str | None:
    """Return a message about the first limit that the document exceeds, or None.

    What is too deep even for Python is left to be reported as the syntax error that it is.
    """
    if len(document.text) > LARGEST_BYTES:
        return TOO_LARGE
    # The end of the last line starts no other.
    if len(document.lines) - (not document.lines[-1]) > MOST_LINES:
        return f"This file is too long to check: the limit is {MOST_LINES:,} lines."
    for number, line in enumerate(document.lines, 1):
        if len(line) > LONGEST_LINE:
            return (
                f"{_place(document, number)} is too long to check: the limit is {LONGEST_LINE:,} characters. "
                "Split it, or move its data to a file of its own."
            )
    if deepest := _line_too_deep(document):
        return (
            f"{_place(document, deepest)} is nested too deeply to check: the limit is {DEEPEST} levels, and "
            "each `elif`, operator or method call in a chain counts. A list or a dictionary may shorten it."
        )
    return None


def _line_too_deep(document: Document) -> int | None:
    level: list[ast.AST] = [tree] if (tree := tree_of(document.source)) else []
    for left in range(DEEPEST, -1, -1):
        deep = (node for node in level if not _is_too_short_for(left, node))
        level = [child for node in deep for child in ast.iter_child_nodes(node)]
        if not level:
            return None
    return min((node.lineno for node in level if hasattr(node, "lineno")), default=None)


def _is_too_short_for(levels: int, node: ast.AST) -> bool:
    """Whether a statement on one line can't hold that many levels. No character opens more than three."""
    if not isinstance(node, ast.stmt) or node.lineno != node.end_lineno:
        return False
    return 3 * ((node.end_col_offset or 0) - node.col_offset) < levels


def _place(document: Document, line: int) -> str:
    cell, line = document.line_in_cell(line)
    return f"Line {line} of cell {cell}" if cell else f"Line {line}"


def is_program(name: str) -> bool:
    return name.lower().endswith(_PROGRAMS)


def is_environment(names: Iterable[str]) -> bool:
    """Whether a folder that holds these names is a virtual or conda environment."""
    return not _SIGNS_OF_AN_ENVIRONMENT.isdisjoint(names)
