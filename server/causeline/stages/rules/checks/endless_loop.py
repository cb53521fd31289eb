"""A `while` loop whose test depends only on variables that the loop never changes."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.external_names import BUILTIN_NAMES
from causeline.source.inference.values import NUMBER_KINDS
from causeline.source.program import Program
from causeline.source.queries import Ordering, can_leave, changes_an_object, is_call_of, is_in_try
from causeline.source.scopes import bound_name, walk_frame

RULE = "endless-loop"
_PURE_PARTS = (ast.Name, ast.Constant, ast.Compare, ast.BoolOp, ast.BinOp, ast.UnaryOp)

PREDICTS_ENDLESS_RUN = True


def check(program: Program) -> Iterator[Mistake]:
    for loop in program.nodes(ast.While):
        parts = [part for part in ast.walk(loop.test) if isinstance(part, ast.expr)]
        if not all(isinstance(part, _PURE_PARTS) or is_call_of(part, "len") for part in parts):
            continue
        reads = [part for part in parts if part in program.scopes.variable]
        if not reads or can_leave(*loop.body) or is_in_try(program.scopes, loop) or _may_exit(program, loop):
            continue
        if not _is_entered(program, loop):
            continue
        if step := _step_away(program, loop):
            yield program.mistake(
                RULE, Label.LOGIC_ERROR, loop.test, step, "moves-away", step=program.code(step)
            )
        elif not any(_may_change(program, loop, read) for read in reads):
            names = dict.fromkeys(map(program.code, sorted(reads, key=lambda read: read.col_offset)))
            variant = "several" if len(names) > 1 else ""
            yield program.mistake(RULE, Label.LOGIC_ERROR, loop.test, None, variant, names=", ".join(names))


def _step_away(program: Program, loop: ast.While) -> ast.AugAssign | None:
    """Return the loop's only change to its counter, if that moves it away from a fixed bound."""
    match loop.test:
        case ast.Compare(ast.Name() as counter, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as op], [bound]):
            variable = program.scopes.variable.get(counter)
        case _:
            return None
    if not variable or variable.is_set_from_inside:
        return None
    limits = (
        part for part in ast.walk(bound) if isinstance(part, ast.Name) and part in program.scopes.variable
    )
    if any(_may_change(program, loop, limit) for limit in limits):
        return None
    uses = (node for node in ast.walk(loop) if program.scopes.variable.get(node) is variable)
    match [program.scopes.parent[node] for node in uses if bound_name(node)]:
        case [ast.AugAssign(_, ast.Add() | ast.Sub() as direction, ast.Constant()) as step]:
            return step if isinstance(op, ast.Lt | ast.LtE) == isinstance(direction, ast.Sub) else None
    return None


def _is_entered(program: Program, loop: ast.While) -> bool:
    return any(node in program.flow.visits_of for node in walk_frame(*loop.body))


def _may_exit(program: Program, loop: ast.While) -> bool:
    """Whether the loop calls something that could end it, or waits on a flag until the program is closed."""
    for node in walk_frame(*loop.body):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            variable = program.scopes.variable.get(node.func)
            if node.func.id in ("next", "exec") or (not variable and node.func.id not in BUILTIN_NAMES):
                return True
            if variable and program.has_way_out:
                return True
    return isinstance(loop.test, ast.Name) and program.flow.value_of(loop.test).kind is bool


def _may_change(program: Program, loop: ast.While, read: ast.expr) -> bool:
    variable = program.scopes.variable[read]
    if variable.is_set_from_inside or variable in program.scopes.bound_within(*loop.body):
        return True
    return not _is_unchangeable(program, read) and _may_be_mutated(loop)


def _is_unchangeable(program: Program, read: ast.expr) -> bool:
    parent = program.scopes.parent[read]
    is_ordered = isinstance(parent, ast.Compare) and isinstance(parent.ops[0], Ordering)
    return is_ordered or program.flow.value_of(read).kind in (*NUMBER_KINDS, str)


def _may_be_mutated(loop: ast.While) -> bool:
    """Whether the loop could change any object at all. Aliases aren't tracked here."""
    return any(
        (isinstance(node, ast.Call) and not is_call_of(node, "print", "len", "str", "int"))
        or changes_an_object(node)
        for node in walk_frame(*loop.body)
    )
