"""A small change to a program's text. No change moves a line, so that runs can be compared line by line."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from causeline.core.document import Document
from causeline.source.scopes import Scopes

_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.ListComp)


@dataclass(frozen=True, order=True)
class Patch:
    """`text` takes the place of the source from `start` to `end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Mutation:
    """`kind` is a key of `priors.KINDS`. Alternatives for one place each take a `share` of its prior."""

    kind: str
    line: int
    patches: tuple[Patch, ...]
    share: float = 1.0

    def applied_to(self, source: str) -> str:
        for patch in sorted(self.patches, reverse=True):
            source = source[: patch.start] + patch.text + source[patch.end :]
        return source


class Program:
    """A program's text and tree, and the ways to make changes to it."""

    def __init__(self, source: str, tree: ast.Module) -> None:
        self.source = source
        self.document = Document(source)
        self.scopes = Scopes(tree)
        self.parent = self.scopes.parent
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self.document.lines)]
        self.nodes_on: dict[int, list[ast.stmt | ast.expr]] = {}
        for node in self.scopes.nodes():
            if isinstance(node, ast.stmt | ast.expr):
                self.nodes_on.setdefault(node.lineno, []).append(node)

    def statements(self) -> Iterator[ast.stmt]:
        return (node for node in self.scopes.nodes() if isinstance(node, ast.stmt))

    def start(self, node: ast.stmt | ast.expr) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: ast.stmt | ast.expr) -> int:
        return self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def line_start(self, line: int) -> int:
        return self._line_starts[line - 1]

    def indentation(self, line: int) -> str:
        text = self.document.lines[line - 1]
        return text[: len(text) - len(text.lstrip())]

    def text(self, node: ast.stmt | ast.expr) -> str:
        return self.source[self.start(node) : self.end(node)]

    def operand(self, node: ast.expr) -> str:
        """The text, in brackets unless it holds together beside any operator."""
        return self.text(node) if isinstance(node, _ATOMS) else f"({self.text(node)})"

    def patch(self, node: ast.stmt | ast.expr, text: str) -> Patch:
        return Patch(self.start(node), self.end(node), text)

    def replace(self, kind: str, node: ast.stmt | ast.expr, text: str, share: float = 1.0) -> Mutation:
        return Mutation(kind, node.lineno, (self.patch(node, text),), share)

    def swap(self, kind: str, first: ast.expr, second: ast.expr) -> Mutation:
        patches = self.patch(first, self.text(second)), self.patch(second, self.text(first))
        return Mutation(kind, first.lineno, patches)

    def between(self, kind: str, left: ast.expr, right: ast.expr, old: str, new: str) -> Iterator[Mutation]:
        """Replaces a sign, which has no place of its own in the tree."""
        start = self.source.find(old, self.end(left), self.start(right))
        if start >= 0:
            yield Mutation(
                kind, self.source.count("\n", 0, start) + 1, (Patch(start, start + len(old), new),)
            )

    def _offset(self, line: int, column: int) -> int:
        return self.line_start(line) + self.document.byte_span(line, column, line, column).column
