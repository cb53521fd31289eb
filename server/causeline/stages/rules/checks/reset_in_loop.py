"""A total or list is started again on every pass of the loop that is meant to build it up."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake
from causeline.source.program import Program
from causeline.source.queries import Loop, can_leave, is_name, loops_around, mentions


def check(program: Program) -> Iterator[Mistake]:
    for loop in program.nodes(ast.For, ast.While):
        assert isinstance(loop, Loop)
        for statement in loop.body:
            match statement:
                case ast.Assign([ast.Name() as target], ast.Constant(0 | 1 | "") | ast.List(elts=[])):
                    if _only_built_up(program, loop, target) and not can_leave(*loop.body):
                        yield program.mistake(
                            "reset-in-loop",
                            Label.LOGIC_ERROR,
                            statement,
                            name=target.id,
                            loop_line=Line(loop.lineno),
                        )


def _only_built_up(program: Program, loop: Loop, start: ast.Name) -> bool:
    """Whether the loop's only other use of the variable adds to it, and it is read after the loop."""
    variable = program.scopes.variable.get(start)
    if not variable:
        return False
    uses = (node for node in (*variable.bindings, *variable.reads) if node is not start)
    inside = {program.scopes.statement_of(node) for node in uses if loop in program.scopes.ancestors(node)}
    is_read_later = any(read.lineno > (loop.end_lineno or 0) for read in variable.reads)
    if len(inside) != 1 or not is_read_later or variable.is_read_from_inside:
        return False
    update = inside.pop()
    return loops_around(program.scopes, update)[:1] == [loop] and _adds_to(update, variable.name)


def _adds_to(statement: ast.AST, name: str) -> bool:
    match statement:
        case ast.AugAssign(target=target) | ast.Expr(
            ast.Call(func=ast.Attribute(value=target, attr="append"))
        ):
            return is_name(target, name)
        case ast.Assign([target], ast.BinOp() as value):
            return is_name(target, name) and mentions(value, name)
    return False
