"""Classifies files by name, and decodes names that came with no encoding."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

from causeline.config.course import COURSE_FILE
from causeline.source.reading import TOOLS_FOLDERS

Parts = tuple[str, ...]
"""A path, from the top of what was downloaded or handed in. It is never used as a path on disk."""

_OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".tar.bz2", ".tar.gz", ".tar.xz", ".tgz")
_CLUTTER = TOOLS_FOLDERS | {"__macosx", "desktop.ini", "thumbs.db"}
_COPY_NUMBER = re.compile(r"(?:-\d{1,2}| ?[(（]\d{1,2}[)）])(?=\.\w+$)")


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_other_archive(name: str) -> bool:
    return name.lower().endswith(_OTHER_ARCHIVES)


def is_clutter(name: str) -> bool:
    """Whether to ignore a file or folder. A course file is ignored, so no student can choose their tests."""
    return (name.startswith(".") and name != "..") or name.lower() in (*_CLUTTER, COURSE_FILE)


def possible_names(name: str) -> list[str]:
    """Return a name, and then that without each copy number, as in `mean-1.py` or `mean (1).py`."""
    names = [name]
    while (shorter := _COPY_NUMBER.sub("", names[-1])) != names[-1]:
        names.append(shorter)
    return names


def decoded(names: Sequence[bytes]) -> list[str]:
    """Decode names that one program wrote: UTF-8 from macOS and Linux, else GBK or CP437 from Windows.

    A zip doesn't record which, and zipfile's `metadata_encoding` has to be told.
    """
    older = [name for name in names if not _is_utf8(name)]
    encoding = "gbk" if _is_chinese(b"/".join(older)) else "cp437"
    # A short name in GBK can happen to be valid UTF-8.
    usual = encoding if older and _is_chinese(b"/".join(names)) else "utf-8"
    return [composed(name.decode(usual if _is_utf8(name) else encoding)) for name in names]


def composed(name: str) -> str:
    """Return the name with each accent joined to its letter, as macOS stores them apart."""
    return unicodedata.normalize("NFC", name)


def _is_utf8(name: bytes) -> bool:
    return name.decode(errors="ignore").encode() == name


def _is_chinese(name: bytes) -> bool:
    """Whether the bytes are everyday Chinese in GBK. Western text is often valid too, as rare characters."""
    with suppress(UnicodeDecodeError):
        wide = [character for character in name.decode("gbk") if not character.isascii()]
        everyday = len("".join(wide).encode("gb2312", errors="ignore")) // 2
        return 2 * everyday >= len(wide) > 0
    return False
