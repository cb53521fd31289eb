"""A `for` loop takes the name of a variable whose own value is still needed, and so replaces that value."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake
from causeline.source.cells import has_cells
from causeline.source.dead_stores import can_see_every_read
from causeline.source.program import Program
from causeline.source.queries import called_name, line_of, loops_around, start_of, variables_in
from causeline.source.scopes import Variable, walk_frame

IS_GENERAL = True

_MOST_BINDINGS = 30


def check(program: Program) -> Iterator[Mistake]:
    for loop in program.nodes(ast.For) if can_see_every_read(program) else ():
        for target in getattr(loop.target, "elts", [loop.target]):
            variable = program.scopes.variable.get(target)
            if not variable or variable.name.startswith("_") or len(variable.bindings) > _MOST_BINDINGS:
                continue
            earlier = [each for each in variable.bindings if start_of(each) < start_of(loop)]
            if earlier and (found := _loss(program, loop, variable, earlier[-1])):
                variant, use = found
                yield program.mistake(
                    "reused-loop-variable",
                    Label.LOGIC_ERROR,
                    target,
                    None,
                    variant,
                    name=variable.name,
                    first_line=Line(line_of(earlier[-1])),
                    use_line=Line(line_of(use)),
                )
                break


def _loss(program: Program, loop: ast.For, variable: Variable, first: ast.AST) -> tuple[str, ast.AST] | None:
    """Return the message variant, and the place that needed the value which `first` gave the variable."""
    scopes, owner = program.scopes, program.scopes.statement_of(first)
    if scopes.frame_of(first) is not scopes.frame_of(loop) or variable.is_read_from_inside:
        return None
    reads = list(program.liveness.reads_after(loop.target, variable))
    inside = [read for read in reads if loop.lineno < read.lineno <= (loop.end_lineno or 0)]
    after = [read for read in reads if read.lineno > (loop.end_lineno or 0)]
    # A loop that can stop early leaves what it found in its variable.
    if after and any(isinstance(node, ast.Break) for node in walk_frame(*loop.body)):
        after = []
    if isinstance(owner, ast.For):
        if owner not in loops_around(scopes, loop):
            return None
        uses = [read for read in after if read.lineno <= (owner.end_lineno or 0)] or _pairs(program, inside)
        return ("", uses[0]) if uses else None
    if isinstance(first, ast.arg):
        is_ignored = all(read.lineno > loop.lineno for read in variable.reads)
        if is_ignored and (compared := _compared(program, inside)):
            return "parameter", compared
    elif (
        not isinstance(owner, ast.Assign)
        or not _is_worked_out(program, owner.value, loop)
        or has_cells(program)
        or program.parent[owner] not in scopes.ancestors(loop)
    ):
        return None
    # Printing it alone is how a lesson shows that the variable outlives its loop.
    uses = [read for read in after if called_name(program.parent[read]) != "print" or _is_typed(owner)]
    return ("after", uses[0]) if uses else None


def _is_worked_out(program: Program, value: ast.expr, loop: ast.For) -> bool:
    """Whether the value is more than a constant or a first item, which stands in if the loop has none."""
    is_an_item = set(variables_in(program.scopes, value)).intersection(
        variables_in(program.scopes, loop.iter)
    )
    return not is_an_item and any(isinstance(part, ast.Name) for part in ast.walk(value))


def _is_typed(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Assign) and any(called_name(n) == "input" for n in ast.walk(statement))


def _pairs(program: Program, reads: list[ast.Name]) -> list[ast.Name]:
    """Return the reads that stand for both loops at once, as in `grid[i][i]`, `i * i` or `a[i] < b[i]`."""
    seen: set[ast.AST] = set()
    pairs = []
    for read in reads:
        holder = program.parent[read]
        if isinstance(holder, ast.Subscript) and holder.slice is read:
            outer = program.parent[holder]
            holder = outer if isinstance(outer, ast.Subscript | ast.Compare) else holder
        if isinstance(holder, ast.Subscript | ast.BinOp | ast.Compare) and holder in seen:
            pairs.append(read)
        seen.add(holder)
    return pairs


def _compared(program: Program, reads: list[ast.Name]) -> ast.Name | None:
    """Return a read in a comparison, where the parameter was probably meant as the other side or a limit."""
    return next((read for read in reads if isinstance(program.parent[read], ast.Compare)), None)
