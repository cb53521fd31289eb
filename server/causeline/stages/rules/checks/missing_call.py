"""A function or method is named without the brackets that would call it."""

import ast
import re
from collections.abc import Iterator
from types import FunctionType

from causeline.core import Label, Mistake
from causeline.source.inference.values import NUMBER_KINDS, Method
from causeline.source.program import Program
from causeline.source.queries import (
    calls_of,
    has_a_result,
    is_call_of,
    is_callee,
    is_test,
    only_value,
    parameters_of,
)
from causeline.source.result_uses import Need, use_of
from causeline.source.side_effects import Effect, SideEffects

_MAKES_A_FUNCTION = re.compile(r"(?i)make|create|factory|func|closure|call|lazy|delay|wrap|outer|decor")


def check(program: Program) -> Iterator[Mistake]:
    for node in program.nodes(ast.Attribute, ast.Name):
        if _names_a_function(program, node) and _is_used_as_a_result(program, node):
            yield program.mistake("missing-call", Label.LOGIC_ERROR, node)
    for statement in program.nodes(ast.Return):
        value = statement.value and (only_value(program.scopes, statement.value) or statement.value)
        if isinstance(value, ast.Name) and _is_returned_for_its_result(program, value):
            yield program.mistake("missing-call", Label.LOGIC_ERROR, value)


def _is_returned_for_its_result(program: Program, name: ast.Name) -> bool:
    """Whether the name is a function that only works a value out, and nothing suggests a later call."""
    scopes, outer = program.scopes, program.scopes.frame_of(name)
    variable = scopes.variable.get(name)
    if (
        not variable
        or len(variable.reads) > 1
        or not isinstance(outer, ast.FunctionDef)
        or outer.decorator_list
    ):
        return False
    match variable.bindings:
        case [ast.FunctionDef(decorator_list=[]) as inner] if has_a_result(inner):
            uses = scopes.variable[outer].reads
        case _:
            return False
    if uses:
        calls = calls_of(scopes, outer)
        needs = [use.need if (use := use_of(program, call)) else None for call in calls]
        return (
            len(calls) == len(uses)
            and all(need is Need.SHOWN for need in needs)
            and not _is_called_later(program, calls)
        )
    promised = program.code(outer.returns) if outer.returns else ast.get_docstring(outer)
    words = f"{outer.name} {inner.name} {promised}"
    if parameters_of(inner.args) or _MAKES_A_FUNCTION.search(words) or variable.scope.node is not outer:
        return False
    return SideEffects(program).of_function(inner) is Effect.NONE


def _is_called_later(program: Program, calls: list[ast.Call]) -> bool:
    holders = (each for call in calls for each in program.scopes.bound_within(program.parent[call]))
    return any(is_callee(program.scopes, read) for holder in holders for read in holder.reads)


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
