"""An `if` tests a counter and steps it, for a next pass that never comes."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake
from causeline.source.dead_stores import dead_stores
from causeline.source.liveness import Store
from causeline.source.program import Program
from causeline.source.queries import can_leave, variables_in


def check(program: Program) -> Iterator[Mistake]:
    reported: set[ast.AST] = set()
    for store in dead_stores(program):
        branch, owner = program.parent[store.statement], store.variable.scope.node
        if isinstance(branch, ast.If) and owner not in reported and _is_like_a_loop(program, branch, store):
            reported.add(owner)
            yield program.mistake(
                "if-for-while",
                Label.LOGIC_ERROR,
                branch,
                name=store.variable.name,
                test=program.code(branch.test),
                step_line=Line(store.statement.lineno),
            )


def _is_like_a_loop(program: Program, branch: ast.If, store: Store) -> bool:
    """Whether a plain `if` tests the variable, steps it, and does some other work too."""
    if store.statement not in program.liveness.updates or branch.orelse or len(branch.body) < 2:
        return False
    is_elif = branch in getattr(program.parent[branch], "orelse", ())
    loops = program.scopes.enclosing(branch, ast.For)
    is_of_a_for = any(store.variable in variables_in(program.scopes, loop.target) for loop in loops)
    if is_elif or is_of_a_for or can_leave(*branch.body) or not _may_be_a_step(store):
        return False
    return store.variable in variables_in(program.scopes, branch.test)


def _may_be_a_step(store: Store) -> bool:
    """Whether the change is by a constant. `balance -= price` is a payment, which is made once."""
    value = store.statement.value
    return isinstance(value.right if isinstance(value, ast.BinOp) else value, ast.Constant)
