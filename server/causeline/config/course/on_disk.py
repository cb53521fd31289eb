"""What a test's `file` or `folder` stands for on disk, and what can be wrong with it there."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from causeline.config.course.comparison import Comparison, check_pattern
from causeline.config.course.complaints import Complaint
from causeline.config.course.paths import named_file
from causeline.config.course.schema import Assignment, Course, CourseTest
from causeline.core import Document, DocumentError, UnavailableError, near_word
from causeline.source.compiler import rejection_of
from causeline.source.project.layout import is_file
from causeline.source.project.pairs import Pair, pairs_in
from causeline.source.reading import read_document

_MOST_NAMED = 3


class TestFileError(ValueError):
    """A `file` or `folder` can't be used. The message follows its name in a sentence."""


def place_of(test: CourseTest, top: Path) -> Path:
    """Return the path of a test's `file` or `folder`. `top` is the course's folder."""
    return Path(os.path.normpath(named_file(test.file or test.folder or "", top)))


def test_files_of(tests: Sequence[CourseTest], top: Path) -> list[Path]:
    return [place_of(test, top) for test in tests if test.file is not None]


def files_of(test: CourseTest, top: Path) -> list[Path]:
    """Return a test's file, the files of its pairs, or else nothing. Raises TestFileError."""
    if test.folder is not None:
        return [path for pair in pairs_of(test, top) for path in (pair.input_file, pair.answer_file)]
    if test.file is None:
        return []
    if not is_file(path := _inside(place_of(test, top), top)):
        raise TestFileError("is a folder; name it with `folder`" if os.path.lexists(path) else _missing(path))
    return [path]


def check_readable(test_file: Path) -> None:
    """Raise TestFileError if Python can't read the file."""
    try:
        rejection = rejection_of(read_document(test_file).source)
    except DocumentError as error:
        raise TestFileError(f"can't be used. {str(error).removesuffix('.')}") from error
    if rejection:
        said = rejection.message.removesuffix(".")
        raise TestFileError(f"doesn't compile; Python says of its line {rejection.line}: {said}")


def pairs_of(test: CourseTest, top: Path) -> list[Pair]:
    """Return every pair in a test's `folder`. Raises TestFileError unless all of them are complete."""
    folder = _inside(place_of(test, top), top)
    if is_file(folder):
        raise TestFileError("is a file; name its folder, or name a file of Python tests with `file`")
    if not os.path.lexists(folder):
        raise TestFileError(_missing(folder))
    names = _names_in(folder)
    pairs = pairs_in(folder, names)
    paired = {pair.input_file.stem for pair in pairs}
    for lone in (each for each in map(Path, names) if each.stem not in paired):
        if lone.suffix == ".in":
            raise TestFileError(f"has {lone} but no answer to it; add {lone.stem}.ans or {lone.stem}.out")
        if lone.suffix == ".ans":
            raise TestFileError(f"has {lone} but no input for it; add {lone.stem}.in, which may be empty")
    if not pairs:
        inner = [(folder / name).relative_to(top).as_posix() for name in names if pairs_in(folder / name)]
        remedy = f"give each of its folders a test of its own, such as {', '.join(inner[:_MOST_NAMED])}"
        raise TestFileError(f"holds no tests; {remedy if inner else 'add pairs such as 1.in and 1.ans'}")
    for path in (each for pair in pairs for each in (pair.input_file, pair.answer_file)):
        if os.path.islink(path) and not _is_inside(path, top):  # noqa: PTH114 - pathlib's may raise.
            raise TestFileError(f"has {path.name}, a link out of the course's folder; copy the file here")
    return pairs


def with_folders_opened(tests: Sequence[CourseTest], top: Path) -> list[CourseTest]:
    """Return the tests with one for each pair in place of each `folder`. Raises UnavailableError."""
    opened = []
    for test in tests:
        with told_as_unavailable(test):
            opened += [_of_pair(test, pair, top) for pair in pairs_of(test, top)] if test.folder else [test]
    return opened


def with_pairs(assignment: Assignment, top: Path) -> Assignment:
    """Return the assignment with its pairs read in, so that it can be run away from the course's folder."""
    return assignment.model_copy(update={"tests": tuple(with_folders_opened(assignment.tests, top))})


def _of_pair(test: CourseTest, pair: Pair, top: Path) -> CourseTest:
    try:
        stdin, stdout = pair.texts()
        if test.comparison is Comparison.REGEX:
            stdout = stdout.removesuffix("\n")
            check_pattern(stdout)
    except DocumentError as error:
        raise TestFileError(f"can't be used. {str(error).removesuffix('.')}") from error
    except ValueError as error:
        raise TestFileError(f"has an answer, {pair.answer_file.name}, that {error}") from error
    name = Path(test.name or os.path.relpath(pair.input_file.parent, top), pair.input_file.name).as_posix()
    return test.model_copy(update={"name": name, "stdin": stdin, "stdout": stdout, "folder": None})


@contextmanager
def told_as_unavailable(test: CourseTest) -> Iterator[None]:
    """Turn a TestFileError into an UnavailableError that names the test's file or folder."""
    try:
        yield
    except TestFileError as error:
        subject = f"folder of tests {test.folder}" if test.file is None else f"test file {test.file}"
        raise UnavailableError(f"The course's {subject} {error}.") from error


def complaints_on_disk(course: Course, top: Path) -> Iterator[Complaint]:
    """Yield a complaint for each `file` or `folder` that can't be used, or that is both hidden and not."""
    tests = [
        (index, number, test)
        for index, assignment in enumerate(course.assignments)
        for number, test in enumerate(assignment.tests)
        if test.is_on_disk
    ]
    shown = {os.path.realpath(place_of(test, top)) for *_, test in tests if not test.hidden}
    for index, number, test in tests:
        try:
            paths = files_of(test, top)
            if test.file is not None:
                check_readable(*paths)
            if test.hidden and os.path.realpath(place_of(test, top)) in shown:
                raise TestFileError("another test hands out to students; give `hidden` to both or to neither")
        except TestFileError as error:
            key = "folder" if test.file is None else "file"
            subject = f"`{key}` of test {number + 1} of assignment {index + 1}"
            text = f"{subject} names {test.file or test.folder}, which {error}"
            yield Complaint(("assignment", index, "test", number, key), text)


def _inside(path: Path, top: Path) -> Path:
    if not _is_inside(path, top):
        raise TestFileError("leads out of the course's folder by a link; copy it here")
    return path


def _is_inside(path: Path, top: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(top))


def _missing(path: Path) -> str:
    near = near_word(path.name, _names_in(path.parent))
    return f"is missing; {f'the nearest name is {near}' if near else 'add it, or correct the path'}"


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name[0] != ".")  # noqa: PTH208
    except OSError:
        return []


def digest_of(program: Document) -> str:
    """Return what tells a starter from any changed copy. Blank lines and line ends don't count."""
    text = "\n".join(line.rstrip() for line in program.lines if line.strip())
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
