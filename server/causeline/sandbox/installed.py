"""Asking the student's Python what its libraries offer. The answers are kept until a library changes."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_cache_path
from pydantic import BaseModel, ValidationError

from causeline.config.settings.files import path_named_by
from causeline.core import Cancel
from causeline.sandbox.child.introspection import library_of
from causeline.sandbox.interpreter import Interpreter
from causeline.sandbox.job import LIBRARY_LIMITS, Job
from causeline.sandbox.session import shared_runner

_MOST_KEPT = 2000  # answers about one library


class Answer(BaseModel, frozen=True):
    """What a library says of one path. By default, nothing."""

    is_missing: bool = False
    is_open: bool = False
    """Whether an instance may get the missing attribute in a way that its class doesn't show."""
    owner: str = ""
    near: str = ""
    setter: str = ""
    """The method that sets it, if it is an instance's own value."""
    keywords: tuple[str, ...] | None = None
    refusal: str = ""


class _Library(BaseModel):
    version: str
    file: Path
    stamp: tuple[int, int] | None = None
    answers: dict[str, Answer] = {}

    def stamp_now(self) -> tuple[int, int] | None:
        """Return what changes when the library is installed anew."""
        with suppress(OSError, ValueError):
            status = self.file.stat()
            return status.st_mtime_ns, status.st_ino
        return None


class _Known(BaseModel):
    libraries: dict[str, _Library] = {}
    answers: dict[str, Answer] = {}


@dataclass
class Installed:
    interpreter: Interpreter
    cancel: Cancel | None = None

    def __post_init__(self) -> None:
        self._probe = (files(__package__) / "child" / "introspection.py").read_text(encoding="utf-8")
        key = hashlib.sha256(os.fsencode(self.interpreter.executable) + self._probe.encode()).hexdigest()
        folder = path_named_by("CAUSELINE_LIBRARY_CACHE") or user_cache_path("causeline", False) / "libraries"
        self._file, self._libraries = folder / f"{key[:32]}.json", dict[str, _Library]()
        with suppress(OSError, ValidationError):
            saved = _Known.model_validate_json(self._file.read_bytes()).libraries
            self._libraries = {name: each for name, each in saved.items() if each.stamp == each.stamp_now()}

    def ask(self, questions: Iterable[str]) -> dict[str, Answer]:
        """Return an answer to each question, as `child.introspection` words them. Raises CancelledError."""
        wanted = sorted(set(questions))
        if new := [each for each in wanted if self._kept(each) is None]:
            self._learn(new)
        return {each: self._kept(each) or Answer() for each in wanted}

    def major_version(self, library: str) -> int | None:
        self.ask([f"{library}.__version__"])
        number = self._libraries[library].version.partition(".")[0] if library in self._libraries else ""
        return int(number) if number.isdecimal() else None

    def _kept(self, question: str) -> Answer | None:
        library = self._libraries.get(library_of(question))
        return library.answers.get(question) if library else None

    def _learn(self, questions: list[str]) -> None:
        runner = shared_runner(self.interpreter, libraries=True)
        runner.warm(map(_module_of, questions))
        outcome = runner.run(Job(f"{self._probe}\nmain({questions!r})\n", limits=LIBRARY_LIMITS), self.cancel)
        try:
            reply = _Known.model_validate_json(outcome.stdout.strip().rpartition("\n")[2])
        except ValidationError:
            return
        for name, library in reply.libraries.items():
            old = self._libraries.get(name)
            earlier = (
                list(old.answers.items())[-_MOST_KEPT:] if old and old.version == library.version else []
            )
            new = {each: answer for each, answer in reply.answers.items() if library_of(each) == name}
            library.stamp, library.answers = library.stamp_now(), dict(earlier) | new
            self._libraries[name] = library
        if reply.libraries:
            self._save()

    def _save(self) -> None:
        """Replace the file in one step, as other processes may be reading it. It may not be writable."""
        with suppress(OSError):
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with NamedTemporaryFile("wb", dir=self._file.parent, delete=False) as file:
                file.write(_Known(libraries=self._libraries).model_dump_json(exclude_defaults=True).encode())
            Path(file.name).replace(self._file)


def _module_of(question: str) -> str:
    """Return the module to import ahead. That is unguarded, so it is no name that was typed."""
    library = library_of(question)
    return {"matplotlib": "matplotlib.pyplot", "scipy": "scipy.stats"}.get(library, library)
