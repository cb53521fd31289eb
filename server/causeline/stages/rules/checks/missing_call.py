"""A function or method is named without the brackets that would call it."""

import ast
from collections.abc import Iterator
from types import FunctionType

from causeline.core import Label, Mistake
from causeline.source.inference.values import NUMBER_KINDS, Method
from causeline.source.program import Program
from causeline.source.queries import is_call_of, is_test


def check(program: Program) -> Iterator[Mistake]:
    for node in program.nodes(ast.Attribute, ast.Name):
        if _names_a_function(program, node) and _is_used_as_a_result(program, node):
            yield program.mistake("missing-call", Label.LOGIC_ERROR, node)


def _names_a_function(program: Program, node: ast.expr) -> bool:
    value = program.flow.value_of(node)
    if isinstance(node, ast.Attribute):
        return value.kind is Method
    # A function under another name is being passed around on purpose.
    function = value.definition if value.kind is FunctionType else None
    return function is not None and function.name == program.code(node)


def _is_used_as_a_result(program: Program, node: ast.expr) -> bool:
    parent = program.scopes.parent[node]
    if isinstance(parent, ast.Compare):
        operands = (value for visit in program.flow.visits_of.get(parent, ()) for value in visit.operands)
        return any(value.kind in (*NUMBER_KINDS, str, list) for value in operands)
    is_printed = is_call_of(parent, "print") and isinstance(node, ast.Attribute)
    return isinstance(parent, ast.Expr) or is_printed or is_test(program.scopes, node)
