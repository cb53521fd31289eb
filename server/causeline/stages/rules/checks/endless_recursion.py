"""A function that calls itself and can't stop: no base case, or calls that never get nearer to it."""

import ast
from collections.abc import Iterator, Sequence

from causeline.core import Label, Mistake
from causeline.source.program import Program
from causeline.source.queries import (
    Loop,
    Ordering,
    block_of,
    can_leave,
    changes_an_object,
    is_call_of,
    is_guarded,
    is_in_try,
    is_name,
    mentions,
)
from causeline.source.scopes import walk_frame

# Calls that neither change anything nor give a different answer next time.
_PURE_CALLS = frozenset(
    {"print", "len", "str", "int", "float", "abs", "min", "max", "sum", "range", "sorted"}
)


def check(program: Program) -> Iterator[Mistake]:
    for function in program.nodes(ast.FunctionDef):
        variable = program.scopes.variable.get(function)
        if function.decorator_list or not variable or len(variable.bindings) > 1:
            continue
        body = list(walk_frame(*function.body))
        calls = [
            n for n in body if isinstance(n, ast.Call) and program.scopes.variable.get(n.func) is variable
        ]
        if not calls or program.scopes.opened_by[function].is_generator:
            continue
        # A `main` that only calls itself never starts, which `main-never-called` reports.
        if function.name == "main" and len(calls) == len(variable.reads) and not function.args.args:
            continue
        other_calls = [node for node in body if isinstance(node, ast.Call) and node not in calls]
        for call in calls:
            variant = (
                None if is_in_try(program.scopes, call) else _variant(program, function, call, other_calls)
            )
            if variant:
                yield program.mistake(
                    "endless-recursion", Label.RECURSION_ERROR, call, None, variant, function=function.name
                )
                break


def _variant(
    program: Program, function: ast.FunctionDef, call: ast.Call, other_calls: Sequence[ast.Call]
) -> str | None:
    """Return the message variant that says why the recursive call never ends, or None if it might."""
    # Another function of the student's may end the program, and a menu waits for input on each round.
    if any(call.func in program.scopes.variable or mentions(call.func, "input") for call in other_calls):
        return None
    if _always_reached(program, function, call):
        return "no-base-case"
    is_pure = all(is_call_of(other, *_PURE_CALLS) for other in other_calls)
    if not is_pure or not _changes_nothing(program, function) or call.keywords:
        return None
    parameters = [parameter.arg for parameter in function.args.args]
    if len(call.args) != len(parameters):
        return None
    if all(is_name(argument, name) for argument, name in zip(call.args, parameters, strict=True)):
        return "same-values"
    arguments = dict(zip(parameters, call.args, strict=True))
    return "moves-away" if _moves_away(function, call, arguments) else None


def _always_reached(program: Program, function: ast.FunctionDef, call: ast.Call) -> bool:
    statement = program.scopes.statement_of(call)
    is_looped = program.scopes.scope_of[call].node is not function
    if statement not in function.body or is_looped or is_guarded(program.scopes, call, function):
        return False
    block = block_of(program.scopes, statement)
    return not can_leave(*block[: block.index(statement)])


def _changes_nothing(program: Program, function: ast.FunctionDef) -> bool:
    """Whether the function leaves its parameters, outer variables and all objects unchanged."""
    scope = program.scopes.opened_by[function]
    is_parameter_changed = any(
        len(variable.bindings) > 1 and isinstance(variable.bindings[0], ast.arg)
        for variable in scope.variables.values()
    )
    stores_inside = any(map(changes_an_object, walk_frame(*function.body)))
    return not (scope.declarations or is_parameter_changed or stores_inside)


def _moves_away(function: ast.FunctionDef, call: ast.Call, arguments: dict[str, ast.expr]) -> bool:
    """Whether the only test recurses below a bound and the call lowers the value further, or the reverse."""
    deciders = ast.If | ast.IfExp | ast.BoolOp | Loop
    tests = [node for node in walk_frame(*function.body) if isinstance(node, deciders)]
    match tests:
        case [ast.If(test=ast.Compare(ast.Name(id=name), [op], [ast.Constant()])) as branch]:
            is_in_body = call in walk_frame(*branch.body)
            is_in_else = call in walk_frame(*branch.orelse) or isinstance(branch.body[-1], ast.Return)
            if not isinstance(op, Ordering) or not (is_in_body or is_in_else):
                return False
            match arguments.get(name):
                case ast.BinOp(left, ast.Add() | ast.Sub() as step, ast.Constant()) if is_name(left, name):
                    goes_on_below = isinstance(op, ast.Lt | ast.LtE) == is_in_body
                    return goes_on_below == isinstance(step, ast.Sub)
    return False
