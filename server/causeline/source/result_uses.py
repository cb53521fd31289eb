"""What a program does with the result of a call, straight away or through a variable."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from causeline.source.program import Program
from causeline.source.queries import called, is_call_of, is_test
from causeline.source.side_effects import function_called

_NEED_A_VALUE = ("len", "sum", "int", "float", "abs", "round", "sorted", "list", "range", "enumerate")


class Need(IntEnum):
    """What would come of a None, from the least harm to the most."""

    RETURNED = 1
    TESTED = 2
    SHOWN = 3
    CALCULATED = 4
    """A TypeError."""


class Use(NamedTuple):
    need: Need
    node: ast.expr
    """The call itself, or the variable that holds its result."""


def own_calls(program: Program) -> Mapping[ast.FunctionDef, Sequence[ast.Call]]:
    """Return the calls of each of the student's own functions and methods that has any."""
    calls = defaultdict(list)
    for call in program.nodes(ast.Call):
        if function := function_called(program, call):
            calls[function].append(call)
    return dict(calls)


def use_of(program: Program, call: ast.Call) -> Use | None:
    """Return the use of a call's result that a None would harm most, or None if the program expects one."""
    nodes = list(_holders(program, call))
    if any(_is_compared_with_none(program.parent[node]) for node in nodes):
        return None
    uses = [Use(need, node) for node in nodes if (need := _need(program, node))]
    if any(use.need is Need.TESTED for use in uses):  # The other uses may depend on that test.
        uses = [use for use in uses if use.need is not Need.CALCULATED]
    return max(uses, key=lambda use: use.need, default=None)


def _holders(program: Program, call: ast.Call) -> Iterator[ast.expr]:
    match program.parent[call]:
        case ast.Assign([ast.Name() as target]) if target in program.scopes.variable:
            for name in program.liveness.names_after(target, program.scopes.variable[target]):
                if isinstance(name.ctx, ast.Load) or isinstance(program.parent[name], ast.AugAssign):
                    yield name
        case _:
            yield call


def _is_compared_with_none(node: ast.AST) -> bool:
    parts = (node.left, *node.comparators) if isinstance(node, ast.Compare) else ()
    return any(isinstance(part, ast.Constant) and part.value is None for part in parts)


def _need(program: Program, node: ast.expr) -> Need | None:
    match parent := program.parent[node]:
        case ast.Return():
            return Need.RETURNED
        case ast.FormattedValue():
            return Need.CALCULATED if parent.format_spec else Need.SHOWN
        case ast.BinOp(ast.Constant(str()), ast.Mod()):
            return Need.SHOWN
        case ast.Call() if node in parent.args:
            if is_call_of(parent, *_NEED_A_VALUE) and parent.func not in program.scopes.variable:
                return Need.CALCULATED
            return Need.SHOWN if called(parent) in ("print", "str", "format") else None
        case ast.Compare(ops=[ast.Eq() | ast.NotEq()]):
            return Need.TESTED
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]):
            return Need.CALCULATED
        case ast.BinOp() | ast.AugAssign() | ast.Subscript() | ast.For() | ast.comprehension():
            return Need.CALCULATED
        case ast.Assign([ast.Tuple() | ast.List()]):
            return Need.CALCULATED
    return Need.TESTED if is_test(program.scopes, node) else None
