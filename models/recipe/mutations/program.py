"""A program's text with its tree, and changes to it that leave the author's layout alone."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from random import Random
from typing import TypeVar

from causeline.core.taxonomy import Label

Node = TypeVar("Node", bound=ast.AST)
Placed = ast.expr | ast.stmt | ast.arg


@dataclass(frozen=True)
class Change:
    """Replacements as (start, end, text). `blamed` is an offset in the old text, else the first start."""

    edits: tuple[tuple[int, int, str], ...]
    blamed: int | None = None

    def __add__(self, other: "Change") -> "Change":
        return Change(self.edits + other.edits, self.blamed)


@dataclass(frozen=True)
class Mutant:
    code: str
    line: int


class Program:
    """Code that parses, with `\\n` for line ends."""

    def __init__(self, code: str) -> None:
        self.code = code if code.endswith("\n") else code + "\n"
        self.lines = self.code.split("\n")[:-1]
        with warnings.catch_warnings(action="ignore"):
            self.tree = ast.parse(self.code)
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self._by_type: dict[type, list[ast.AST]] = defaultdict(list)
        self.parent: dict[ast.AST, ast.AST] = {}
        self._index(self.tree)

    def _index(self, node: ast.AST) -> None:
        # Python 3.11 misplaces the literal parts of an f-string, and all of one that spans lines.
        if isinstance(node, ast.JoinedStr) and node.lineno != node.end_lineno:
            return
        for child in ast.iter_child_nodes(node):
            self.parent[child] = node
            if not isinstance(node, ast.JoinedStr):
                self._by_type[type(child)].append(child)
            self._index(child)

    def all(self, kind: type[Node], inside: ast.AST | None = None) -> list[Node]:
        return [
            node
            for node in self._by_type.get(kind, ())
            if isinstance(node, kind) and (inside is None or inside in self.ancestors(node))
        ]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parent:
            node = self.parent[node]
            yield node

    def function_of(self, node: ast.AST) -> ast.FunctionDef | None:
        return next((outer for outer in self.ancestors(node) if isinstance(outer, ast.FunctionDef)), None)

    def reads(self, inside: ast.AST | None = None) -> list[ast.Name]:
        return [name for name in self.all(ast.Name, inside) if isinstance(name.ctx, ast.Load)]

    def variables(self, inside: ast.AST | None = None) -> list[str]:
        stored = {name.id for name in self.all(ast.Name, inside) if isinstance(name.ctx, ast.Store)}
        return sorted(stored | {parameter.arg for parameter in self.all(ast.arg, inside)})

    def calls(self, *names: str, inside: ast.AST | None = None) -> list[ast.Call]:
        calls = self.all(ast.Call, inside)
        return [call for call in calls if isinstance(call.func, ast.Name) and call.func.id in names]

    def method_calls(self, *names: str) -> list[tuple[ast.Call, ast.Attribute]]:
        """Calls of the named methods, or of any."""
        return [
            (call, call.func)
            for call in self.all(ast.Call)
            if isinstance(call.func, ast.Attribute) and (not names or call.func.attr in names)
        ]

    def line_start(self, line: int) -> int:
        return self._starts[line - 1]

    def start(self, node: Placed) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Placed) -> int:
        return self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def _offset(self, line: int, column: int) -> int:
        return self.line_start(line) + len(self.lines[line - 1].encode()[:column].decode(errors="ignore"))

    def text(self, node: Placed) -> str:
        return self.code[self.start(node) : self.end(node)]

    def between(self, left: Placed, right: Placed) -> str:
        return self.code[self.end(left) : self.start(right)]

    def indent(self, node: ast.stmt) -> str:
        line = self.lines[node.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def siblings(self, node: ast.stmt) -> list[ast.stmt]:
        blocks = (getattr(self.parent[node], field, []) for field in ("body", "orelse", "finalbody"))
        return next(block for block in blocks if node in block)

    def following(self, node: ast.stmt) -> list[ast.stmt]:
        """The rest of its block."""
        block = self.siblings(node)
        return block[block.index(node) + 1 :]

    def is_movable(self, node: ast.stmt) -> bool:
        """Whether it has its lines to itself, and its block would survive without it."""
        before = self.code[self.line_start(node.lineno) : self.start(node)]
        after = self.code[self.end(node) :].partition("\n")[0].strip()
        return not before.strip() and after[:1] in ("", "#") and len(self.siblings(node)) > 1

    def replace(self, node: Placed, text: str) -> Change:
        return Change(((self.start(node), self.end(node), text),))

    def replace_between(self, left: Placed, right: Placed, old: str, new: str) -> Change:
        start, end = self.end(left), self.start(right)
        return Change(((start, end, self.code[start:end].replace(old, new, 1)),))

    def replace_line(self, line: int, text: str) -> Change:
        return Change(((self.line_start(line), self.line_start(line + 1) - 1, text),))

    def replace_all(self, code: str) -> Change:
        return Change(((0, len(self.code), code),))

    def swap(self, left: Placed, right: Placed) -> Change:
        return self.replace(left, self.text(right)) + self.replace(right, self.text(left))

    def reindent(self, node: ast.stmt, like: ast.stmt) -> Change:
        """Only its first line moves."""
        return Change(((self.line_start(node.lineno), self.start(node), self.indent(like)),))

    def rename_attribute(self, node: ast.Attribute, name: str) -> Change:
        return Change(((self.end(node) - len(node.attr), self.end(node), name),))

    def delete(self, node: ast.stmt, blame: Placed | None = None) -> Change:
        start, end = self.line_start(node.lineno), self.line_start((node.end_lineno or node.lineno) + 1)
        return Change(((start, end, ""),), self.start(blame) if blame else None)

    def insert_before(self, node: ast.stmt, statement: str) -> Change:
        start = self.line_start(node.lineno)
        return Change(((start, start, f"{self.indent(node)}{statement}\n"),))

    def insert_after(self, node: ast.stmt, statement: str) -> Change:
        start = self.line_start((node.end_lineno or node.lineno) + 1)
        return Change(((start, start, f"{self.indent(node)}{statement}\n"),))

    def apply(self, change: Change) -> Mutant:
        code = self.code
        blamed = change.edits[0][0] if change.blamed is None else change.blamed
        for start, end, text in sorted(change.edits, reverse=True):
            code = code[:start] + text + code[end:]
            if start < blamed:
                blamed = max(start, blamed + len(text) - (end - start))
        return Mutant(code, code.rstrip()[:blamed].count("\n") + 1)


Changes = Iterator[Change]


@dataclass(frozen=True)
class Mutator:
    """One kind of mistake. `aims` are the labels that it tends to give: only running a mutant tells."""

    name: str
    aims: tuple[Label, ...]
    changes: Callable[[Program, Random], Changes]

    def mutate(self, program: Program, random: Random) -> Mutant | None:
        """The mistake made at one of the places where it fits, if there is any."""
        changes = list(self.changes(program, random))
        random.shuffle(changes)
        mutants = map(program.apply, changes)
        return next((mutant for mutant in mutants if mutant.code != program.code), None)


def mutator(*aims: Label) -> Callable[[Callable[[Program, Random], Changes]], Mutator]:
    return lambda changes: Mutator(changes.__name__.replace("_", "-"), aims, changes)
