"""Items are removed from a list while a `for` loop goes through it, so the loop skips some."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake
from causeline.source.program import Program
from causeline.source.queries import called_method, can_leave, only_value, statements_after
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
            target = _shortened(node)
            if not target or not (target.id == owner or _are_one_list(program, target, loop.iter)):
                continue
            if can_leave(*statements_after(program.scopes, node, loop)):
                continue
            if target.id != owner:
                if kind in (dict, set) or (kind is not list and called_method(node) != "remove"):
                    continue
                yield program.mistake(
                    RULE,
                    Label.LOGIC_ERROR,
                    node,
                    None,
                    "alias",
                    owner=owner,
                    alias=target.id,
                    loop_line=Line(loop.lineno),
                )
            elif kind in (dict, set):
                facts = {"owner": owner, "exception": "RuntimeError"}
                yield program.mistake(RULE, Label.OTHER_ERROR, loop.iter, node, "keys", **facts)
            elif kind is list or (kind is None and isinstance(node, ast.Call)):
                yield program.mistake(RULE, Label.LOGIC_ERROR, node, owner=owner, loop_line=Line(loop.lineno))
            break


def _are_one_list(program: Program, first: ast.Name, second: ast.Name) -> bool:
    """Whether one variable is only ever assigned the other, which is itself assigned just once."""
    scopes = program.scopes
    for copy, original in ((first, second), (second, first)):
        value, variable = only_value(scopes, copy), scopes.variable.get(original)
        if value and variable and scopes.variable.get(value) is variable and len(variable.bindings) == 1:
            return True
    return False


def _shortened(node: ast.AST) -> ast.Name | None:
    """Return the variable that the node removes an item from."""
    match node:
        case ast.Call(func=ast.Attribute(value=target, attr="remove" | "pop")) | ast.Subscript(
            target, _, ast.Del()
        ):
            return target if isinstance(target, ast.Name) else None
    return None
