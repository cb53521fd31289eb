"""A loop's first position is -1, so it takes the last item first, where the order of the items matters."""

import ast
import re
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake
from causeline.source.inference.counters import Sum, limits_of, minus, number_in, sum_of
from causeline.source.program import Program
from causeline.source.queries import called_name, is_call_of, is_stored, is_test, only_value
from causeline.source.scopes import Variable, walk_frame

_GOES_ROUND = re.compile(r"(?i)rotat|shift|cycl|circ|wrap|prev|ring\b")


def check(program: Program) -> Iterator[Mistake]:
    scopes = program.scopes
    for loop in program.nodes(ast.For):
        if not (limits := limits_of(scopes, loop)):
            continue
        counter, start, stop = limits
        first = number_in(sum_of(scopes, start))
        if first not in (0, -1) or not _covers_a_length(
            program, minus(sum_of(scopes, stop), Sum({None: first}))
        ):
            continue
        body = list(walk_frame(*loop.body))
        reads = [node for node in body if scopes.variable.get(node) is counter]
        items = [node for node in body if isinstance(node, ast.Subscript) and _uses(program, node, counter)]
        offsets = {number_in(minus(sum_of(scopes, item.slice), Sum([counter]))) for item in items}
        # Beside its neighbour, the last item may be meant to close a ring.
        if offsets != {-1 - first} or any(is_stored(item) for item in items):
            continue
        # A test of the counter may leave the first pass out.
        if any(isinstance(program.parent[read], ast.Compare) or is_test(scopes, read) for read in reads):
            continue
        owner = scopes.variable.get(items[0].value)
        if not owner or program.flow.value_of(items[0].value).kind is dict:
            continue
        # A list that grows in the loop has another last item on each pass.
        if any(isinstance(node, ast.Attribute) and scopes.variable.get(node.value) is owner for node in body):
            continue
        is_meant = _GOES_ROUND.search(getattr(scopes.frame_of(loop), "name", "") + " ".join(_names(body)))
        if not is_meant and (len(reads) > len(items) or any(_keeps_order(program, each) for each in items)):
            yield program.mistake(
                "starts-at-last-item",
                Label.LOGIC_ERROR,
                items[0],
                loop.iter if first else items[0],
                items=owner.name,
                counter=counter.name,
                first=str(first),
                loop_line=Line(loop.lineno),
            )


def _names(nodes: list[ast.AST]) -> Iterator[str]:
    return (node.id for node in nodes if isinstance(node, ast.Name) and node.id != "string")


def _uses(program: Program, item: ast.Subscript, counter: Variable) -> bool:
    return any(program.scopes.variable.get(part) is counter for part in ast.walk(item.slice))


def _covers_a_length(program: Program, passes: Sum) -> bool:
    """Whether the number of passes is just a `len()`, a variable that holds one, or a parameter."""
    match [(term, times) for term, times in passes.items() if times]:
        case [(Variable(bindings=[binding]), 1)]:
            value = only_value(program.scopes, binding)
            return is_call_of(value, "len") if value else isinstance(binding, ast.arg)
        case [(ast.Call() as call, 1)]:
            return is_call_of(call, "len")
    return False


def _keeps_order(program: Program, item: ast.Subscript) -> bool:
    """Whether the item is printed, picked for a list or joined to a text. A total has no order."""
    statement = program.scopes.statement_of(item)
    if isinstance(statement, ast.Assign | ast.AugAssign):
        target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
        variable = program.scopes.variable.get(target)
        start = getattr(program.parent[variable.bindings[0]], "value", None) if variable else None
        return isinstance(start, ast.Constant) and start.value == ""
    # A plain copy of every item is how a list is rotated.
    is_picked = called_name(statement) == "append" and isinstance(program.parent[statement], ast.If)
    return is_picked or called_name(statement) == "print"
