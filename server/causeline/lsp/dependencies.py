"""Which other files an open file's diagnosis depends on."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from causeline.core import Document
from causeline.lsp.folders import is_course_file
from causeline.pipeline.context import Context
from causeline.source.project.layout import is_file, module_stem, project_root, real_path
from causeline.source.project.tests import is_named_like_tests
from causeline.source.reading import TOOLS_FOLDERS, is_program

_AFTER_IMPORT = re.compile(r"\b(?:from|import)\b(?=(\s*\([^)]*|.*))")
_READS_FILES = re.compile(r"\b(?:open|listdir|scandir|walk|r?glob|iterdir|read_\w+|loadtxt|genfromtxt)\(")
_OF_PAIRS = (".in", ".ans", ".out")


class Occasion(Enum):
    EDITED = auto()
    SAVED = auto()
    OTHER = auto()
    """It was opened or closed in the editor, or changed on disk."""


@dataclass(frozen=True)
class Change:
    """What happened to a file, named by its real path. `document` is its new text, if that is at hand."""

    path: Path
    document: Document | None = None
    occasion: Occasion = Occasion.OTHER


@dataclass(frozen=True)
class Dependencies:
    """`project` is the file joined with those that its run used. It is None if there were no others."""

    context: Context
    project: Document | None

    def is_touched_by(self, change: Change) -> bool:
        path, own = change.path, self._own
        if not own or path == own:
            return False
        if is_course_file(path):
            return path.parent in own.parents
        if path in self._texts:
            return not change.document or change.document.lines != self._texts[path]
        if any(path in each.parents for each in self._texts):  # A whole folder has gone.
            return True
        if any(path.is_relative_to(each) or each.is_relative_to(path) for each in self._course_tests):
            return True
        if not path.is_relative_to(self._root) or _is_machinery(path.relative_to(self._root)):
            return False
        return self._may_join(change, own) if path.suffix == ".py" else self._may_read(path, own)

    def _may_join(self, change: Change, own: Path) -> bool:
        """Whether a Python file that was no part of the last run may be one of the next."""
        path = change.path
        if module_stem(path) in self._imported or path.name in self._source:
            return True
        if path.name in ("conftest.py", "__init__.py"):
            return any(path.parent in each.parents for each in (own, *self._texts))
        return is_named_like_tests(path) and (not change.document or module_stem(own) in change.document.text)

    def _may_read(self, path: Path, own: Path) -> bool:
        if path.name in self._source or (path.suffix in _OF_PAIRS and own.parent in path.parents):
            return True
        if not path.suffix and not is_file(path):  # A folder, perhaps one of tests.
            return True
        # A data file's name may be put together as the program runs.
        return not is_program(path.name) and self._reads_files

    @cached_property
    def _own(self) -> Path | None:
        path = self.context.document.path
        return path and real_path(path)

    @cached_property
    def _root(self) -> Path:
        assert self._own
        root = self.context.root
        return Path(os.path.realpath(root)) if root else project_root(self._own.parent)

    @cached_property
    def _texts(self) -> dict[Path, tuple[str, ...]]:
        """The lines of each other file, as the last run had them."""
        lines, parts = (self.project.lines, self.project.parts) if self.project else ((), ())
        return {part.path: lines[part.first_line - 1 : part.last_line] for part in parts[1:]}

    @cached_property
    def _source(self) -> str:
        others = (line for lines in self._texts.values() for line in lines)
        return "\n".join((self.context.document.source, self.context.prelude, *others))

    @cached_property
    def _imported(self) -> frozenset[str]:
        """The words of all imports, which include those of modules that are missing or don't compile."""
        return frozenset(re.findall(r"\w+", " ".join(_AFTER_IMPORT.findall(self._source))))

    @cached_property
    def _reads_files(self) -> bool:
        return bool(_READS_FILES.search(self._source))

    @cached_property
    def _course_tests(self) -> list[Path]:
        return [Path(os.path.realpath(self.context.course_folder / name)) for name in self._named_by_course()]

    def _named_by_course(self) -> Iterator[str]:
        for test in self.context.assignment.tests if self.context.assignment else ():
            yield from filter(None, (test.file, test.folder))


def _is_machinery(path: Path) -> bool:
    """Whether a path is that of a tool's own file, such as Git's or an editor's backup."""
    return any(name[0] == "." or name[-1] == "~" or name in TOOLS_FOLDERS for name in path.parts)
