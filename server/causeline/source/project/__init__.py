"""A checked file with the student's modules that it imports and the files that test it, joined into one text.

The later stages then follow a value, or try an edit, in any of those files as they would in a single one.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from causeline.core import Document, Part
from causeline.source.program import Program
from causeline.source.project import layout as layouts
from causeline.source.project.finding import Finder
from causeline.source.project.layout import Layout, real_path
from causeline.source.project.tests import is_named_like_tests, is_test_file, lines_of_tests


@dataclass(frozen=True)
class Project:
    """A checked file with its other files, each alone in `files`. With none, `document` has no `parts`."""

    document: Document
    files: tuple[Program, ...]
    layout: Layout | None = None
    test_files: tuple[Path, ...] = ()
    unreadable_import: Part | None = None
    """A module that the checked file always imports, and that doesn't compile. Its file is then blank."""
    unreadable_tests: tuple[Path, ...] = ()

    @cached_property
    def program(self) -> Program:
        """All the files as one program, in which an imported name is the variable of its own file."""
        own = self.files[0]
        if not self.document.parts:
            return own
        joined = Program.of(
            replace(self.document, text="\n".join(file.source for file in self.files)), own.python
        )
        return replace(joined, given_names=own.given_names) if joined else own

    @property
    def is_test_file(self) -> bool:
        return bool(self.document.parts) and self.document.parts[0].is_test

    @cached_property
    def test_lines(self) -> tuple[tuple[int, int], ...]:
        """The first and last line of each stretch of test code."""
        others = [(part.first_line, part.last_line) for part in self.document.parts if part.is_test]
        return (*([] if self.is_test_file else lines_of_tests(self.files[0])), *others)


def load_project(
    program: Program,
    root: Path | None,
    unsaved: Mapping[Path, str],
    test_files: Sequence[Path] | None = None,
    *,
    joins: bool = True,
) -> Project:
    """Return a file's project. Without `test_files`, they are looked for by the usual conventions.

    `root` bounds the search, and is found if it is None. `unsaved` texts count instead of those on disk.
    """
    if not program.document.path:
        return Project(program.document, (program,))
    path = real_path(program.document.path)
    top = Path(os.path.realpath(root)) if root else layouts.project_root(path.parent)
    top = top if path.is_relative_to(top) else path.parent
    level = layouts.relative_level(program)
    # Outside a package, a script's relative import is a mistake, which its run must show.
    climbs = 0 if layouts.looks_like_a_script(program) and not is_named_like_tests(path) else level
    above, package = layouts.package_of(path, top, climbs) if level else (path.parent, "")
    finder = Finder(top, {real_path(each): text for each, text in unsaved.items()}, [above], program.python)
    finder.add(path, program, is_test=is_test_file(program))
    if joins:
        finder.add_tests(path, test_files)
    programs = [file.program for file in finder.files.values() if not file.is_test]
    folder = layouts.working_folder(path.parent, top, [*programs, program])
    layout = Layout(top, folder, tuple(finder.import_paths), package)
    return _joined(finder, layout) if joins else Project(program.document, (program,), layout)


def _joined(finder: Finder, layout: Layout) -> Project:
    own, *others = files = list(finder.files.values())
    if not others and not own.is_test:
        return Project(own.document, (own.program,), layout, unreadable_tests=tuple(finder.unreadable_tests))
    parts, last = [], 0
    for path, file in finder.files.items():
        first, last = last + 1, last + len(file.document.lines)
        parts.append(Part(path, first, last, file.is_test, tuple(file.imports.items())))
    text = "\n".join(file.document.source for file in files)
    return Project(
        replace(own.document, text=text, parts=tuple(parts)),
        tuple(file.program for file in files),
        layout,
        tuple(finder.test_files),
        next((part for part in parts if part.path == finder.unreadable_import), None),
        tuple(finder.unreadable_tests),
    )
