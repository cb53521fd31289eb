"""Trial repairs of a script, written as new expressions and applied as patches that move no line."""

import ast
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass

from causeline.source.patches import Patch, apply_patches, keeping_lines
from causeline.source.program import Placed, Program
from causeline.source.queries import mentions


@dataclass(frozen=True)
class Repair:
    """Nodes to replace, each by the expression beside it in `changes`.

    A repair that `is_faithful` restores what was plainly meant. Any other may well break later lines.
    """

    changes: tuple[tuple[Placed, ast.expr], ...]
    is_faithful: bool = True

    @property
    def lines(self) -> set[int]:
        return {line for node, _ in self.changes for line in range(node.lineno, (node.end_lineno or 0) + 1)}

    def applied_to(self, program: Program) -> str | None:
        """Return the repaired source, or None if it doesn't parse."""
        # Before Python 3.12, code in an f-string can't use the string's own kind of quote.
        attempts = (apply_patches(program.source, self._patches(program, quote)) for quote in "'\"")
        return next((source for source in attempts if program.python.tree_of(source)), None)

    def _patches(self, program: Program, quote: str) -> Iterator[Patch]:
        for node, new in self.changes:
            code = ast.unparse(new).replace("'", quote)
            yield keeping_lines(program.source, program.patch(node, f"({code})"))


def replacing(node: Placed, new: ast.expr, *, is_faithful: bool = True) -> Repair:
    return Repair(((node, new),), is_faithful)


def with_options(call: ast.Call, dropped: Iterable[str | None] = (), **given: ast.expr) -> ast.Call:
    changed, gone = copy(call), {*dropped, *given}
    changed.keywords = [each for each in call.keywords if each.arg not in gone]
    changed.keywords += [ast.keyword(name, value) for name, value in given.items()]
    return changed


def method_call(owner: ast.expr, name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(owner, name, ast.Load()), list(arguments), [])


def skipping(statement: ast.AST) -> list[Repair]:
    """Return the repair that leaves a statement out, unless it may give a new variable its value."""
    match statement:
        case ast.Expr() | ast.Assign([ast.Subscript() | ast.Attribute()]):
            pass
        case ast.Assign([ast.Name(name)], value) if mentions(value, name):
            pass
        case _:
            return []
    return [replacing(statement, ast.Constant(None), is_faithful=False)]


def inverting(node: ast.expr) -> Repair:
    return replacing(node, ast.UnaryOp(ast.Invert(), node))
