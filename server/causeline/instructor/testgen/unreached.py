"""The statements of a reference that no run has reached."""

import ast
from collections.abc import Iterator

from causeline.source.queries import BLOCK_PARTS

# Python compiles these to nothing that a run could reach.
_IDLE = (ast.Global, ast.Nonlocal)


def unreached(owner: ast.AST, reached: frozenset[int]) -> Iterator[tuple[ast.AST, list[ast.stmt]]]:
    """Yield each stretch of statements that never ran, with the node that it is a block of."""
    for _, block in ast.iter_fields(owner):
        stretch = []
        for part in block if isinstance(block, list) else ():
            if isinstance(part, ast.stmt) and reached.isdisjoint(lines_of(part)):
                stretch += [] if _is_idle(part) else [part]
            elif isinstance(part, BLOCK_PARTS):
                yield from unreached(part, reached)
        if stretch:
            yield owner, stretch


def lines_of(statement: ast.stmt) -> range:
    return range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)


def _is_idle(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant()) | ast.AnnAssign(value=None) | ast.Pass():
            return True
    return isinstance(statement, _IDLE)
