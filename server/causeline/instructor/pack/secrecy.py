"""Recognises the files that students must not get."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from causeline.config.course import COURSE_FILE
from causeline.instructor.pack.hidden import HiddenFiles
from causeline.source.reading import is_notebook
from causeline.source.reading.decoding import saved_text

_COMMENT = re.compile(r"#.*")
_COURSE_OR_QUIZ = re.compile(r"\[\[\s*assignment|<quiz[\s>]")
_PRIVATE_NAME = re.compile(
    r"hidden|secret|private|solution|answer|instructor|reference|答案|隐藏", re.IGNORECASE
)
_COMPILED = (".pyc", ".pyo")
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar", ".mbz")
# A shorter solution, such as `print(input())`, turns up by chance.
_SHORTEST_DISTINCTIVE = 20


@dataclass(frozen=True)
class Secrets:
    """A course's solutions, as texts by path. `homes` are the folders of students' programs."""

    folder: Path
    references: Mapping[Path, str]
    homes: frozenset[Path]
    hidden: HiddenFiles = field(default_factory=HiddenFiles)

    def objection(self, path: Path, *, is_named: bool) -> str | None:
        """Return why students must not get the file, as words that follow "it", or None.

        A file that only a glob matches, so that it is not `is_named`, has more checks to pass.
        """
        real, folder = path.resolve(), self.folder.resolve()
        if any(real.samefile(reference) for reference in self.references):
            return "is a reference"
        if _identity(real) in self._hidden_identities:
            return "is a hidden test"
        if not real.is_relative_to(folder):
            return "lies outside the course's folder"
        parts = real.relative_to(folder).parts
        if any(part.startswith(".") for part in parts):
            return "is hidden"
        if "__pycache__" in parts or real.suffix.lower() in _COMPILED:
            return "is compiled code"
        for text in _texts_in(real):
            if name := self.shown_in(text):
                return f"holds the text of the reference {name}"
            if name := self._hidden_code_in(text):
                return f"holds the text of the hidden test file {name}"
            if _COURSE_OR_QUIZ.search(text):
                return "is a course file or a quiz, which may hold hidden tests"
        return None if is_named else self._tie_to_hidden_tests(real) or self._suspicion(real, parts)

    def _tie_to_hidden_tests(self, real: Path) -> str | None:
        if any(real.is_relative_to(each) for each in self.hidden.folders):
            return "is in a folder of hidden tests"
        if real in self.hidden.needs:
            return "is needed only by hidden tests"
        name = real.name.lstrip("#")
        if any(path.parent == real.parent and name.startswith(path.stem + ".") for path in self.hidden.tests):
            return "is named like a hidden test"
        is_copy = not self._hidden_pairs.isdisjoint(map(_words, _texts_in(real)))
        return "is a copy of a hidden test's input or answer" if is_copy else None

    def _suspicion(self, real: Path, parts: tuple[str, ...]) -> str | None:
        folders = {path.resolve().parent for path in self.references}
        homes = {home.resolve() for home in (self.folder, *self.homes)}
        if any(
            real.is_relative_to(each) for each in folders if not any(h.is_relative_to(each) for h in homes)
        ):
            return "is in a folder of references"
        if any(
            real.name.lstrip("#").startswith(path.stem + ".")
            for path in self.references
            if path.resolve().parent == real.parent
        ):
            return "is named like a reference"
        if any((parent / COURSE_FILE).exists() for parent in real.parents[: len(parts) - 1]):
            return "belongs to another course or pack"
        if real.suffix.lower() in _ARCHIVES:
            return "is an archive, which may hold anything"
        return "has a name that sounds private" if _PRIVATE_NAME.search("/".join(parts)) else None

    def shown_in(self, text: str) -> str | None:
        """Return the file name of a reference whose code the text holds, or None."""
        forms = _forms(text)
        return next((path.name for path, code in self.references.items() if _is_among(code, forms)), None)

    def _hidden_code_in(self, text: str) -> str | None:
        forms = _forms(text) if self._hidden_code else ("", "")
        return next((name for name, code in self._hidden_code if _is_among(code, forms)), None)

    @cached_property
    def _hidden_code(self) -> list[tuple[str, str]]:
        return [(path.name, _texts_in(path)[0]) for path in sorted(self.hidden.tests) if path.suffix == ".py"]

    @cached_property
    def _hidden_pairs(self) -> set[str]:
        texts = (_words(_texts_in(path)[0]) for path in self.hidden.tests if path.suffix != ".py")
        return set(filter(None, texts))

    @cached_property
    def _hidden_identities(self) -> set[tuple[int, int]]:
        return set(map(_identity, self.hidden.tests))


def _identity(path: Path) -> tuple[int, int]:
    """Return what `samefile` compares, as a course may have thousands of files to compare."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _words(text: str) -> str:
    return " ".join(text.split())


def holds_solution(text: str, solution: str) -> bool:
    return _is_among(solution, _forms(text))


def _forms(text: str) -> tuple[str, str]:
    """Return the text stripped for comparison: without its comments, and with them uncommented."""
    return _bare(text), _bare(text.replace("#", ""))


def _is_among(solution: str, forms: tuple[str, str]) -> bool:
    bare = _bare(solution)
    is_distinctive = len(bare) >= _SHORTEST_DISTINCTIVE
    return bool(bare) and any(bare in form if is_distinctive else bare == form for form in forms)


def _bare(text: str) -> str:
    """Drop comments, spacing and all but ASCII, so that a copy saved in another encoding still matches."""
    return "".join(_COMMENT.sub("", text).split()).encode("ascii", errors="ignore").decode()


def _texts_in(path: Path) -> list[str]:
    content = path.read_bytes()
    text = saved_text(content, errors="replace")
    if is_notebook(path):
        with suppress(ValueError, KeyError, TypeError):
            return ["\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])]
    # A binary file, such as a database, may start like UTF-16 and yet hold plain text.
    return list(dict.fromkeys((text, content.decode(errors="replace"))))
