"""What the `range` of a `for` loop says about its counter: `j > i` holds in `for j in range(i + 1, n)`."""

import ast
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, islice

from causeline.source.queries import is_call_of, loops_around
from causeline.source.scopes import Scopes, Variable

Sum = Counter[Variable | ast.AST | None]
"""How many times each variable or other term counts. The plain number is under None."""

_MOST_LOOPS = 3
_MOST_BINDINGS = 30


def sum_of(scopes: Scopes, node: ast.expr) -> Sum:
    """Return an expression as a sum. A part that is not a variable or a whole number is a term by itself."""
    total = Sum()
    pending = [(node, 1)]
    while pending:
        part, sign = pending.pop()
        match part:
            case ast.Constant(int(number)):
                total[None] += sign * number
            case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
                pending += [(left, sign), (right, sign if isinstance(op, ast.Add) else -sign)]
            case ast.UnaryOp(ast.USub(), operand):
                pending.append((operand, -sign))
            case _:
                total[scopes.variable.get(part, part)] += sign
    return total


def minus(total: Sum, *others: Sum) -> Sum:
    rest = total.copy()
    for other in others:
        rest.subtract(other)
    return rest


def number_in(total: Sum) -> int | None:
    """Return the sum's value, if all its other terms cancel out."""
    return None if any(times for term, times in total.items() if term) else total[None]


def limits_of(scopes: Scopes, loop: ast.AST) -> tuple[Variable, ast.expr, ast.expr] | None:
    """Return the counter, start and stop of a loop that counts up by one and leaves its counter alone."""
    if not isinstance(loop, ast.For) or not is_call_of(loop.iter, "range"):
        return None
    assert isinstance(loop.iter, ast.Call)
    counter = scopes.variable.get(loop.target)
    if not counter or loop.iter.func in scopes.variable or not _is_steady(scopes, counter, loop):
        return None
    match loop.iter.args:
        case [stop]:
            return counter, ast.Constant(0), stop
        case [start, stop] | [start, stop, ast.Constant(1)]:
            return counter, start, stop
    return None


def answer_in_loops(scopes: Scopes, test: ast.expr) -> tuple[bool, ast.For] | None:
    """Return the one answer that the loops around a comparison leave it, and the innermost that is needed."""
    if not isinstance(test, ast.Compare) or len(test.ops) > 1 or not (facts := list(_facts(scopes, test))):
        return None
    left, right, one = sum_of(scopes, test.left), sum_of(scopes, test.comparators[0]), Sum({None: 1})
    above, below = minus(left, right, one), minus(right, left, one)
    at_least, at_most = minus(left, right), minus(right, left)
    # What must be 0 or more to settle each comparison, and the answer then.
    goals = {
        ast.Gt: [(above, True), (at_most, False)],
        ast.GtE: [(at_least, True), (below, False)],
        ast.Lt: [(below, True), (at_least, False)],
        ast.LtE: [(at_most, True), (above, False)],
        ast.Eq: [(above, False), (below, False)],
        ast.NotEq: [(above, True), (below, True)],
    }.get(type(test.ops[0]), [])
    for used in (*combinations(facts, 1), *combinations(facts, 2)) if number_in(at_least) is None else ():
        for goal, answer in goals:
            rest = number_in(minus(goal, *(fact for fact, _ in used)))
            if rest is not None and rest >= 0:
                return answer, used[0][1]
    return None


def _facts(scopes: Scopes, node: ast.expr) -> Iterator[tuple[Sum, ast.For]]:
    """Yield the sums that are 0 or more where the node runs, each with its loop, innermost first."""
    for loop in islice(loops_around(scopes, node), _MOST_LOOPS):
        is_inside = loop.body[0].lineno <= node.lineno <= (loop.body[-1].end_lineno or 0)
        if not is_inside or scopes.frame_of(loop) is not scopes.frame_of(node):
            continue
        if isinstance(loop, ast.For) and (limits := limits_of(scopes, loop)):
            counter, start, stop = Sum([limits[0]]), sum_of(scopes, limits[1]), sum_of(scopes, limits[2])
            if counter.keys() & {*start, *stop}:
                continue
            for fact in (minus(counter, start), minus(stop, counter, Sum({None: 1}))):
                if all(_is_steady(scopes, term, loop) for term in fact if isinstance(term, Variable)):
                    yield fact, loop


def _is_steady(scopes: Scopes, variable: Variable, loop: ast.For) -> bool:
    """Whether nothing assigns the variable while the loop's body runs."""
    if variable.is_set_from_inside or len(variable.bindings) > _MOST_BINDINGS:
        return False
    return not any(each is not loop.target and loop in scopes.ancestors(each) for each in variable.bindings)
