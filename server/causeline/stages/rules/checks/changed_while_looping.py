"""Items are removed from a list while a `for` loop goes through it, so the loop skips some."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake
from causeline.source.program import Program
from causeline.source.queries import can_leave, is_name, statements_after
from causeline.source.scopes import walk_frame

RULE = "changed-while-looping"


def check(program: Program) -> Iterator[Mistake]:
    for loop in program.nodes(ast.For):
        if not isinstance(loop.iter, ast.Name):
            continue
        owner, kind = loop.iter.id, program.flow.value_of(loop.iter).kind
        if program.scopes.variable.get(loop.iter) in program.scopes.bound_within(*loop.body):
            continue
        for node in walk_frame(*loop.body):
            if not _removes_from(node, owner) or can_leave(*statements_after(program.scopes, node, loop)):
                continue
            if kind in (dict, set):
                facts = {"owner": owner, "exception": "RuntimeError"}
                yield program.mistake(RULE, Label.OTHER_ERROR, loop.iter, node, "keys", **facts)
            elif kind is list or (kind is None and isinstance(node, ast.Call)):
                yield program.mistake(RULE, Label.LOGIC_ERROR, node, owner=owner, loop_line=Line(loop.lineno))
            break


def _removes_from(node: ast.AST, owner: str) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(value=target, attr="remove" | "pop")) | ast.Subscript(
            target, _, ast.Del()
        ):
            return is_name(target, owner)
    return False
