"""The assignments whose value nothing can read. Most are harmless, so each rule asks for more evidence."""

import ast
from collections.abc import Sequence

from causeline.source.cells import has_cells
from causeline.source.control_flow import always_jumps
from causeline.source.liveness import Store
from causeline.source.program import Program


def dead_stores(program: Program) -> Sequence[Store]:
    """Return the unread assignments to plain variables, in the order of the text."""
    if not can_see_every_read(program) or not program.liveness.unread:
        return []
    # Code that can't be reached was probably meant to do the reading, and is a mistake of its own.
    skipped = {program.scopes.frame_of(each) for each, _ in cut_off_code(program)}
    skipped |= {program.tree} if has_cells(program) else set()
    return [store for store in program.liveness.unread if store.variable.scope.node not in skipped]


def can_see_every_read(program: Program) -> bool:
    """Whether no variable may be read by its name as text, or by code that a syntax error hides."""
    return not program.lost_names and program.name_counts.keys().isdisjoint(
        ("eval", "exec", "locals", "globals", "vars")
    )


def cut_off_code(program: Program) -> list[tuple[ast.stmt, Sequence[ast.stmt]]]:
    """Return each statement that always jumps and is not the last of its block, with those that follow it."""
    holders = dict.fromkeys(
        program.parent[jump] for jump in program.nodes(ast.Return, ast.Raise, ast.Break, ast.Continue)
    )
    for holder in list(holders):
        while isinstance(holder, ast.If) and holder.orelse and program.parent[holder] not in holders:
            holder = program.parent[holder]
            holders[holder] = None
    found: list[tuple[ast.stmt, Sequence[ast.stmt]]] = []
    for holder in holders:
        for field in ("body", "orelse", "finalbody"):
            block = getattr(holder, field, ())
            place = next((place for place, each in enumerate(block[:-1]) if always_jumps(each)), None)
            if place is not None:
                found.append((block[place], block[place + 1 :]))
    return found
