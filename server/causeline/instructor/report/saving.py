"""Writes the report's two files: each whole or not at all, and over an earlier report only when asked."""

import os
import tempfile
from pathlib import Path

from causeline.core import UnavailableError

NAMES = ("report.html", "report.csv")


def refuse_if_unusable(folder: Path, *, may_overwrite: bool) -> None:
    """Raise UnavailableError if the report can't be saved. Call it before checking, which takes minutes."""
    nearest = next(each for each in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise UnavailableError(f"--out must be a folder, but {nearest} is a file.")
    for path in filter(os.path.lexists, (folder / name for name in NAMES)):
        if not may_overwrite:
            raise UnavailableError(f"{path} already exists. Choose another --out, or add --overwrite.")
        try:
            path.open("r+b").close()
        except OSError as error:
            raise _unwritable(path, error) from error
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise _unwritable(folder, error) from error


def save(folder: Path, page: bytes, spreadsheet: bytes) -> list[Path]:
    drafts = [folder / f".{name}.{os.getpid()}" for name in NAMES]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for draft, content in zip(drafts, (page, spreadsheet), strict=True):
            draft.write_bytes(content)
        # The spreadsheet first, as it is the one that another program may hold open.
        for draft, name in reversed(list(zip(drafts, NAMES, strict=True))):
            draft.replace(folder / name)
    except OSError as error:
        raise _unwritable(folder, error) from error
    finally:
        for draft in filter(os.path.lexists, drafts):
            draft.unlink()
    return [folder / name for name in NAMES]


def _unwritable(path: Path, error: OSError) -> UnavailableError:
    advice = " If the report is open in Excel, close it." if isinstance(error, PermissionError) else ""
    return UnavailableError(f"{path} can't be written: {str(error.strerror).lower()}.{advice}")
