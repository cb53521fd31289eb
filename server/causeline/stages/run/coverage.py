"""What a rehearsal left unchecked, so that "nothing found" never claims more than was run."""

import ast
from collections.abc import Iterator, Sequence

from causeline.core import Line, Note
from causeline.sandbox import Ending, Run
from causeline.source.program import Program
from causeline.source.queries import BLOCK_PARTS

_MOST_LINES_NAMED = 4


def gap_in(runs: Sequence[Run], program: Program, also_reached: set[int]) -> Note | None:
    """Return a sentence on what the watched runs didn't check, or None if they ran all of the program."""
    if not any(run.outcome.ending is Ending.FINISHED for run in runs):
        last = max(runs, key=lambda run: len(run.outcome.seen.lines), default=None)
        if not last or not last.line:
            return Note("status.unfinished")
        if last.outcome.crash:
            return Note("status.guess-failed", {"line": Line(last.line)})
        return Note("status.still-going")
    reached = frozenset(also_reached).union(*(run.outcome.seen.lines for run in runs))
    lines = [Line(statement.lineno) for statement in _first_unreached(program.tree, reached)]
    key = "unreached-many" if len(lines) > _MOST_LINES_NAMED else "unreached"
    return Note(f"status.{key}", {"lines": tuple(lines[:_MOST_LINES_NAMED])}) if lines else None


def _first_unreached(owner: ast.AST, reached: frozenset[int]) -> Iterator[ast.stmt]:
    """Yield the statement with which each stretch of code that never ran begins."""
    for _, block in ast.iter_fields(owner):
        for part in block if isinstance(block, list) else ():
            if isinstance(part, ast.stmt) and _does_work(part) and reached.isdisjoint(_lines_of(part)):
                yield part
                break
            if isinstance(part, BLOCK_PARTS):
                yield from _first_unreached(part, reached)


def _lines_of(statement: ast.stmt) -> range:
    return range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)


def _does_work(statement: ast.stmt) -> bool:
    """Whether Python compiles the statement to anything that a run could reach."""
    match statement:
        case (
            ast.Pass() | ast.Global() | ast.Nonlocal() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None)
        ):
            return False
    return True
