"""A run prints a None that nothing meant to give: the result of a call that has none."""

import ast
import re
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake
from causeline.sandbox import Role
from causeline.source.inference.builtin_calls import IN_PLACE_METHODS
from causeline.source.program import Program
from causeline.source.queries import (
    Loop,
    called,
    called_method,
    called_name,
    has_a_result,
    is_call_of,
    is_test,
    is_unwritten,
)
from causeline.source.scopes import walk_frame
from causeline.stages.rules.printing import Printed, printed_like
from causeline.stages.rules.runs import Runs

RULE = "printed-none"
_NONE = re.compile(r"\bNone\b")
_WITHOUT_RESULT = IN_PLACE_METHODS | {"add", "discard", "shuffle", "update"}

IS_GENERAL = True


def check_runs(program: Program, runs: Runs) -> Iterator[Mistake]:
    causes = set()
    for printed in printed_like(_NONE, program, runs):
        is_unexpected = printed.lineage[0].value.kind == "NoneType" and not _is_expected(program, printed)
        if is_unexpected and (mistake := _explain(program, printed)) and mistake.cause not in causes:
            causes.add(mistake.cause)
            yield printed.replay.shows(mistake)


def _is_expected(program: Program, printed: Printed) -> bool:
    """Whether the line or its comment speaks of None, or the program tests the value for it."""
    if _NONE.search("".join(program.document.lines[printed.call.lineno - 1 : printed.call.end_lineno])):
        return True
    variables = filter(None, (program.scopes.variable.get(event.node) for event in printed.lineage))
    reads = (read for variable in variables for read in variable.reads)
    return any(
        is_test(program.scopes, read)
        or (isinstance(parent := program.parent[read], ast.Compare) and "None" in program.code(parent))
        for read in reads
    )


def _explain(program: Program, printed: Printed) -> Mistake | None:
    origin = printed.lineage[-1]
    calls = [event.node for event in printed.lineage if isinstance(event.node, ast.Call)]
    if not calls:
        return None
    call = calls[-1]

    def found(cause: ast.AST, variant: str, **facts: str | Line) -> Mistake:
        shown = {"call": program.code(call), "function": called(call), **facts}
        return program.mistake(RULE, Label.LOGIC_ERROR, printed.call, cause, variant, **shown)

    if origin.role is not Role.RETURNED:
        if is_call_of(call, "print"):
            return found(call, "of-print")
        is_own = any(called(call) in scope.variables for scope in program.scopes.classes)
        is_in_place = called_method(call) in _WITHOUT_RESULT or is_call_of(call, "shuffle")
        return found(call, "in-place") if is_in_place and not is_own else None
    function = (
        origin.node if isinstance(origin.node, ast.FunctionDef) else program.scopes.frame_of(origin.node)
    )
    if not isinstance(function, ast.FunctionDef) or _is_unfinished(function):
        return None
    if isinstance(origin.node, ast.Return) and origin.node.value:
        return None
    if not has_a_result(function):
        last = function.body[-1]
        works_out_a_value = isinstance(last, ast.Assign) or (
            len(function.body) == 1 and _prints_a_value(last)
        )
        return found(last if works_out_a_value else call, "")
    if origin.node is not function:
        return None  # A bare `return` beside others that have a value means None.
    for statement in (node for node in walk_frame(*function.body) if isinstance(node, ast.Expr)):
        results = printed.replay.trace.history(statement.value)
        if called_name(statement) == function.name and any(each.frame == origin.frame for each in results):
            return found(statement, "dropped", inner=program.code(statement))
    # A search that ends without a find gives None by custom, and a guess may be no case that was promised.
    if printed.replay.is_guessed or any(isinstance(node, Loop) for node in walk_frame(*function.body)):
        return None
    return found(_last_step(printed, function), "no-return-reached")


def _is_unfinished(function: ast.FunctionDef) -> bool:
    return is_unwritten(function) or isinstance(function.body[-1], ast.Pass)


def _prints_a_value(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"), [value])):
            return not isinstance(value, ast.Constant | ast.JoinedStr)
    return False


def _last_step(printed: Printed, function: ast.FunctionDef) -> ast.AST:
    """Return the last statement that ran in the call that gave None."""
    origin, trace = printed.lineage[-1], printed.replay.trace
    own = (each for each in reversed(trace.events) if each.frame == origin.frame and each is not origin)
    statement = next((trace.scopes.statement_of(each.node) for each in own), function)
    return function.body[-1] if statement is function else statement
