"""Finds the names by which one file of a joined project reaches the variables of another."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from causeline.core import Part

Target = tuple[Path, str]


@dataclass
class Links:
    """What one file imports from the others. A target is a file, and a top-level name in it."""

    names: dict[ast.alias, Target] = field(default_factory=dict)
    qualified: dict[ast.Name, Target] = field(default_factory=dict)
    """The names that now stand in the tree for `module.name`, at that expression's place."""
    starred: list[Path] = field(default_factory=list)


def statements_of(tree: ast.Module, part: Part) -> list[ast.stmt]:
    return [statement for statement in tree.body if statement.lineno in part.lines]


def link(tree: ast.Module, parts: Sequence[Part]) -> dict[Path, Links]:
    """Return each file's links. Each `module.name` in the tree becomes a name, which queries can follow."""
    defined = {part.path: set(_top_level_names(statements_of(tree, part))) for part in parts}
    return {part.path: _Linker(part, defined).linked(statements_of(tree, part)) for part in parts}


def _top_level_names(statements: Sequence[ast.stmt]) -> Iterator[str]:
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.ImportFrom):
            yield from (alias.asname or alias.name for alias in statement.names)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            yield from (name.id for name in names if isinstance(name.ctx, ast.Store))


class _Linker(ast.NodeTransformer):
    def __init__(self, part: Part, defined: dict[Path, set[str]]) -> None:
        self._files, self._defined = dict(part.imports), defined
        self._modules: dict[str, Path] = {}
        self._links = Links()

    def linked(self, statements: Sequence[ast.stmt]) -> Links:
        nodes = [node for statement in statements for node in ast.walk(statement)] if self._files else []
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._note_import(node)
        rebound = {node.arg for node in nodes if isinstance(node, ast.arg)}
        rebound |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        self._modules = {name: file for name, file in self._modules.items() if name not in rebound}
        for statement in statements if self._modules else ():
            self.visit(statement)
        return self._links

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        file = self._modules.get(_dotted(node.value)) if isinstance(node.ctx, ast.Load) else None
        if not file or node.attr not in self._defined[file] or _dotted(node) in self._modules:
            return self.generic_visit(node)
        name = ast.copy_location(ast.Name(node.attr, node.ctx), node)
        self._links.qualified[name] = file, node.attr
        return name

    def _note_import(self, statement: ast.Import | ast.ImportFrom) -> None:
        source = start = ""
        if isinstance(statement, ast.ImportFrom):
            source = "." * statement.level + (statement.module or "")
            start = source + "." * bool(statement.module)
        for alias in statement.names:
            if module := self._files.get(start + alias.name):
                self._modules[alias.asname or alias.name] = module
            elif (file := self._files.get(source)) and alias.name == "*":
                self._links.starred.append(file)
            elif file:
                self._links.names[alias] = file, alias.name


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else "?"
