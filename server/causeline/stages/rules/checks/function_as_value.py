"""A function is used where its result is needed, because the brackets that would call it are missing."""

import ast
from collections.abc import Iterator
from types import BuiltinFunctionType, FunctionType

from causeline.core import Mistake
from causeline.source.inference.values import Method, Value
from causeline.source.inference.visits import Visit, operands_of
from causeline.source.program import Program


def check(program: Program) -> Iterator[Mistake]:
    for visit in (*program.failures(TypeError), *program.failures(AttributeError)):
        for node, value in _suspects(visit):
            if value.source and _lacks_brackets(program, visit, node, value):
                variant = "" if value.source is node else "stored"
                facts = {"function": program.code(value.source), "value": program.code(node)}
                yield program.crash("function-as-value", visit, value.source, variant, **facts)
                break


def _suspects(visit: Visit) -> list[tuple[ast.AST, Value]]:
    """Return the operands that could be a function whose result was meant."""
    operands = operands_of(visit)
    if isinstance(visit.action, ast.Call):
        # Among several arguments, a function may be meant as one.
        return operands[1:] if len(operands) == 2 and visit.operands[0].builtin else []
    return operands


def _lacks_brackets(program: Program, visit: Visit, node: ast.AST, value: Value) -> bool:
    source = value.source
    if value.kind not in (FunctionType, BuiltinFunctionType, Method):
        return False
    if source is node and isinstance(visit.action, ast.Subscript) and node is visit.action.value:
        return False  # Square brackets in place of round ones are another mistake.
    if not isinstance(source, ast.Name):
        return isinstance(source, ast.Attribute)
    if variable := program.scopes.variable.get(source):
        return all(isinstance(binding, ast.FunctionDef | ast.alias) for binding in variable.bindings)
    # A bare `sum` or `max` is more often a variable that was never given a value.
    return source.id == "input"
