"""Mutations of whole statements: left out, moved into or out of a block, or of another kind."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations

from causeline.source.patches import Mutation, Patch, keeping_lines
from causeline.source.program import Program
from causeline.source.queries import block_of, called_name
from causeline.source.scopes import Function

_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Break, ast.Continue, ast.Return)
_MOST_PRINTS = 6


def statement_changes(program: Program, node: ast.AST) -> Iterator[Mutation]:
    if not isinstance(node, ast.stmt):
        return
    if isinstance(node, _SIMPLE):
        kind = "remove-print" if called_name(node) == "print" else "remove"
        yield Mutation(kind, node.lineno, (_removal(program, node),))
    yield from _other_keyword(program, node)
    yield from _unused_value(program, node)
    yield from _early_end(program, node)
    yield from _moved(program, node)


def fewer_prints(program: Program, printing_lines: list[int]) -> Iterator[Mutation]:
    """Yield mutations that remove several prints at once, as debugging prints stay behind in groups."""
    prints = [
        node
        for line in printing_lines[:_MOST_PRINTS]
        for node in program.nodes_on.get(line, ())
        if isinstance(node, ast.Expr) and called_name(node) == "print"
    ][:_MOST_PRINTS]
    for count in sorted({2, len(prints) - 1} & set(range(2, len(prints)))):
        for removed in combinations(prints, count):
            yield Mutation("remove-prints", removed[0].lineno, tuple(_removal(program, n) for n in removed))


def _removal(program: Program, node: ast.stmt) -> Patch:
    return keeping_lines(program.source, program.patch(node, "pass"))


def _other_keyword(program: Program, node: ast.stmt) -> Iterator[Mutation]:
    start, block = program.start(node), block_of(program.scopes, node)
    keyword = re.split(r"\W", program.text(node), maxsplit=1)[0]
    others = {"break": ["continue"], "continue": ["break"], "elif": ["if"], "while": ["if"]}.get(keyword, [])
    if keyword == "if" and node in block[1:] and isinstance(block[block.index(node) - 1], ast.If):
        others.append("elif")
    if keyword == "if" and isinstance(node, ast.If) and not node.orelse:
        others.append("while")
    for other in others:
        kind = "elif" if other == "elif" else "keyword"
        yield Mutation(kind, node.lineno, (Patch(start, start + len(keyword), other),))


def _unused_value(program: Program, node: ast.stmt) -> Iterator[Mutation]:
    """Yield mutations that switch a value between being printed, returned, stored and dropped."""
    is_in_function = isinstance(program.scopes.scope_of[node].node, Function)
    match node:
        case ast.Return(value=ast.expr() as value):
            yield program.replace("print-or-return", node, f"print({program.text(value)})")
        case ast.Expr(value=ast.Call(args=[value])) if called_name(node) == "print":
            if is_in_function:
                yield program.replace("print-or-return", node, f"return {program.text(value)}")
        case ast.Expr(value=value) if called_name(node) != "print" and not isinstance(value, ast.Constant):
            text = program.text(value)
            yield program.replace("use-value", node, f"print({text})")
            if is_in_function:
                yield program.replace("use-value", node, f"return {text}")
            names = (n for n in ast.walk(value) if isinstance(n, ast.Name) and n in program.scopes.variable)
            if name := next(names, None):
                yield program.replace("use-value", node, f"{name.id} = {text}")
        case ast.Assign(value=ast.Call(func=ast.Attribute()) as value):
            if called_name(value) in ("sort", "reverse", "append", "extend", "insert", "remove", "add"):
                yield program.replace("use-value", node, program.text(value))


def _early_end(program: Program, node: ast.stmt) -> Iterator[Mutation]:
    """Yield mutations that stop at the end of an `if` block, for a search that runs on past its answer."""
    block = block_of(program.scopes, node)
    if isinstance(program.parent[node], ast.If) and block[-1] is node:
        if isinstance(node, ast.Break):
            yield program.replace("stop", node, "exit()")
        elif isinstance(node, ast.Assign | ast.AugAssign | ast.Expr):
            yield program.replace("stop", node, f"{program.text(node)}; break")
            if called_name(node) == "print":
                yield program.replace("stop", node, f"{program.text(node)}; exit()")


def _moved(program: Program, node: ast.stmt) -> Iterator[Mutation]:
    block, parent = block_of(program.scopes, node), program.parent[node]
    own = program.indentation(node.lineno)
    if program.start(node) != program.line_start(node.lineno) + len(own):
        return
    if block[-1] is node and len(block) > 1 and isinstance(parent, ast.For | ast.While | ast.If):
        yield _indented(program, "move-out", node, program.indentation(parent.lineno))
    before = block[block.index(node) - 1] if node is not block[0] else None
    if isinstance(before, ast.For | ast.While | ast.If):
        yield _indented(
            program, "move-in", node, program.indentation((before.orelse or before.body)[0].lineno)
        )


def _indented(program: Program, kind: str, node: ast.stmt, indentation: str) -> Mutation:
    width = len(program.indentation(node.lineno))
    lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
    starts = (program.line_start(line) for line in lines if len(program.indentation(line)) >= width)
    return Mutation(kind, node.lineno, tuple(Patch(start, start + width, indentation) for start in starts))
