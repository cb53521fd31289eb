"""Code follows a `return`, `break`, `continue` or `raise` in the same block, so it never runs."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake
from causeline.source.control_flow import Jump
from causeline.source.dead_stores import cut_off_code
from causeline.source.program import Program
from causeline.source.queries import is_exit


def check(program: Program) -> Iterator[Mistake]:
    for jump, rest in cut_off_code(program):
        lost = next((each for each in rest if _does_work(jump, each)), None)
        if lost is None:
            continue
        if isinstance(jump, ast.If):
            variant, word = "every-branch", "if"
        else:
            word = type(jump).__name__.lower()
            variant = word if word in ("break", "continue", "raise") else ""
            variant = (
                "second-return" if isinstance(jump, ast.Return) and isinstance(lost, ast.Return) else variant
            )
        yield program.mistake(
            "unreachable-code", Label.LOGIC_ERROR, lost, None, variant, word=word, jump_line=Line(jump.lineno)
        )


def _does_work(jump: ast.stmt, statement: ast.stmt) -> bool:
    """Whether anything is lost with the statement. A second way out, just to be safe, is no loss."""
    match statement:
        case ast.Return(value):
            return isinstance(jump, ast.Return) and value is not None and not isinstance(value, ast.Constant)
        case ast.Expr(value):
            return not isinstance(value, ast.Constant | ast.Yield) and not is_exit(value)
    return not isinstance(statement, Jump | ast.Pass | ast.Assert)
