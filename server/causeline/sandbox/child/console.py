"""Keeps what a terminal would show of a run: the output and error streams, with the typed text in place."""

from __future__ import annotations

import sys
from typing import Any

from .keyboard import type_with
from .report import Report

_MOST_CHARACTERS = 10_000


class Console:
    """With a `screen`, which is what a real terminal showed of the program, it types what was typed there."""

    def __init__(self, report: Report, screen: str | None) -> None:
        self.pieces: list[tuple[str, str]] = []
        self._room = _MOST_CHARACTERS
        self._typed: list[str] = []
        self._screen = None if screen is None else screen.split("\n")
        self._row = 0  # of the screen, on which the output now stands
        self._rows_read = 0
        self._prompt = ""
        self._stdin = sys.stdin
        self._report = report

    def install(self) -> None:
        self._report.exit_hooks.append(self._add_to_report)
        for kind, stream in (("output", sys.stdout), ("error", sys.stderr)):
            setattr(stream, "write", self._writer(kind, stream.write))  # noqa: B010
        type_with(self._type_line)

    def _type_line(self) -> str:
        """Return the next line of input, or nothing for its end."""
        line = self._stdin.readline() if self._screen is None else self._line_from(self._screen)
        self._typed.append(line)
        self._show("typed", line if line.endswith("\n") or not line else f"{line}\n")
        return line

    def _line_from(self, screen: list[str]) -> str:
        prompt = self._prompt
        # Where chance has a say, the real run may have printed more lines than this one, or fewer.
        rows = [*range(self._row, len(screen)), *range(self._row - 1, self._rows_read - 1, -1)]
        row = next((row for row in rows if row < len(screen) and screen[row].startswith(prompt)), self._row)
        if row >= len(screen) or (not prompt and row != self._row):
            return ""
        self._row, self._rows_read, line = row, row + 1, screen[row]
        if line.startswith(prompt):
            return f"{line[len(prompt) :]}\n"
        ending = prompt[len(prompt.rstrip()) - 1 :]
        return f"{line.rpartition(ending)[2]}\n"

    def _writer(self, kind: str, write: Any) -> Any:
        def noting_write(text: str) -> Any:
            written = write(text)
            self._show(kind, text)
            return written

        return noting_write

    def _show(self, kind: str, text: str) -> None:
        self._row += text.count("\n")
        self._prompt = (self._prompt + text).rpartition("\n")[2].rpartition("\r")[2][-1000:]
        if text and self._room > 0:
            self.pieces.append((kind, text[: self._room].encode(errors="replace").decode()))
        self._room -= len(text)

    def _add_to_report(self, error: BaseException | None) -> None:
        self._report.facts["console"] = {
            "pieces": self.pieces,
            "is_cut": self._room < 0,
            "typed": "".join(self._typed)[:_MOST_CHARACTERS].encode(errors="replace").decode(),
        }
