"""Names for the files and folders of an import that are safe, and distinct, on every system."""

import re
import sys
import unicodedata
from collections.abc import Collection
from itertools import count

from pathvalidate import is_valid_filename

from causeline.config.course import COURSE_FILE

SOLUTIONS = "solutions"
_LONGEST = 40
_LIBRARIES = frozenset({"numpy", "pandas", "matplotlib", "scipy", "seaborn", "sklearn", "pygame", "requests"})


def folded(name: str) -> str:
    """Return a key that is equal for names that are one file on Windows or macOS."""
    return unicodedata.normalize("NFKC", name).casefold()


def short_name(title: str, taken: Collection[str]) -> str:
    """Return a name for a question's folder and program that hides no module and has no glob wildcard."""
    letters = (each if unicodedata.category(each)[0] in "LMN" else " " for each in folded(title))
    stem = "_".join("".join(letters).split())[:_LONGEST].rstrip("_") or "question"
    if stem in sys.stdlib_module_names or stem in (*_LIBRARIES, SOLUTIONS) or not _is_portable(stem):
        stem += "_task"
    candidates = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(name for name in candidates if name not in taken)


def fault_in(file_name: str) -> str | None:
    """Return why a support file's name is unusable, or None. Programs open it by name, so it must stay."""
    if folded(file_name) == COURSE_FILE:
        return "would take the course file's place"
    if re.search(r"[/\\]", file_name):
        return "has a folder in its name"
    if file_name.startswith("."):
        return "would be a hidden file, which programs may not read"
    if not _is_portable(file_name):
        return "has a name that Windows or macOS doesn't allow"
    return None


def _is_portable(name: str) -> bool:
    # Windows reserves `con` and the like before any number of extensions.
    parts = (name, folded(name.partition(".")[0]).rstrip() or name)
    return name.isprintable() and all(
        is_valid_filename(part, platform="universal", fs_encoding="utf-8") for part in parts
    )
