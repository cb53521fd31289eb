"""Finds what a file of tests needs around it: its conftest.py, its helper modules and its data."""

import ast
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from causeline.config.course import Assignment
from causeline.config.course.loading import lists
from causeline.config.course.on_disk import test_files_of
from causeline.config.course.paths import named_file
from causeline.core import Document
from causeline.instructor.places import students_place, text_of
from causeline.source.project.layout import TEST_FOLDERS, folders_up, is_file
from causeline.source.project.tests import is_named_like_tests
from causeline.source.reading import TOOLS_FOLDERS
from causeline.stages.syntax import parse

CONFTEST = "conftest.py"
PACKAGE_FILE = "__init__.py"

_MOST_FOLDERS = 30
_LONGEST_PATH = 300


@dataclass
class Support:
    """The test files with the files that they name, and the `implied` others in a folder that they name."""

    named: set[Path] = field(default_factory=set)
    implied: set[Path] = field(default_factory=set)

    @property
    def paths(self) -> set[Path]:
        return self.named | self.implied


def support_of(assignment: Assignment, assignments: Sequence[Assignment], top: Path) -> Support:
    """Return what an assignment's test files need, other than the programs that any assignment lists."""
    home = Path(os.path.normpath(students_place(assignment, top))).parent
    search = _Search(assignments, top, home, test_files_of(assignment.tests, top))
    for test_file in search.test_files:
        search.add_module(test_file)
        for folder in folders_up(test_file.parent, top):
            search.add_module(folder / CONFTEST)
        for folder in (*folders_up(test_file.parent, top), *folders_up(home, top)):
            search.add_module(folder / PACKAGE_FILE)
    return search.found


def nodes_of(source: str) -> Iterator[ast.AST]:
    """Yield the nodes of some code, also if it doesn't compile."""
    return ast.walk(parse(Document(source.strip("\n"))).program.tree)


def texts_in(source: str) -> list[str]:
    return [n.value for n in nodes_of(source) if isinstance(n, ast.Constant) and isinstance(n.value, str)]


@dataclass
class _Search:
    assignments: Sequence[Assignment]
    top: Path
    home: Path
    test_files: list[Path]
    found: Support = field(default_factory=Support)

    def add_module(self, path: Path) -> None:
        if path in self.found.named or not path.is_relative_to(self.top) or not is_file(path):
            return
        if self._is_students(path):
            return
        self.found.named.add(path)
        if path.name == PACKAGE_FILE and not self._holds_work(path.parent):
            self._imply(path.parent)
        source = text_of(path)
        starts = [*folders_up(path.parent, self.top), *(each.parent for each in self.test_files), self.home]
        for level, words in _imports(source):
            folders = path.parents[level - 1 : level] if level else starts
            for module in next(filter(None, (_modules(each, words) for each in folders)), ()):
                self.add_module(module)
        self._add_data(path.parent, starts, texts_in(source))

    def _is_students(self, path: Path) -> bool:
        parts = path.relative_to(self.top).parts
        is_for_tests = path.name == CONFTEST or path.parent.name in TEST_FOLDERS or is_named_like_tests(path)
        if (
            is_for_tests
            or path in self.test_files
            or (path.name == PACKAGE_FILE and not text_of(path).strip())
        ):
            return False
        return any(lists(each, parts) for each in self.assignments)

    def _holds_work(self, folder: Path) -> bool:
        return any(each.is_relative_to(folder) for each in (self.home, *self.test_files))

    def _add_data(self, own: Path, starts: list[Path], texts: list[str]) -> None:
        """Add the files and folders that the texts name. A path may be built in steps, from any of those."""
        names = {text for text in texts if 0 < len(text) < _LONGEST_PATH and text.isprintable()}
        folders = list(dict.fromkeys(starts))
        for folder in folders:  # which grows by each folder found
            for name in sorted(names):
                path = Path(os.path.normpath(named_file(name, folder)))
                if not path.is_relative_to(self.top) or path in folders:
                    continue
                if is_file(path) and path.suffix != ".py":
                    self.found.named.add(path)
                elif os.path.isdir(path) and len(folders) < _MOST_FOLDERS:  # noqa: PTH112 - pathlib's may raise.
                    folders.append(path)
                    # Elsewhere a word may be a folder's name by chance, and the folder private.
                    if path.is_relative_to(own) and not self.home.is_relative_to(own):
                        self._imply(path)

    def _imply(self, folder: Path) -> None:
        for path in folder.rglob("*"):
            names = path.relative_to(folder).parts
            is_clutter = any(name.startswith(".") or name in TOOLS_FOLDERS for name in names)
            if is_file(path) and not is_clutter and not self._is_students(path):
                self.found.implied.add(path)


def _imports(source: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the dots before each name that may be imported, and its words."""
    for node in nodes_of(source):
        match node:
            case ast.Import(names):
                yield from ((0, alias.name.split(".")) for alias in names)
            case ast.ImportFrom(module, names, level):
                yield from ((level, [*(module.split(".") if module else ()), each.name]) for each in names)
            case ast.Assign([ast.Name("pytest_plugins")], value):
                yield from ((0, name.split(".")) for name in texts_in(ast.unparse(value)))
            case ast.Call(
                ast.Name("import_module") | ast.Attribute(_, "import_module"), [ast.Constant(str(name))]
            ):
                yield 0, name.split(".")


def _modules(folder: Path, words: list[str]) -> list[Path]:
    """Return the files that importing a dotted name loads from a folder."""
    steps = [folder.joinpath(*words[:count]) for count in range(1, len(words) + 1)]
    return [path for step in steps for path in (step / PACKAGE_FILE, Path(f"{step}.py")) if is_file(path)]
