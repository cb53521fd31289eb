"""Tests that are two files: an input `N.in`, and its answer `N.ans` or `N.out`."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from causeline.core import DocumentError
from causeline.source.program import Program
from causeline.source.project.layout import TEST_FOLDERS, is_file, names_in, natural_order
from causeline.source.project.tests import is_named_like_tests
from causeline.source.reading import read_text

_FOLDERS = (*TEST_FOLDERS, "sample", "samples", "testcases", "cases", "data", "data/sample", "data/secret")
_MOST_PAIRS = 50


@dataclass(frozen=True)
class Pair:
    input_file: Path
    answer_file: Path

    def texts(self) -> tuple[str, str]:
        """Return the input and the answer. Raises DocumentError, which names the file."""
        return _text(self.input_file), _text(self.answer_file)


def _text(path: Path) -> str:
    try:
        return read_text(path)
    except DocumentError as error:
        raise DocumentError(f"{path.name}: {error}") from error


def pairs_in(folder: Path, names: Sequence[str] | None = None) -> list[Pair]:
    """Return a folder's pairs, with 2.in before 10.in. Without its `names`, only the first are listed."""
    of_inputs = (name for name in (names_in(folder) if names is None else names) if name.endswith(".in"))
    inputs = [folder / name for name in sorted(of_inputs, key=natural_order)]
    answers = (next(filter(is_file, map(each.with_suffix, (".ans", ".out"))), None) for each in inputs)
    return [
        Pair(given, answer)
        for given, answer in zip(inputs, answers, strict=True)
        if answer and is_file(given)
    ]


def pairs_beside(program: Program) -> list[Pair]:
    """Return the pairs that are meant for a program: named after it, or beside no other program."""
    path = program.document.path
    if not path or path.suffix != ".py" or not _reads_typed_input(program):
        return []
    names = names_in(path.parent)
    inner = [name for name in _FOLDERS if name.partition("/")[0] in names]
    own_folders = [path.parent / each / path.stem for each in ("", *inner)]
    near = pairs_in(path.parent, names) + [pair for each in inner for pair in pairs_in(path.parent / each)]
    is_alone = not any(
        name.endswith(".py") and _is_rival(path.with_name(name), program) for name in names if near
    )
    own_name = re.compile(rf"{re.escape(path.stem)}(?:[._-].*|(?<!\d)\d+)?")
    pairs = [pair for pair in near if is_alone or own_name.fullmatch(pair.input_file.stem)]
    pairs += [pair for folder in own_folders for pair in pairs_in(folder)]
    # A link may lead to a file that the program itself may not read.
    plain = (pair for pair in dict.fromkeys(pairs) if not any(map(_is_linked, vars(pair).values())))
    return list(plain)[:_MOST_PAIRS]


def _is_linked(path: Path) -> bool:
    return path.is_symlink() or path.parent.is_symlink()


def _reads_typed_input(program: Program) -> bool:
    """Whether it reads its standard input. Some contests' programs open their `.in` file themselves."""
    texts = (node.value for node in program.nodes(ast.Constant) if isinstance(node.value, str))
    is_reading = not program.scopes.words.isdisjoint({"input", "stdin"}) or "open(0)" in program.source
    return is_reading and not any(text.endswith(".in") for text in texts)


def _is_rival(other: Path, program: Program) -> bool:
    """Whether the pairs might be meant for another file."""
    is_imported = re.search(rf"^(?:from|import) {re.escape(other.stem)}\b", program.source, re.MULTILINE)
    return other != program.document.path and not is_imported and not is_named_like_tests(other)
