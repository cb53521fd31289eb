"""An exception is made, or just named, without the `raise` that would stop the program."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.program import Program
from causeline.source.queries import called, calls_of, is_call_of, mentions
from causeline.stages.rules.kinds import builtin_exception


def check(program: Program) -> Iterator[Mistake]:
    for statement in program.nodes(ast.Expr, ast.Return):
        assert isinstance(statement, ast.Expr | ast.Return)
        kind = statement.value.func if isinstance(statement.value, ast.Call) else statement.value
        if not isinstance(kind, ast.Name) or not _is_an_exception(program, kind):
            continue
        if isinstance(statement, ast.Expr):
            if program.parent[statement] is not program.tree:
                yield program.mistake("exception-not-raised", Label.LOGIC_ERROR, statement, kind=kind.id)
        elif _is_returned_as_an_answer(program, statement):
            yield program.mistake(
                "exception-not-raised", Label.LOGIC_ERROR, statement, None, "returned", kind=kind.id
            )


def _is_an_exception(program: Program, name: ast.Name, depth: int = 3) -> bool:
    variable = program.scopes.variable.get(name)
    if not variable:
        return builtin_exception(name.id) is not None
    match variable.bindings:
        case [ast.ClassDef(bases=[ast.Name() as base])] if depth:
            return _is_an_exception(program, base, depth - 1)
    return False


def _is_returned_as_an_answer(program: Program, statement: ast.Return) -> bool:
    """Whether a check hands the exception back in place of a result, to callers that don't expect one."""
    function = program.scopes.frame_of(statement)
    if not isinstance(function, ast.FunctionDef) or not isinstance(program.parent[statement], ast.If):
        return False
    if any(word in function.name.lower() for word in ("error", "exception")):
        return False
    is_raised = any(
        isinstance(program.parent[call], ast.Raise) for call in calls_of(program.scopes, function)
    )
    is_looked_for = any(
        is_call_of(call, "isinstance") and any(mentions(call, name) for name in _names_in(statement))
        for call in program.nodes(ast.Call)
    )
    return not is_raised and not is_looked_for


def _names_in(statement: ast.Return) -> tuple[str, ...]:
    return "Exception", called(statement.value)
