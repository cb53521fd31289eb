"""The patches that mutators are made of. Unlike the product's, they may add and remove lines."""

import ast

from causeline.source.patches import Patch
from causeline.source.program import Placed, Program


def blame(program: Program, node: Placed) -> Patch:
    """Return a patch that changes nothing. Put first, it has a mistake blamed on the node's line."""
    return Patch(program.start(node), program.start(node))


def swap(program: Program, first: ast.expr, second: ast.expr) -> tuple[Patch, ...]:
    return program.swap("order", first, second).patches


def replace_sign(
    program: Program, left: ast.expr, right: ast.expr, old: str, new: str
) -> list[tuple[Patch, ...]]:
    return [mutation.patches for mutation in program.between("arithmetic", left, right, old, new)]


def replace_line(program: Program, line: int, text: str) -> Patch:
    return Patch(program.line_start(line), program.line_start(line + 1) - 1, text)


def replace_all(program: Program, code: str) -> Patch:
    return Patch(0, len(program.source), code)


def rename_attribute(program: Program, node: ast.Attribute, name: str) -> Patch:
    return Patch(program.end(node) - len(node.attr), program.end(node), name)


def delete(program: Program, node: ast.stmt) -> Patch:
    return Patch(program.line_start(node.lineno), program.line_start((node.end_lineno or node.lineno) + 1))


def insert_before(program: Program, node: ast.stmt, statement: str) -> Patch:
    start = program.line_start(node.lineno)
    return Patch(start, start, f"{program.indentation(node.lineno)}{statement}\n")


def insert_after(program: Program, node: ast.stmt, statement: str) -> Patch:
    start = delete(program, node).end
    return Patch(start, start, f"{program.indentation(node.lineno)}{statement}\n")
