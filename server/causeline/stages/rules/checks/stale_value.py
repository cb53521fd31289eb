"""A result is worked out before a variable gets its value, as if the result would follow the variable."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake
from causeline.source.dead_stores import dead_stores
from causeline.source.program import Program
from causeline.source.queries import line_of, loops_around
from causeline.source.scopes import Variable
from causeline.source.side_effects import Effect, SideEffects

IS_GENERAL = True

_MOST_READS = 20


def check(program: Program) -> Iterator[Mistake]:
    effects = SideEffects(program)
    for statement, _, variable in dead_stores(program):
        for earlier, result in _worked_out_from(program, variable, statement):
            # A plain copy is often made just because the variable is about to change.
            is_built_up = statement in program.liveness.updates and bool(
                loops_around(program.scopes, statement)
            )
            is_a_sum = isinstance(earlier.value, ast.BinOp | ast.JoinedStr | ast.Compare)
            is_stale = is_built_up or (is_a_sum and not _is_taken_apart(variable, statement))
            if is_stale and effects.of(earlier.value) is Effect.NONE:
                yield program.mistake(
                    "stale-value",
                    Label.LOGIC_ERROR,
                    statement,
                    earlier,
                    name=variable.name,
                    result=result.name,
                )
    for loop in program.nodes(ast.For):
        counter = program.scopes.variable.get(loop.target)
        if (
            not counter
            or len(counter.bindings) != 2
            or not isinstance(program.parent[counter.bindings[0]], ast.Assign)
        ):
            continue
        for earlier, result in _worked_out_from(program, counter, loop.iter):
            if all(loop.lineno < read.lineno <= (loop.end_lineno or 0) for read in result.reads):
                yield program.mistake(
                    "stale-value",
                    Label.LOGIC_ERROR,
                    earlier,
                    None,
                    "before-loop",
                    name=counter.name,
                    result=result.name,
                    loop_line=Line(loop.lineno),
                )
                break


def _is_taken_apart(variable: Variable, statement: ast.AST) -> bool:
    """Whether the statement is one of a series of steps, as when digits or coins are taken off a number."""
    divides = any(
        isinstance(getattr(node, "op", None), ast.FloorDiv | ast.Mod) for node in ast.walk(statement)
    )
    return divides or len(variable.bindings) > 2


def _worked_out_from(
    program: Program, variable: Variable, place: ast.AST
) -> Iterator[tuple[ast.Assign, Variable]]:
    """Yield the assignments above a place that use the variable once, for a result that is read after it."""
    for read in variable.reads[:_MOST_READS]:
        match earlier := program.scopes.statement_of(read):
            case ast.Assign([ast.Name() as target]) if earlier.lineno < line_of(place):
                result = program.scopes.variable.get(target)
                if not result or len(result.bindings) > 1 or result.is_read_from_inside:
                    continue
                if not loops_around(program.scopes, earlier) and program.liveness.is_read_after(
                    place, result
                ):
                    yield earlier, result
