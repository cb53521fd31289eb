"""Finds the files of a project: those that the checked one imports, and those that test it."""

import ast
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from causeline.core import Document, DocumentError
from causeline.source.inference.libraries.disk import may_read
from causeline.source.program import Program
from causeline.source.project import layout as layouts
from causeline.source.project.layout import SOURCE_FOLDERS, TEST_FOLDERS, folders_up, is_file, real_path
from causeline.source.project.tests import is_named_like_tests, is_test_file, tests_in
from causeline.source.python import OUR_PYTHON, Python
from causeline.source.reading import exceeded_limit, read_program

# Files beyond these limits are still imported, from disk, but nothing is traced or tried in them.
_MOST_FILES = 40
_MOST_LINES = 5000
_LONGEST_MODULE = 1200  # lines. A longer one is most likely a library that was copied in.
_MOST_TEST_FILES = 12
_MOST_READ = 60
_HELPER = re.compile(r"^conftest$|(?:^|_)tests?(?:_|$)")


@dataclass
class _File:
    document: Document
    program: Program
    is_test: bool
    imports: dict[str, Path] = field(default_factory=dict)


@dataclass
class Finder:
    """Gathers a project's files by following their imports."""

    root: Path
    unsaved: Mapping[Path, str]
    import_paths: list[Path]
    python: Python = OUR_PYTHON
    files: dict[Path, _File] = field(default_factory=dict)
    test_files: list[Path] = field(default_factory=list)
    unreadable_import: Path | None = None
    unreadable_tests: list[Path] = field(default_factory=list)

    def add(self, path: Path, program: Program, *, is_test: bool = False, is_certain: bool = True) -> None:
        """Add a file and all that it imports. `is_certain` says that every run loads it."""
        file = self.files[path] = _File(program.document, program, is_test)
        for statement in _imports_in(program):
            is_always = is_certain and program.parent[statement] is program.tree
            for name in _names_imported(statement):
                found = self._module(name, path)
                if found and self._add_module(found, is_always):
                    file.imports[name] = found

    def add_tests(self, path: Path, given: Sequence[Path] | None) -> None:
        if self.files[path].is_test:
            self.test_files.append(path)
            self._add_surroundings(path)
            return
        for each in map(real_path, given) if given is not None else self._tests_of(path):
            document = self._read(each)
            if not document or not (program := _compiled(document, self.python)):
                self.unreadable_tests.append(each)
            elif each != path and (given is not None or tests_in(program)):
                self.test_files.append(each)
                self.add(each, program, is_test=True, is_certain=False)
                self._add_surroundings(each)

    def _add_module(self, path: Path, is_certain: bool) -> bool:
        """Add an imported module if it can be joined, and return whether it is among the files."""
        size = sum(len(file.document.lines) for file in self.files.values())
        if path not in self.files and len(self.files) < _MOST_FILES and (document := self._read(path)):
            if len(document.lines) > min(_LONGEST_MODULE, _MOST_LINES - size):
                return False
            if program := _compiled(document, self.python):
                is_test = any(each.is_test for each in self.files.values()) and self._serves_tests(path)
                self.add(path, program, is_test=is_test or is_test_file(program), is_certain=is_certain)
            elif is_certain and not self.unreadable_import and self.python.rejection_of(document.source):
                self.unreadable_import = path
                self.files[path] = _File(document, Program.blank(document), is_test=False)
        return path in self.files

    def _serves_tests(self, path: Path) -> bool:
        """Whether a module holds fixtures, data or helpers. A whole project may lie in a `test` folder."""
        is_apart = path.parent.name in TEST_FOLDERS and any(
            name.endswith(".py") or name in SOURCE_FOLDERS for name in layouts.names_in(path.parent.parent)
        )
        own_path, own = next(iter(self.files.items()))
        home = own_path.parent
        is_beside_the_code = not own.is_test and home == path.parent
        is_tested = any(each.stem in (f"test_{path.stem}", f"{path.stem}_test") for each in self.files)
        # With the program in `src`, what only tests import from outside it is their kit, such as TMC's.
        if not own.is_test and home.name == "src" and not path.is_relative_to(home):
            return True
        return bool(_HELPER.search(path.stem)) or (is_apart and not is_beside_the_code and not is_tested)

    def _add_surroundings(self, test_file: Path) -> None:
        """Add a test file's `conftest.py`, and the module that it is named after, however it loads that."""
        stem = re.sub(r"^test_?|_?[tT]ests?$", "", test_file.stem)
        folders = folders_up(test_file.parent, self.root)
        conftests = [folder / "conftest.py" for folder in folders]
        tested = (folder / inner / f"{stem}.py" for folder in folders[:2] for inner in ("", *SOURCE_FOLDERS))
        for path in (*filter(is_file, conftests), next(filter(is_file, tested), None)):
            if path:
                self._add_module(path, is_certain=False)
        # `python -m pytest` and `python -m unittest` put the folder that they are started in on the path.
        if test_file.parent.name in TEST_FOLDERS:
            self._import_from(folders[:2][-1])

    def _tests_of(self, path: Path) -> list[Path]:
        """Return the test files near a module that are named after it, or that import it."""
        stem = layouts.module_stem(path)
        if path.suffix != ".py" or not stem.isidentifier():
            return []
        own_names = (f"test_{stem}.py", f"{stem}_test.py")
        near = [each for each in folders_up(path.parent, self.root)[:3] for each in _with_test_folders(each)]
        listed = (
            folder / name
            for folder in near
            for name in (*own_names, *layouts.names_in(folder))
            if "est" in name
        )
        files = [each for each in dict.fromkeys(listed) if is_named_like_tests(each) and is_file(each)]
        found = (each for each in files[:_MOST_READ] if each != path and self._tests(each, path, stem))
        return list(found)[:_MOST_TEST_FILES]

    def _tests(self, test_file: Path, path: Path, stem: str) -> bool:
        document = self._read(test_file)
        if not document or not re.search(rf"\b{stem}\b", document.source):
            return False
        is_named_after = test_file.name in (f"test_{stem}.py", f"{stem}_test.py")
        if not (program := _compiled(document, self.python)):
            return is_named_after
        names = [
            name for each in _imports_in(program) for name in _names_imported(each) if stem in name.split(".")
        ]
        found = [module for name in names if (module := self._module(name, test_file, notes_path=False))]
        # Some courses' tests load the program by a name in quotes, after they have replaced `input`.
        is_loaded_by_name = re.search(rf"""['"](?:\w+[./])*{stem}(?:\.py)?['"]""", document.source)
        is_near = path.parent in (
            test_file.parent,
            *(test_file.parent.parent / each for each in ("", *SOURCE_FOLDERS)),
        )
        return path in found or (not found and is_named_after and is_near and bool(is_loaded_by_name))

    def _module(self, name: str, importer: Path, *, notes_path: bool = True) -> Path | None:
        """Return the student's file that an import loads, and note the folder from which it is found."""
        words = name.lstrip(".").split(".") if name.strip(".") else []
        if level := len(name) - len(name.lstrip(".")):
            return self._file(importer.parents[min(level, len(importer.parents)) - 1], words)
        # A student's `random.py` is a mistake with a rule of its own, not a module to follow.
        if words[0] in self.python.standard_modules:
            return None
        above = folders_up(importer.parent, self.root)
        beside = [folder / inner for folder in above[:3] for inner in SOURCE_FOLDERS]
        # A test is started from its own folder or above, whichever file is being checked.
        own = [importer.parent] if is_named_like_tests(importer) else []
        for folder in (*own, *self.import_paths, *above[1:], *beside, importer.parent):
            if found := self._file(folder, words):
                if notes_path:
                    self._import_from(folder)
                return found
        return None

    def _import_from(self, folder: Path) -> None:
        if folder not in self.import_paths:
            self.import_paths.append(folder)

    def _file(self, folder: Path, words: Sequence[str]) -> Path | None:
        base = folder.joinpath(*words)
        files = (base / "__init__.py", *([base.with_name(f"{base.name}.py")] if words else []))
        found = next((real_path(each) for each in files if is_file(each)), None)
        return found if found and self._may_read(found) else None

    def _may_read(self, path: Path) -> bool:
        """Whether the guards would let the program read the file. A link may lead out of the project."""
        top = next(iter(self.files)).parent if layouts.is_too_wide(self.root) else self.root
        return may_read(Path(os.path.realpath(path)), top, is_shallow=layouts.is_too_wide(top))

    def _read(self, path: Path) -> Document | None:
        if not self._may_read(path):
            return None
        try:
            return Document(self.unsaved[path], path) if path in self.unsaved else read_program(path)
        except DocumentError:
            return None


@lru_cache(maxsize=_MOST_FILES)  # While one file is typed, the others stay the same.
def _compiled(document: Document, python: Python) -> Program | None:
    is_unusable = exceeded_limit(document) or python.rejection_of(document.source)
    return None if is_unusable else Program.of(document, python)


def _imports_in(program: Program) -> list[ast.Import | ast.ImportFrom]:
    return [*program.nodes(ast.Import), *program.nodes(ast.ImportFrom)]


def _with_test_folders(folder: Path) -> list[Path]:
    return [folder, *(folder / name for name in TEST_FOLDERS)]


def _names_imported(statement: ast.Import | ast.ImportFrom) -> Iterator[str]:
    """Yield each module that a statement may load: packages before their contents, with any leading dots."""
    if isinstance(statement, ast.Import):
        dots, names = "", [alias.name for alias in statement.names]
    else:
        dots, start = "." * statement.level, f"{statement.module}." if statement.module else ""
        names = [start + alias.name for alias in statement.names]
        yield from [dots] if dots else []
    for words in (name.split(".") for name in names):
        yield from (
            dots + ".".join(words[:count]) for count in range(1, len(words) + 1) if words[count - 1] != "*"
        )
