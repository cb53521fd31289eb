"""A kernel's cells in the order that they were run, and the one program that they make."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from causeline.core import Cell, Document
from causeline.pipeline.notebook.magics import without_any_names
from causeline.pipeline.notebook.translation import translate
from causeline.sandbox import Snapshot
from causeline.source.cells import CELL_MARK
from causeline.source.program import Program
from causeline.source.queries import line_of
from causeline.stages.syntax import parse


@dataclass(frozen=True)
class Held:
    """What a variable held at one moment. The value itself is not kept alive."""

    identity: int
    value: Snapshot


@dataclass(frozen=True)
class RanStatement:
    """A top-level statement that was started, with the variables that it names or sets."""

    python: str
    """Its cell as IPython compiled it, which is the text that `line` counts in."""
    line: int
    before: Mapping[str, Held]
    after: Mapping[str, Held]
    has_failed: bool


@dataclass(frozen=True)
class RanCell:
    number: int
    text: str
    pythons: frozenset[str] = frozenset()
    """The texts that IPython made of it. `%%capture` makes a second."""
    statements: Sequence[RanStatement] | None = None
    """None if it ran before the extension was loaded."""


@dataclass(frozen=True)
class Skipped:
    """A line that would have set a name, and the line of its cell that failed first."""

    line: int
    failed_line: int


@dataclass(frozen=True)
class Unrun:
    """A statement that a failed cell never finished. Its own line numbers count from the cell's top."""

    statement: ast.stmt
    place: Skipped


@dataclass
class History:
    """The cells as one text. What a failed cell never reached is left out of `program`."""

    notebook: Document
    program: Program
    cells: Sequence[tuple[Cell, RanCell]]
    skipped: Mapping[str, Skipped] = field(default_factory=dict)
    unrun: Sequence[Unrun] = ()

    def line_of(self, python: str, line: int) -> int | None:
        """Return the notebook's line for one of a compiled cell, if that is among these cells."""
        cell = next((cell for cell, ran in reversed(self.cells) if python in ran.pythons), None)
        return line_in(self.program.document.lines, self.notebook, cell, python, line) if cell else None


def history_of(cells: Sequence[RanCell], path: Path | None) -> History:
    """Join the cells. The last one stays whole, since a slip may lie in the order of its lines."""
    joined = Document.from_cells([each.text for each in cells], path)
    placed = [
        (Cell(ran.number, cell.first_line, cell.last_line), ran)
        for cell, ran in zip(joined.cells or (), cells, strict=True)
    ]
    notebook = Document(joined.text, path, tuple(cell for cell, _ in placed))
    lines, above, skipped = list(notebook.lines), list[str](), dict[str, Skipped]()
    left: list[Unrun] = []
    for cell, ran in placed:
        # The kernel tells which names there are, so no magic has to stand for any name at all.
        lines[cell.rows] = map(without_any_names, translate(lines[cell.rows], cell.first_line, above).lines)
        lines[cell.first_line - 2] = CELL_MARK
        parsed, top = parse(Document("\n".join(lines[cell.rows]))), cell.first_line - 1
        failure = next((each for each in ran.statements or () if each.has_failed), None)
        failed_line, unrun = 0, list[ast.stmt]()
        if parsed.mistakes:
            failed_line, unrun = parsed.mistakes[0].effect.line + top, parsed.program.tree.body
            lines[cell.rows] = [""] * len(lines[cell.rows])
        elif failure and ran is not cells[-1]:
            failed_line = line_in(lines, notebook, cell, failure.python, failure.line)
            failed_line, unrun = _unrun(parsed.program.tree, failed_line - top)
            failed_line += top
            start = top + (_first_line(unrun[0]) - 1 if unrun else cell.last_line)
            lines[start : cell.last_line] = [""] * (cell.last_line - start)
        for variable in parsed.program.scopes.module.variables.values() if unrun else ():
            if line := next((n for n in map(line_of, variable.bindings) if n >= unrun[0].lineno), 0):
                skipped[variable.name] = Skipped(line + top, failed_line)
        left += [Unrun(each, Skipped(each.lineno + top, failed_line)) for each in unrun]
        above.append("\n".join(lines[cell.rows]))
    document = Document("\n".join(lines), path)
    return History(notebook, Program.of(document) or Program.blank(document), placed, skipped, left)


def _unrun(tree: ast.Module, failed_line: int) -> tuple[int, list[ast.stmt]]:
    """Return the line on which the failed statement starts, and the statements that had no effect."""
    rest = [each for each in tree.body if (each.end_lineno or 0) >= failed_line]
    start = rest[0].lineno if rest else failed_line
    # A loop or other block may have got some of the way.
    return start, rest[1:] if rest and hasattr(rest[0], "body") else rest


def _first_line(statement: ast.stmt) -> int:
    return min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))


def line_in(lines: Sequence[str], notebook: Document, cell: Cell, python: str, line: int) -> int:
    """Find a compiled line in a cell. IPython drops empty lines at the top, and joins those of a magic."""
    compiled, numbers = python.split("\n")[:line], range(cell.first_line, cell.last_line + 1)
    alike = [number for number in numbers if lines[number - 1].rstrip() == compiled[-1].rstrip()]
    if alike:
        return alike[min(sum(each.rstrip() == compiled[-1].rstrip() for each in compiled), len(alike)) - 1]
    top = next((number for number in numbers if notebook.lines[number - 1].strip()), cell.first_line)
    return min(top + line - 1, cell.last_line)
