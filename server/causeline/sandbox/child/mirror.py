"""Where a path lies in the scratch folder, which repeats the shape of the whole disk."""

from __future__ import annotations

import os
import re

_NETWORK = "UNC"


class Mirror:
    """`/work/a.csv` is at `SCRATCH/work/a.csv`, and `C:\\a.csv` at `SCRATCH\\C\\a.csv`."""

    def __init__(self, scratch: str) -> None:
        self._top = scratch + os.sep

    def place_of(self, name: str) -> str:
        """Return the place for a full path."""
        if os.sep == "/":
            return self._top + name[1:]
        return self._top + (_NETWORK + name[1:] if name.startswith("\\\\") else name.replace(":", "", 1))

    def real_name(self, path: str) -> str:
        """Return the path that a place stands for. Any other path is returned as it is."""
        if not path.startswith(self._top):
            return path
        rest = path[len(self._top) :]
        if os.sep == "/":
            return "/" + rest
        drive, _, rest = rest.partition("\\")
        return ("\\" if drive == _NETWORK else drive + ":") + "\\" + rest

    def is_named_in(self, text: str) -> bool:
        return self.with_real_names(text) != text

    def with_real_names(self, text: str) -> str:
        """Return a message without the scratch folder's name, however its separators are written."""
        if os.sep == "/":
            return text.replace(self._top, "/")
        if os.path.basename(self._top[:-1]) not in text:
            return text
        top = r"[\\/]+".join(map(re.escape, self._top.split("\\")))
        return re.sub(rf"{top}([A-Za-z])\b", r"\1:", text)
