"""Reads the cells of an .ipynb file."""

import json
from typing import Any

from causeline.core import DocumentError

_DAMAGED = "This notebook is damaged: {}. Restore an earlier copy of it, or download it again."


class OtherLanguageError(DocumentError):
    """The notebook is sound, but not in Python."""


def read_cells(data: bytes) -> list[str | None]:
    """Return the text of each Python cell, and None for every other cell."""
    notebook = _parsed(data)
    if isinstance(notebook, dict) and "worksheets" in notebook and "cells" not in notebook:
        raise DocumentError("This notebook is in an old format. Open it in Jupyter and save it again.")
    if not isinstance(cells := _inside(notebook, "cells"), list):
        raise DocumentError(_DAMAGED.format("it has no list of cells"))
    language = _inside(notebook, "metadata", "kernelspec", "language") or _inside(
        notebook, "metadata", "language_info", "name"
    )
    if not _is_python(language):
        raise OtherLanguageError(f"This notebook is in {language[:40]}, and Causeline checks only Python.")
    return [_code(cell, number) for number, cell in enumerate(cells, 1)]


def _parsed(data: bytes) -> Any:
    if not data.strip():
        raise DocumentError("This notebook is an empty file. Save it, or download it again.")
    try:
        return json.loads(data)
    except UnicodeError as error:
        raise DocumentError(
            "This notebook is not UTF-8, so Jupyter can't read it. Save it again with the encoding UTF-8."
        ) from error
    except (ValueError, RecursionError) as error:
        if data.lstrip()[:1] == b"<":
            raise DocumentError(
                "This is a web page, not a notebook. Download the notebook itself, as the raw file."
            ) from error
        if b"\n<<<<<<< " in data:
            raise DocumentError(_DAMAGED.format("it has the marks of a Git merge conflict")) from error
        place = f", at line {error.lineno} of the file" if isinstance(error, json.JSONDecodeError) else ""
        raise DocumentError(_DAMAGED.format(f"it is not valid JSON{place}")) from error


def _code(cell: Any, number: int) -> str | None:
    if not isinstance(kind := _inside(cell, "cell_type"), str):
        raise DocumentError(_DAMAGED.format(f"cell {number} has no `cell_type`"))
    if kind != "code" or not _is_python(_inside(cell, "metadata", "vscode", "languageId")):
        return None
    source = cell.get("source")
    parts = source if isinstance(source, list) else [source]
    if not all(isinstance(part, str) for part in parts):
        raise DocumentError(_DAMAGED.format(f"the `source` of cell {number} is missing, or is not text"))
    return "".join(parts)


def _is_python(language: Any) -> bool:
    """Whether a notebook's or a cell's language is Python. One that names no language counts as Python."""
    return not isinstance(language, str) or not language.strip() or "python" in language.lower()


def _inside(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
