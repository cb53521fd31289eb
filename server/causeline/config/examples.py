"""What a student expects of their program, and where that is kept when the editor is closed."""

import ast
import hashlib
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from causeline.config.settings.answers import answer_file, read_stored, state_folder, write_stored
from causeline.core import Note, UnavailableError


class Example(BaseModel):
    """One run of the program, or one call. Without `stdout` or `returns`, it only has to finish."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    stdin: str = ""
    arguments: tuple[str, ...] = ()
    stdout: str | None = None
    call: str | None = None
    returns: str | None = None

    @property
    def key(self) -> str:
        """An id for its input and call, so that a second expectation of one run replaces the first."""
        run = repr((self.stdin, self.arguments, self.call and self.call.strip()))
        return hashlib.sha256(run.encode(errors="replace")).hexdigest()[:16]

    @property
    def has_expectation(self) -> bool:
        return self.stdout is not None or self.returns is not None

    @property
    def problem(self) -> Note | None:
        """Why it can't be used, if so."""
        if self.call is None:
            return None if self.returns is None else Note("example.no-call")
        if not isinstance(call := _expression(self.call), ast.expr):
            return Note("example.bad-call", {"call": self.call.strip() or " "})
        if isinstance(call, ast.Name) and self.returns is None:
            return Note("example.not-called", {"call": call.id})
        try:
            ast.literal_eval(_expression("None" if self.returns is None else self.returns) or "")
        except (ValueError, TypeError, SyntaxError):
            return Note("example.bad-result", {"returns": (self.returns or "").strip() or " "})
        return None


def _expression(text: str) -> ast.expr | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def as_input(typed: str) -> str:
    """Return typed lines as a program reads them: the last counts without an Enter too."""
    typed = typed.replace("\r\n", "\n")
    return typed if typed.endswith("\n") else f"{typed}\n"


class _Stored(BaseModel):
    version: Literal[1]
    program: str
    examples: tuple[Example, ...]


@dataclass(frozen=True)
class ExampleStore:
    """Each program's examples, in a file of its own outside every workspace."""

    place: Path

    def read(self, program: Path) -> tuple[Example, ...]:
        """Return a program's examples. Raises UnavailableError if their file is damaged."""
        try:
            return _Stored.model_validate(read_stored(self.file(program))).examples
        except (FileNotFoundError, NotADirectoryError):
            return ()
        except (OSError, ValueError) as error:
            raise UnavailableError(
                f"Your own tests for {program.name} can't be read from {self.file(program)}. "
                "Delete that file to start afresh."
            ) from error

    def keep(self, program: Path, examples: Sequence[Example]) -> None:
        """Replace a program's examples. Raises UnavailableError."""
        try:
            if examples:
                stored = _Stored(version=1, program=str(program), examples=tuple(examples))
                write_stored(self.file(program), stored.model_dump(mode="json"))
            else:
                self.file(program).unlink(missing_ok=True)
        except OSError as error:
            raise UnavailableError(
                f"Your own tests can't be saved in {self.place} ({error.strerror})."
            ) from error

    def follow_rename(self, old: Path, new: Path) -> dict[Path, tuple[Example, ...]]:
        """Move the examples of a renamed file or folder, and return them. Raises UnavailableError."""
        moved = {}
        for file in list(self.place.glob("*.json")):
            with suppress(OSError, ValueError):
                stored = _Stored.model_validate(read_stored(file))
                program = new / Path(stored.program).relative_to(old)
                self.keep(program, stored.examples)
                moved[program] = stored.examples
                if file != self.file(program):
                    file.unlink()
        return moved

    def file(self, program: Path) -> Path:
        return answer_file(self.place, program)


def users_examples() -> ExampleStore:
    return ExampleStore(state_folder() / "examples")
