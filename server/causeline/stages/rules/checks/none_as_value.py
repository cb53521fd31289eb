"""The `None` from `print`, a method that changes its list, or a function with no `return` is used."""

import ast
import re
from collections.abc import Iterator

from causeline.core import Fact, Label, Mistake
from causeline.source.inference.values import Origin, Value
from causeline.source.inference.visits import Visit
from causeline.source.program import Program
from causeline.source.queries import calls_of, can_leave, has_a_result, loops_around, statements_after
from causeline.source.scopes import Function
from causeline.stages.rules.functions import prints_in
from causeline.stages.rules.nones import failures_on_none

_NO_RESULT = (Origin.PRINTED, Origin.CHANGED_IN_PLACE, Origin.NOT_RETURNED)


def check(program: Program) -> Iterator[Mistake]:
    for visit, nones in failures_on_none(program):
        for code, value in nones:
            if value.origin in _NO_RESULT and value.source and _may_fail_on(visit, value):
                cause, variant, facts = cause_of_none(program, value.source, value.origin)
                yield program.crash("none-as-value", visit, cause, variant, value=code, **facts)
                break
    for function in program.nodes(ast.FunctionDef):
        if call := _recursion_that_returns_nothing(program, function):
            operation = program.scopes.parent[call]
            *_, ending = program.scopes.statement_of(call), *statements_after(program.scopes, call, function)
            facts = {"value": program.code(call), "function": function.name}
            yield program.mistake("none-as-value", Label.TYPE_ERROR, operation, ending, **facts)


def _recursion_that_returns_nothing(program: Program, function: ast.FunctionDef) -> ast.Call | None:
    """Return a recursive call that is an operand, on a path that then ends without a `return`."""
    for call in calls_of(program.scopes, function):
        is_computed_with = isinstance(program.scopes.parent[call], ast.BinOp)
        if is_computed_with and program.scopes.scope_of[call].node is function:
            rest = (program.scopes.statement_of(call), *statements_after(program.scopes, call, function))
            if not loops_around(program.scopes, call) and not can_leave(*rest):
                return call
    return None


def _may_fail_on(visit: Visit, none: Value) -> bool:
    """Whether the None can be what failed. Passing one to the student's own function is no failure."""
    callee = visit.operands[0]
    return not isinstance(visit.action, ast.Call) or bool(callee.builtin) or none is callee


def cause_of_none(program: Program, source: ast.AST, origin: Origin) -> tuple[ast.AST, str, dict[str, Fact]]:
    """Return the cause, the message variant and the facts for a None that `source` made."""
    if origin is Origin.PRINTED:
        return source, "print", {}
    if isinstance(source, ast.Call) and isinstance(source.func, ast.Attribute):
        return source, "in-place", {"method": source.func.attr, "owner": program.code(source.func.value)}
    function = program.scopes.scope_of[source].node if isinstance(source, ast.Return) else source
    assert isinstance(function, Function)
    prints = prints_in(function)
    if prints and not has_a_result(function):
        return prints[-1], "prints-instead", {"function": function.name}
    return _ending(program, source if isinstance(source, ast.Return) else function.body[-1], function)


def _ending(program: Program, last: ast.stmt, function: Function) -> tuple[ast.AST, str, dict[str, Fact]]:
    """Return the cause, variant and facts for the statement that a function ends with, or runs out of."""
    keyword = re.split(r"\W", program.document.lines[last.lineno - 1].lstrip())[0]
    is_a_block = isinstance(last, ast.If | ast.For | ast.While | ast.Try | ast.With | ast.Match)
    return last, "block" if is_a_block else "", {"function": function.name, "keyword": keyword}
