"""Explains an IndexError in a list of rows, where the row and the column have changed places."""

import ast
import re
from contextlib import suppress

from causeline.core import Fact, Mistake
from causeline.sandbox.trace import Event
from causeline.source.literals import literal_in
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.trail import follow, items_put_in

_ABOUT_ROWS = re.compile(r"^[riy]$|row|height|^len\([\w.]+\)$", re.IGNORECASE)
_ABOUT_COLUMNS = re.compile(r"^[cjx]$|col|width|^len\([\w.]+\[\w+\]\)$", re.IGNORECASE)


def blame_swap(context: CrashContext) -> Mistake | None:
    trace, node = context.trace, context.node
    outer = context.scopes.parent[node]
    match outer if isinstance(outer, ast.Subscript) and outer.value is node else node:
        case ast.Subscript(ast.Subscript(owner, first) as row, second) as cell:
            grid = trace.value_of(owner)
        case _:
            return None
    height, width = grid and grid.value.length, grid and _width(context, grid, row)
    down, across = _number(context, first), _number(context, second)
    if not grid or not height or not width or height == width or down is None or across is None:
        return None
    bounds = [_bound(context, each) for each in (first, second)]
    is_looped_so = [each and _number(context, each) for each in bounds] == [width, height]
    # One step past the edge is likelier to be just that, unless the loops or the names say otherwise.
    is_named_so = _ABOUT_COLUMNS.search(context.code(first)) and _ABOUT_ROWS.search(context.code(second))
    is_far_out = (down > height or across > width) and not any(bounds)
    if not (0 <= down < width and 0 <= across < height and (is_looped_so or is_named_so or is_far_out)):
        return None
    facts: dict[str, Fact] = {"owner": context.code(owner), "cell": context.code(cell), "rows": height}
    facts |= {"columns": width, "row": down, "column": across}
    statement = ast.walk(context.scopes.statement_of(node))
    is_transposing = any(_is_mirror_of(context, each, first, second) for each in statement)
    made = _making(context, grid)
    if is_named_so and not is_transposing:
        return context.blame("rows-and-columns", None, **facts)
    if is_looped_so and bounds[0] and _ABOUT_COLUMNS.search(context.code(bounds[0])) and not is_transposing:
        return context.blame("rows-and-columns", bounds[0], "loops", **facts)
    is_sized_apart = not any(each and context.code(owner) in context.code(each) for each in bounds)
    is_asked_well = _ABOUT_ROWS.search(context.code(first)) and not (
        made and _ABOUT_ROWS.search(context.code(made))
    )
    if made and is_sized_apart and (is_looped_so or is_asked_well):
        return context.blame("rows-and-columns", made, "made", **facts)
    return context.blame("rows-and-columns", None, **facts)


def _is_mirror_of(context: CrashContext, node: ast.AST, first: ast.AST, second: ast.AST) -> bool:
    match node:
        case ast.Subscript(ast.Subscript(_, one), other):
            return (context.code(other), context.code(one)) == (context.code(first), context.code(second))
    return False


def _width(context: CrashContext, grid: Event, row: ast.AST) -> int | None:
    """Return the length of the rows, if all that the trace shows have the same."""
    seen = [*context.trace.history(row)[-1:], *items_put_in(context.trace, grid)]
    lengths = {each.value.length for each in seen if each.value.kind in ("list", "tuple", "str")}
    for text in grid.value.items:
        with suppress(TypeError):
            lengths.add(len(literal_in(text)))
    return lengths.pop() if len(lengths) == 1 else None


def _number(context: CrashContext, node: ast.AST) -> int | None:
    """Return a position's value. The second isn't worked out if the first fails, so a variable's is used."""
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, int) else None
    event = context.trace.binding_of(node) or context.trace.value_of(node)
    return int(event.value.text) if event and event.value.kind == "int" and event.value.text != "…" else None


def _bound(context: CrashContext, position: ast.AST) -> ast.expr | None:
    """Return the end of the `range` that a position counts through."""
    for loop in context.scopes.ancestors(position):
        for each in getattr(loop, "generators", [loop]):
            match getattr(each, "target", None), getattr(each, "iter", None):
                case ast.Name(name), ast.Call(ast.Name("range"), [end] | [_, end]):
                    if name == getattr(position, "id", None):
                        return end
    return None


def _making(context: CrashContext, grid: Event) -> ast.expr | None:
    """Return what the loop that made the rows went through."""
    made = follow(context.trace, grid)[-1].node
    if isinstance(made, ast.ListComp):
        return made.generators[0].iter
    rows = (each.node for each in items_put_in(context.trace, grid))
    return next((loop.iter for row in rows for loop in context.scopes.enclosing(row, ast.For)), None)
