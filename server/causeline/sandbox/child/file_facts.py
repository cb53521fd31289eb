"""Files' times and permissions as the program believes them to be. The real ones are never set."""

from __future__ import annotations

import os
import stat
import time
from typing import Any

_stat, _real_now = os.stat, time.time_ns  # taken before they are replaced


class FileFacts:
    """All are kept by a file's backing path."""

    def __init__(self) -> None:
        self._times: dict[str, tuple[int, int]] = {}  # the real time of change, and what is shown for it
        self._lags: dict[str, int] = {}  # the time that had been skipped when it was opened for writing
        self._modes: dict[str, int] = {}

    def set_time(self, path: str, nanoseconds: int) -> None:
        self._times[path] = _stat(path).st_mtime_ns, nanoseconds

    def set_mode(self, path: str, mode: int) -> None:
        self._modes[path] = stat.S_IMODE(mode)

    def note_writing(self, path: str) -> None:
        self._times.pop(path, None)
        self._lags[path] = max(0, time.time_ns() - _real_now())

    def copy(self, original: str, path: str) -> None:
        facts = self.shown(original, _stat(original))
        self.set_time(path, facts.st_mtime_ns)
        self.set_mode(path, facts.st_mode)

    def move(self, old: str, new: str | None) -> None:
        """Follow a file that is renamed, or forget one that is deleted."""
        tables: tuple[dict[str, Any], ...] = (self._times, self._lags, self._modes)
        for table in tables:
            if (value := table.pop(old, None)) is not None and new:
                table[new] = value

    def allows(self, path: str, wanted: int) -> bool | None:
        """Return what `os.access` says of a file whose permissions were set, or None for any other."""
        if path not in self._modes or os.name == "nt":
            return None
        return self._modes[path] >> 6 & wanted == wanted

    def shown(self, path: str, facts: os.stat_result) -> os.stat_result:
        if path not in self._times and path not in self._lags and path not in self._modes:
            return facts
        real, changed = self._times.get(path, (None, 0))
        if real != facts.st_mtime_ns:
            changed = facts.st_mtime_ns + self._lags.get(path, 0)
        reduced: Any = facts.__reduce__()
        fields, named = list(reduced[1][0]), reduced[1][1]
        fields[stat.ST_MODE] = stat.S_IFMT(facts.st_mode) | self._modes.get(path, facts.st_mode)
        fields[stat.ST_MTIME] = changed // 10**9
        return type(facts)(fields, {**named, "st_mtime": changed / 1e9, "st_mtime_ns": changed})
