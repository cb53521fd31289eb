"""Reading a run of Python out of what a terminal showed."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from causeline.core import DocumentError
from causeline.core.escapes import ESCAPE
from causeline.sandbox import Frame
from causeline.sandbox.real_run import OwnRun, RealCall, RealCrash
from causeline.source.project.layout import is_file
from causeline.source.reading import read_document

_LONGEST = 200_000
_PIECE = re.compile(rf"{ESCAPE}|[\r\n\b]|[^\x1b\r\n\b]+")
_HEADER = "Traceback (most recent call last):"
_CALL = re.compile(r'  File "(?P<file>.+)", line (?P<line>\d{1,9})(?:, in (?P<function>.+))?$')
_REPEATS = re.compile(r"  \[Previous line repeated (\d{1,9}) more times?\]")
_CARETS = re.compile(r"    ( *)([~^]+)$")
_EXCEPTION = re.compile(r"(?:[\w.<>]+\.)?(\w+)(?:: (.*))?$")
# The traceback adds these to the exception's own message.
_SUGGESTION = re.compile(r"\. (?:Did you mean: '|Did you forget to import ').*")
# After these, the program goes on and exits with 0.
_SURVIVED = re.compile(r"Exception in (?:Tkinter callback|thread )")
_INSTALLED = re.compile(r"[\\/](?:\w+-packages|python3[.\d]*|Lib|debugpy)[\\/]")
_OPERATOR = re.compile(r"\d?[<>|&;]")


def screen_lines(output: str) -> list[str]:
    """Return the lines that are left once a terminal has carried out returns, backspaces and erasing."""
    lines, column = [""], 0
    for piece in _PIECE.findall(output):
        count = int(found[1] or 1) if (found := re.fullmatch(r"\x1b\[(\d{0,3})[CD]", piece)) else 1
        if piece == "\n" or re.fullmatch(r"\x1b\[\d+;1H", piece):  # Windows moves down by address.
            lines.append("")
            column = 0
        elif piece == "\r":
            column = 0
        elif piece == "\b" or (found and piece[-1] == "D"):
            column = max(column - count, 0)
        elif found:
            column += count
        elif piece in ("\x1b[K", "\x1b[0K"):
            lines[-1] = lines[-1][:column]
        elif piece[0] != "\x1b":
            lines[-1] = lines[-1][:column].ljust(column) + piece + lines[-1][column + len(piece) :]
            column += len(piece)
    return lines


@dataclass(frozen=True)
class TerminalRun:
    """One command with its output. `folder` is where it was started."""

    command: str
    output: str
    folder: Path | None = None
    exit_code: int | None = None

    def program(self, workspace: Sequence[Path]) -> Path | None:
        """Return the student's file that was run."""
        files = (Path(call.file) for call in self._crash.calls) if self._crash else ()
        own = [each for each in files if is_file(each) and not _INSTALLED.search(str(each))]
        named = self._path(self._words[0]) if self._words else None
        if named and is_file(named) and (not own or named in own):
            return named
        return next((each for each in own if any(map(each.is_relative_to, workspace))), next(iter(own), None))

    def own_run(self) -> OwnRun:
        arguments = tuple(takewhile(lambda word: not _OPERATOR.match(word), self._words[1:]))
        if redirected := re.search(r"""<\s*("[^"]+"|'[^']+'|[^\s<|&;]+)""", self.command):
            with suppress(DocumentError):
                typed = read_document(self._path(redirected[1].strip("\"'"))).source
                return OwnRun(typed, arguments, self._crash)
        if redirected or re.search(r"[^|]\|[^|]", self.command):
            return OwnRun("", arguments, self._crash)  # What came down a pipe was never on the screen.
        shown = "\n".join(self._lines)
        return OwnRun("", arguments, self._crash, shown.partition(_HEADER)[0].removesuffix("\n"))

    @cached_property
    def _lines(self) -> list[str]:
        half = _LONGEST // 2
        is_long = len(self.output) > _LONGEST
        return screen_lines(f"{self.output[:half]}\n{self.output[-half:]}" if is_long else self.output)

    @cached_property
    def _words(self) -> list[str]:
        """The command's words, from the Python file on."""
        reader = shlex.shlex(self.command, posix=True, punctuation_chars=True)
        reader.whitespace_split, reader.commenters = True, ""
        reader.escape = "" if re.search(r"\\\w", self.command) else "\\"  # Windows' paths have backslashes.
        with suppress(ValueError):
            words = list(reader)
            for at, word in enumerate(words):
                if word.endswith((".py", ".pyw")):
                    return words[at:]
                if at and words[at - 1] == "-m" and (file := self._file_of_module(word)):
                    return [file, *words[at + 1 :]]
        return []

    def _file_of_module(self, module: str) -> str | None:
        stem = module.replace(".", "/")
        return next(
            (name for name in (f"{stem}/__main__.py", f"{stem}.py") if is_file(self._path(name))), None
        )

    def _path(self, name: str) -> Path:
        return (self.folder or Path()) / name

    @cached_property
    def _crash(self) -> RealCrash | None:
        lines = [line.rstrip() for line in self._lines]
        starts = [at for at, line in enumerate(lines) if _CALL.match(line)]
        is_survived = any(map(_SURVIVED.search, lines))
        is_a_test_report = any(re.match(r"Ran \d+ tests? in ", line) for line in lines)
        if not starts or is_a_test_report or (self.exit_code == 0 and not is_survived):
            return None
        first = (
            max((at for at, line in enumerate(lines) if line.endswith(_HEADER)), default=starts[-1] - 1) + 1
        )
        body = list(takewhile(lambda line: line.startswith("  "), lines[first:]))
        ending = _EXCEPTION.match("".join(lines[first + len(body) :][:1]))
        if not ending or ending[1] == "KeyboardInterrupt":
            return None
        return RealCrash(ending[1], (), _SUGGESTION.sub("", ending[2] or ""), self._calls(body))

    def _calls(self, body: list[str]) -> tuple[RealCall, ...]:
        calls: list[RealCall] = []
        for at, line in enumerate(body):
            if (repeats := _REPEATS.match(line)) and calls:
                calls += [calls[-1]] * min(int(repeats[1]), 10)
            elif found := _CALL.match(line):
                below = list(takewhile(lambda each: each.startswith("    "), body[at + 1 :]))
                code, number = below[0].strip() if below else None, int(found["line"])
                columns: Sequence[int] = ()
                if code and len(below) == 2 and (carets := _CARETS.match(below[1])) and code.isascii():
                    columns = len(carets[1]), len(carets[1]) + len(carets[2])
                file = found["file"] if found["file"].startswith("<") else str(self._path(found["file"]))
                frame = Frame(number, number, found["function"] or "<module>", *columns)
                calls.append(RealCall(file, frame, code))
        return tuple(calls)
