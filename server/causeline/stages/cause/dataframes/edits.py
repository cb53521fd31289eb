"""Small changes to a script that keep every line's number."""

import ast
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass

from causeline.core.document import Document
from causeline.source.compiler import tree_of


@dataclass(frozen=True)
class Repair:
    """Each node is to be replaced by the expression beside it.

    A repair that `is_faithful` restores what was plainly meant. Any other may well break later lines.
    """

    changes: tuple[tuple[ast.AST, ast.expr], ...]
    is_faithful: bool = True

    @property
    def lines(self) -> set[int]:
        ends = ((getattr(node, "lineno", 0), getattr(node, "end_lineno", 0)) for node, _ in self.changes)
        return {line for first, last in ends for line in range(first, last + 1)}

    def applied_to(self, document: Document) -> str | None:
        # Before Python 3.12, code in an f-string can't use the string's own kind of quote.
        attempts = (self._with_quote(document, quote) for quote in "'\"")
        return next((source for source in attempts if tree_of(source)), None)

    def _with_quote(self, document: Document, quote: str) -> str:
        lines = list(document.lines)
        placed = [(document.node_span(node), ast.unparse(new)) for node, new in self.changes]
        for span, code in sorted(placed, reverse=True):
            filler = "(" + code.replace("'", quote) + "\n" * (span.end_line - span.line) + ")"
            text = lines[span.line - 1][: span.column] + filler + lines[span.end_line - 1][span.end_column :]
            lines[span.line - 1 : span.end_line] = text.split("\n")
        return "\n".join(lines)


def replacing(node: ast.AST, new: ast.expr, *, is_faithful: bool = True) -> Repair:
    return Repair(((node, new),), is_faithful)


def with_options(call: ast.Call, dropped: Iterable[str | None] = (), **given: ast.expr) -> ast.Call:
    changed, gone = copy(call), {*dropped, *given}
    changed.keywords = [each for each in call.keywords if each.arg not in gone]
    changed.keywords += [ast.keyword(name, value) for name, value in given.items()]
    return changed


def method_call(owner: ast.expr, name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(owner, name, ast.Load()), list(arguments), [])


def skipping(statement: ast.AST) -> list[Repair]:
    """Only a statement that gives no new variable its value can be left out."""
    match statement:
        case ast.Expr() | ast.Assign([ast.Subscript() | ast.Attribute()]):
            pass
        case ast.Assign([ast.Name(name)], value) if any(
            getattr(node, "id", None) == name for node in ast.walk(value)
        ):
            pass
        case _:
            return []
    return [replacing(statement, ast.Constant(None), is_faithful=False)]


def inverting(node: ast.expr) -> Repair:
    return replacing(node, ast.UnaryOp(ast.Invert(), node))
