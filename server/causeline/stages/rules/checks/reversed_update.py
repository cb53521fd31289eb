"""`=+` or `=-` is written for `+=` or `-=`, and so replaces the value that it should change."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.formulas import written_value
from causeline.source.program import Program
from causeline.source.queries import start_of


def check(program: Program) -> Iterator[Mistake]:
    for node in program.nodes(ast.Assign):
        first = node.value
        while isinstance(first, ast.BinOp):
            first = first.left
        if not isinstance(first, ast.UnaryOp) or not isinstance(first.op, ast.UAdd | ast.USub):
            continue
        target, sign = node.targets[-1], "+" if isinstance(first.op, ast.UAdd) else "-"
        name = program.code(target)
        written = program.source[program.end(target) : program.start(first) + 2]
        if name in map(program.code, (part for part in ast.walk(node.value) if type(part) is type(target))):
            continue
        if _is_spelt_as_an_update(program, node, written, sign) and _has_a_value(program, target):
            facts = {"name": name, "sign": sign, "value": program.code(node.value)}
            yield program.mistake("reversed-update", Label.LOGIC_ERROR, node, **facts)


def _is_spelt_as_an_update(program: Program, node: ast.Assign, written: str, sign: str) -> bool:
    """`written` runs from the target's end to the character after the sign."""
    if sign == "+":
        return "=+" in written or written.endswith("+ ")
    # `x=-1` and `x = -1` are ordinary ways to write a negative number, and `x =-1` a careless one.
    if written.endswith("=- "):
        return True
    match program.parent[node]:
        case ast.While(test=ast.Compare(counter)) if program.code(counter) == program.code(node.targets[-1]):
            return "=-" in written
    return " =-" in written and _starts_larger(program, node)


def _starts_larger(program: Program, node: ast.Assign) -> bool:
    """Whether the variable starts as a stock to take from, as in `lives = 3` before `lives =-1`."""
    variable = program.scopes.variable.get(node.targets[-1])
    first = program.parent[variable.bindings[0]] if variable else None
    start = written_value(program.scopes, first.value) if isinstance(first, ast.Assign) else None
    taken = written_value(program.scopes, node.value)
    return isinstance(start, int | float) and start > (-taken if isinstance(taken, int | float) else 1)


def _has_a_value(program: Program, target: ast.expr) -> bool:
    """Whether there could be an old value to change."""
    if variable := program.scopes.variable.get(target):
        is_global = variable.scope is not program.scopes.scope_of[target]
        return is_global or start_of(variable.bindings[0]) < start_of(target)
    return getattr(program.scopes.frame_of(target), "name", "") != "__init__"
