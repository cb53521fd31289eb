"""Who the user is, and what their own environment holds that a job's lacks."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from functools import partial
from typing import Any

from .imports import Adapter
from .report import Report


class User:
    def __init__(self) -> None:
        """Look the user up while the system's list of users can still be read."""
        self._entry = None
        if sys.platform != "win32":
            import pwd

            with suppress(KeyError):
                self._entry = pwd.getpwuid(os.getuid())

    def adapters(self) -> dict[str, Adapter]:
        return {"pwd": self._adapt_pwd}

    def install(self, report: Report, withheld: list[str]) -> None:
        # The real one asks the terminal, and a job has none.
        os.getlogin = lambda: os.environ.get("LOGNAME", "student")
        kind: Any = type(os.environ)
        real = kind.__getitem__

        def look_up(environment: Any, name: Any) -> Any:
            if name in withheld and name not in asked and _is_asked_by_student(report):
                asked.add(name)
                report.excuses.append(lambda said: ("environment", name))
            return real(environment, name)

        asked: set[str] = set()
        kind.__getitem__ = look_up

    def _adapt_pwd(self, pwd: Any) -> None:
        def look_up(real: Any, key: Any) -> Any:
            is_own = self._entry and key in (self._entry.pw_uid, self._entry.pw_name)
            return self._entry if is_own else real(key)

        pwd.getpwuid, pwd.getpwnam = partial(look_up, pwd.getpwuid), partial(look_up, pwd.getpwnam)


def _is_asked_by_student(report: Report) -> bool:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc", "_collections_abc"):
        frame = frame.f_back
    return report.authors.of(frame.f_code.co_filename) in ("program", "neighbour")
