"""A loop goes through an empty `range`, or tests something that is false from the start."""

import ast
from collections.abc import Iterator, Sequence

from causeline.core import Label, Line, Mistake
from causeline.source.program import Program
from causeline.source.queries import block_of, is_call_of, only_value


def check(program: Program) -> Iterator[Mistake]:
    for loop in program.nodes(ast.For, ast.comprehension):
        assert isinstance(loop, ast.For | ast.comprehension)
        call = loop.iter
        if (
            not isinstance(call, ast.Call)
            or not is_call_of(call, "range")
            or call.func in program.scopes.variable
        ):
            continue
        if variant := _why_empty(program, call.args):
            start, stop = map(program.code, call.args[:2])
            yield program.mistake(
                "loop-never-runs", Label.LOGIC_ERROR, call, None, variant, start=start, stop=stop
            )
    for repeat in program.nodes(ast.While):
        if given := _false_start(program, repeat):
            yield program.mistake(
                "loop-never-runs",
                Label.LOGIC_ERROR,
                repeat.test,
                start=program.code(given),
                start_line=Line(given.lineno),
            )


def _why_empty(program: Program, arguments: Sequence[ast.expr]) -> str:
    """Return the message variant if a range with these arguments runs the wrong way, or else ""."""
    if len(arguments) not in (2, 3):
        return ""
    start, stop = (_number(program, each) for each in arguments[:2])
    step = _number(program, arguments[2]) if len(arguments) == 3 else 1
    if not step:
        return ""
    if start is not None and stop is not None:
        # Equal ends that come from variables are a setting, such as no rounds at all.
        is_empty = start > stop if step > 0 else start < stop
    elif step > 0:
        is_empty = stop in (1, 0, -1) and _is_a_size(program, arguments[0])
    else:
        is_empty = start in (0, 1) and _is_a_size(program, arguments[1])
    return "" if not is_empty else "counts-up" if step > 0 else "counts-down"


def _number(program: Program, node: ast.expr) -> int | None:
    """Return the whole number that is written here, or in the only assignment to this variable."""
    match only_value(program.scopes, node) or node:
        case ast.Constant(int(number)):
            return number
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
            return -number
    return None


def _is_a_size(program: Program, node: ast.expr) -> bool:
    """Whether the node is a length, a parameter or a typed number, give or take a constant."""
    if (
        isinstance(node, ast.BinOp)
        and isinstance(node.op, ast.Add | ast.Sub)
        and isinstance(node.right, ast.Constant)
    ):
        node = node.left
    variable = program.scopes.variable.get(node)
    if not variable:
        return is_call_of(node, "len")
    # A number whose sign is tested may be meant to be negative.
    if any(_tests_the_sign(program.parent[read]) for read in variable.reads):
        return False
    given = only_value(program.scopes, node)
    if given is None:
        return len(variable.bindings) == 1 and isinstance(variable.bindings[0], ast.arg)
    return is_call_of(given.left if isinstance(given, ast.BinOp) else given, "len", "int")


def _tests_the_sign(node: ast.AST) -> bool:
    match node:
        case ast.Compare(_, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [ast.Constant(0)]):
            return True
    return False


def _false_start(program: Program, loop: ast.While) -> ast.Assign | None:
    """Return the assignment just above a loop that makes its test false, if the loop would change it."""
    visits = program.flow.visits_of.get(loop.test, ())
    if not visits or not all(visit.value.is_constant and not visit.value.constant for visit in visits):
        return None
    block = block_of(program.scopes, loop)
    names = [part for part in ast.walk(loop.test) if part in program.scopes.variable]
    unknown = {program.scopes.variable[name] for name in names}
    changed, start = program.scopes.bound_within(*loop.body), None
    # Only values that are written in this block count: an argument may be meant to skip the loop.
    for statement in reversed(block[: block.index(loop)]):
        if bound := unknown & program.scopes.bound_within(statement):
            if not isinstance(statement, ast.Assign) or not isinstance(
                statement.value, ast.Constant | ast.UnaryOp
            ):
                return None
            unknown -= bound
            start = start or (statement if bound & changed else None)
        if not unknown:
            break
    return (
        start
        if all(len(each.bindings) == 1 and each.scope is program.scopes.module for each in unknown)
        else None
    )
