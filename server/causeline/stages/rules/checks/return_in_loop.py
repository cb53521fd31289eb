"""A loop that always returns on its first pass."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake
from causeline.source.program import Program
from causeline.source.queries import Loop, mentions
from causeline.source.scopes import walk_frame


def check(program: Program) -> Iterator[Mistake]:
    for loop in program.nodes(ast.For, ast.While):
        assert isinstance(loop, Loop)
        last = _last_return(loop.body)
        if not last or any(isinstance(node, ast.Continue | ast.Yield) for node in walk_frame(*loop.body)):
            continue
        # `while True` promises no second pass, and a loop that builds nothing just takes the first item.
        is_open_ended = isinstance(loop, ast.While) and isinstance(loop.test, ast.Constant)
        if not is_open_ended and not all(map(_builds_nothing, loop.body)):
            variant = "" if last in loop.body else "every-branch"
            yield program.mistake(
                "return-in-loop", Label.LOGIC_ERROR, last, None, variant, loop_line=Line(loop.lineno)
            )


def _builds_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign([ast.Name(id=name)], value):
            return not mentions(value, name)
    return isinstance(statement, ast.Return)


def _last_return(block: list[ast.stmt]) -> ast.Return | None:
    """Return the block's final `return`, if every path through the block ends in one."""
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _last_return(last.body) and _last_return(last.orelse)
    return last if isinstance(last, ast.Return) else None
