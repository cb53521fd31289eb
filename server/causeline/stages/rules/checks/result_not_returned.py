"""A function works a result out as its last step, and ends without the `return` that would hand it back."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from causeline.core import Label, Mistake
from causeline.source.program import Program
from causeline.source.queries import has_a_result
from causeline.source.result_uses import Need, own_calls, use_of
from causeline.source.side_effects import Effect, SideEffects
from causeline.stages.rules.functions import returns_in

RULE = "result-not-returned"


def check(program: Program) -> Iterator[Mistake]:
    effects, calls, reported = SideEffects(program), own_calls(program), set[ast.AST]()
    for callee in filter(has_a_result, calls):
        for call in calls[callee]:
            statement, function = program.parent[call], program.scopes.frame_of(call)
            if not isinstance(statement, ast.Expr) or call not in program.flow.visits_of:
                continue
            if (
                not isinstance(function, ast.FunctionDef)
                or function in reported
                or function.name == "__init__"
            ):
                continue
            if mistake := _of_drop(
                program, _Drop(statement, function, callee), calls.get(function, ()), effects
            ):
                reported.add(function)
                yield mistake


class _Drop(NamedTuple):
    """A statement in `function` that calls `callee` and drops its result."""

    statement: ast.Expr
    function: ast.FunctionDef
    callee: ast.FunctionDef


def _of_drop(
    program: Program, drop: _Drop, calls: Sequence[ast.Call], effects: SideEffects
) -> Mistake | None:
    """Return the mistake if the result was meant for the function's own `calls`."""
    statement, function, callee = drop
    facts = {"function": function.name, "callee": callee.name}
    is_retry = callee is function and effects.of_function(function) is Effect.ASKS
    if program.scopes.opened_by[function].is_generator:
        return None
    if not program.liveness.is_last(statement):
        if is_retry and _gives_the_old_answer(program, statement):
            return program.mistake(RULE, Label.LOGIC_ERROR, statement, None, "asks-again", **facts)
        return None
    uses = (use for call in calls if (use := use_of(program, call)) and use.need > Need.RETURNED)
    use = max(uses, key=lambda each: each.need, default=None)
    is_wanted = (use and _has_an_answer(function, callee)) or (is_retry and _is_kept(program, calls))
    # A function that does other work too may have no result on purpose.
    if not is_wanted and effects.of_function(function) is not Effect.NONE:
        return None
    if use and use.need is Need.CALCULATED:
        call = program.code(statement)
        return program.mistake(RULE, Label.TYPE_ERROR, use.node, statement, "crash", call=call, **facts)
    return program.mistake(
        RULE, Label.LOGIC_ERROR, statement, None, "recursive" if callee is function else "", **facts
    )


def _has_an_answer(function: ast.FunctionDef, callee: ast.FunctionDef) -> bool:
    """Whether the callee is the function itself, or returns more than a constant such as a success flag."""
    values = (node.value for node in returns_in(callee))
    return callee is function or any(value and not isinstance(value, ast.Constant) for value in values)


def _is_kept(program: Program, calls: Sequence[ast.Call]) -> bool:
    return any(not isinstance(program.parent[call], ast.Expr) for call in calls)


def _gives_the_old_answer(program: Program, statement: ast.Expr) -> bool:
    """Whether the next step returns a variable, which still holds the answer that was just refused."""
    following = program.liveness.successors[statement][0]
    return isinstance(following, ast.Return) and any(
        isinstance(part, ast.Name) and part in program.scopes.variable for part in ast.walk(following)
    )
