"""Gathers the starters, modules, tests and data that go into the pack."""

import ast
import glob as globbing
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from causeline.config.course import COURSE_FILE, Assignment, Course, CourseError, find_assignment
from causeline.config.course.on_disk import files_of, test_files_of, with_folders_opened
from causeline.config.course.paths import named_file
from causeline.instructor.authoring.programs import read_program
from causeline.instructor.pack.secrecy import Secrets
from causeline.instructor.places import students_path, students_place, text_of
from causeline.instructor.support import nodes_of, support_of, texts_in

# Gradescope's mark on a test that students are not to see, or not yet.
_NOT_VISIBLE = re.compile(r"""^[ \t]*@(?:\w+\.)*visibility\(\s*["'](?!visible)""", re.MULTILINE)
_START_OF_INPUT = 1000  # characters, in which a pair may name a file


@dataclass
class Contents:
    """The pack's `files` by path. `left_out` says why each other file that a glob matched was withheld."""

    files: dict[str, bytes] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)


def gather(course: Course, course_file: Path, secrets: Secrets, globs: Sequence[str]) -> Contents:
    """Collect the pack's files, except its course file. Raises CourseError if a needed file is secret."""
    folder, contents = course_file.parent, Contents()
    wanted = [*(("--include", glob) for glob in globs), *(("`data` entry", glob) for glob in course.data)]
    if course.model and not Path(course.model).is_absolute():
        wanted.append(("`model`", globbing.escape(course.model)))

    def offer(path: Path, glob: str = "") -> None:
        name = path.relative_to(folder).as_posix()
        is_named = glob in course.data and glob == globbing.escape(name)
        if objection := secrets.objection(path, is_named=is_named):
            contents.left_out[name] = objection
        else:
            contents.files[name] = path.read_bytes()

    for source, glob in wanted:
        for path in _listed(folder, glob, source):
            offer(path, glob)
    for assignment in course.assignments:
        _refuse_marked_tests(assignment, folder)
        support = support_of(assignment, course.assignments, folder)
        for path in sorted(support.implied - support.named):
            offer(path)
        tests = [
            *sorted(support.named),
            *(path for each in assignment.tests for path in files_of(each, folder)),
        ]
        needed = {path.relative_to(folder).as_posix(): path for path in tests}
        for name, path in {**needed, **_needed(assignment, course_file)}.items():
            if objection := secrets.objection(path, is_named=True):
                raise CourseError(
                    f"Nothing was written: students would need {path} for '{assignment.name}', "
                    f"but it {objection}."
                )
            contents.files[name] = path.read_bytes()
    contents.left_out = {name: why for name, why in contents.left_out.items() if name not in contents.files}
    return contents


def _refuse_marked_tests(assignment: Assignment, folder: Path) -> None:
    for path in test_files_of(assignment.tests, folder):
        if mark := _NOT_VISIBLE.search(text := text_of(path)):
            line = text.count("\n", 0, mark.start()) + 1
            raise CourseError(
                f"Nothing was written: line {line} of {path} hides a test with `@visibility`, but students "
                "would get the whole file. Move such tests to a file of their own, with hidden = true."
            )


def _listed(folder: Path, glob: str, source: str) -> list[Path]:
    pattern = glob.replace("\\", "/")
    try:
        found = [] if ".." in pattern.split("/") else list(folder.glob(pattern))
    except (ValueError, NotImplementedError, IndexError, AttributeError):  # empty or absolute
        found = []
    inside = [each for path in found for each in (path.rglob("*") if path.is_dir() else [path])]
    if not (files := sorted({path for path in inside if path.is_file()})):
        raise CourseError(f"{source} {glob} lists no file in {folder}.")
    return [path for path in files if path != folder / COURSE_FILE]


def _needed(assignment: Assignment, course_file: Path) -> Mapping[str, Path]:
    """Return the starter, the files that any code names, and the modules that students' code imports."""
    folder = course_file.parent
    home = students_place(assignment, folder).parent
    public = [assignment.prelude, *(test.code or test.call or "" for test in assignment.tests)]
    needed = {}
    if assignment.starter:
        public.append(read_program("starter", assignment.starter, folder).source)
        needed[starters_place(assignment, course_file)] = named_file(assignment.starter, folder)
    private = read_program("reference", assignment.reference, folder).source if assignment.reference else ""
    inputs = [test.stdin for test in assignment.tests]
    pairs = with_folders_opened([test for test in assignment.tests if test.folder], folder)
    inputs += (test.stdin[:_START_OF_INPUT] for test in pairs)
    typed = [line.strip() for text in inputs for line in text.split("\n")]
    typed += (word.rpartition("=")[2] for test in assignment.tests for word in test.arguments)
    paths = [*_data_files(home, [*typed, *texts_in(private)])]
    for source in public:  # which grows by each module found
        paths += _data_files(home, texts_in(source))
        for module in _modules(home, source):
            if module not in paths and module not in needed.values():
                paths.append(module)
                public.append(read_program("module", str(module), folder).source)
    inside = (Path(os.path.normpath(path)) for path in paths)
    return {p.relative_to(folder).as_posix(): p for p in inside if p.is_relative_to(folder)} | needed


def starters_place(assignment: Assignment, course_file: Path) -> str:
    """Return the starter's path in the pack: its own if the assignment lists that, else one that it does."""
    folder = course_file.parent
    path = Path(os.path.normpath(named_file(assignment.starter or "", folder)))
    owner = find_assignment(path, course_file) if path.is_relative_to(folder) else None
    if owner and owner.files == assignment.files:
        return path.relative_to(folder).as_posix()
    place = students_path(assignment, folder)
    if place.is_absolute() or ".." in place.parts or ":" in str(place):
        raise CourseError(f"The `files` of '{assignment.name}' must lie inside the course file's folder.")
    return str(place)


def _data_files(home: Path, names: Sequence[str]) -> Iterator[Path]:
    # Not Path.is_file, which raises for a text that is too long to be a name.
    paths = (named_file(name, home) for name in names)
    return (path for path in paths if os.path.isfile(path) and path.suffix != ".py")  # noqa: PTH113


def _modules(home: Path, source: str) -> Iterator[Path]:
    for node in nodes_of(source):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for name in [node.module] if isinstance(node, ast.ImportFrom) and node.module else names:
            top = home / name.partition(".")[0]
            yield from filter(Path.is_file, [top.with_suffix(".py"), *sorted(top.glob("**/*.py"))])
