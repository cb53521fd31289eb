"""A file, generator or other iterator is read to its end, and then read again."""

import ast
from collections.abc import Iterator, Sequence

from causeline.core import Label, Line, Mistake
from causeline.source.program import Program
from causeline.source.queries import (
    called_method,
    can_leave,
    is_call_of,
    is_guarded,
    loops_around,
    mentions,
    start_of,
)
from causeline.source.scopes import Variable
from causeline.source.side_effects import function_called

_ITERATORS = ("map", "filter", "zip", "enumerate", "reversed", "iter")
_READERS = ("reader", "DictReader")
_READ_ALL = ("list", "tuple", "set", "dict", "sorted", "sum", "min", "max")


def check(program: Program) -> Iterator[Mistake]:
    for holder in program.nodes(ast.Assign, ast.withitem):
        match holder:
            case ast.Assign([ast.Name() as target], value) | ast.withitem(value, ast.Name() as target):
                variable = program.scopes.variable.get(target)
                if variable and variable.reads and (variant := _kind(program, value)) is not None:
                    yield from _second_reading(program, target, variable, variant, value)


def _kind(program: Program, value: ast.expr) -> str | None:
    """Return the message variant if the value can be gone through only once."""
    if not isinstance(value, ast.Call):
        return "" if isinstance(value, ast.GeneratorExp) else None
    if value.func in program.scopes.variable:
        function = function_called(program, value)
        return "" if function and program.scopes.opened_by[function].is_generator else None
    if is_call_of(value, "open") or (called_method(value) in _READERS and mentions(value.func, "csv")):
        return "file"
    return "" if is_call_of(value, *_ITERATORS) else None


def _second_reading(
    program: Program, target: ast.Name, variable: Variable, variant: str, value: ast.expr
) -> Iterator[Mistake]:
    liveness = program.liveness
    if variable.is_set_from_inside or "seek" in program.scopes.words:
        return
    reads = list(liveness.reads_after(target, variable))
    for first in () if _may_be_fed(program, reads) else reads:
        if not _reads_all(program, first):
            continue
        step = liveness.step_of(first)
        if variable in program.scopes.bound_within(step):
            continue
        beside = [
            read for read in reads if liveness.step_of(read) is step and start_of(read) > start_of(first)
        ]
        if any(is_guarded(program.scopes, read, step) for read in beside):
            beside = []
        for second in (*beside, *liveness.reads_after(first, variable)):
            if second is first and _is_waiting(program, first):
                continue
            if _reads_some(program, second) and not _is_inside(program, second, first):
                yield program.mistake(
                    "used-up",
                    Label.LOGIC_ERROR,
                    second,
                    None,
                    f"{variant}-in-loop".lstrip("-") if second is first else variant,
                    name=variable.name,
                    first_line=Line(first.lineno),
                    made_line=Line(value.lineno),
                )
                return


def _is_waiting(program: Program, read: ast.Name) -> bool:
    """Whether a `while` calls `read` again and again, to wait for more or for the end."""
    return isinstance(program.parent[read], ast.Attribute) and any(program.scopes.enclosing(read, ast.While))


def _is_inside(program: Program, second: ast.Name, first: ast.Name) -> bool:
    """Whether the second read is in the body of the loop that makes the first, and so takes turns with it."""
    return second is not first and any(
        isinstance(loop, ast.For) and loop.iter in (first, program.parent[first])
        for loop in loops_around(program.scopes, second)
    )


def _may_be_fed(program: Program, reads: Sequence[ast.Name]) -> bool:
    return any(getattr(program.parent[read], "attr", "").startswith("write") for read in reads)


def _reads_all(program: Program, read: ast.AST) -> bool:
    match parent := program.parent[read]:
        case ast.For():
            return not can_leave(*parent.body)
        case ast.comprehension():
            whole = program.parent[parent]
            is_looped = parent.iter is read
            return is_looped and (not isinstance(whole, ast.GeneratorExp) or _reads_all(program, whole))
        case ast.Attribute(attr="read" | "readlines"):
            call = program.parent[parent]
            return isinstance(call, ast.Call) and not call.args
        case ast.Call(args=[only]) if only is read:
            if is_call_of(parent, "enumerate"):
                return _reads_all(program, parent)
            return is_call_of(parent, *_READ_ALL) or called_method(parent) == "join"
    return False


def _reads_some(program: Program, read: ast.Name) -> bool:
    parent = program.parent[read]
    if isinstance(parent, ast.Compare):
        return isinstance(parent.ops[0], ast.In | ast.NotIn) and parent.left is not read
    is_looped = isinstance(parent, ast.For) or is_call_of(parent, "any", "all", "zip", "enumerate")
    return is_looped or getattr(parent, "attr", "") == "readline" or _reads_all(program, read)
