"""Chooses the line to blame for a loop that was seen never to end, and the values to tell."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from causeline.core import Fact
from causeline.sandbox import Snapshot
from causeline.source.queries import Ordering, is_callee, start_of
from causeline.stages.rules.loops.evidence import gaps_between, moves_away, period_of, sides_of
from causeline.stages.rules.loops.exits import Exits, atoms
from causeline.stages.rules.loops.passes import Passes

_FEWEST_PASSES = 6
_MOST_VALUES = 4
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Stuck:
    """Why a loop never ends: a variant of the message, with its cause and facts."""

    variant: str
    cause: ast.AST
    facts: Mapping[str, Fact]
    suits_any_input: bool = False
    """Whether no limit on the input could excuse it, so that it counts though other guesses get through."""


def why_stuck(exits: Exits, passes: Passes) -> Stuck | None:
    """Return why the loop never ends, or None unless the passes show that for every way out."""
    if len(passes.every) < _FEWEST_PASSES or not exits.can_be_followed:
        return None
    conditions = list(filter(passes.has_run, exits.conditions))
    periods = {each: period_of(each, exits, passes) for each in conditions}
    moving = [each for each in conditions if not periods[each]]
    calls = (way for way in exits.ways_out if isinstance(way, ast.Expr | ast.Assign | ast.Assert))
    if not conditions or not all(moves_away(each, exits, passes) for each in moving):
        return None
    if not all(period_of(way, exits, passes) for way in calls if passes.has_run(way)):
        return None
    # A flag that an `if` sets is stuck because of that `if`.
    own = list(atoms(exits.loop.test))
    changing = [each for each in conditions if any(map(passes.has_run, exits.steps(each)))]
    if moving:
        return _running_away(moving[0], exits, passes)
    if changing and (
        changing[0] in own or not any(exits.steps(each) for each in own if not _is_flag(each, passes))
    ):
        return _going_round(changing[0], periods[changing[0]] or 1, exits, passes)
    return _never_changed(conditions, exits, passes)


def _is_flag(condition: ast.expr, passes: Passes) -> bool:
    return any(value.kind == "bool" for value in passes.late_values(sides_of(condition)[0])[:1])


def _running_away(condition: ast.expr, exits: Exits, passes: Passes) -> Stuck:
    sides, code = sides_of(condition), exits.program.code
    mover = max(sides, key=lambda side: len({value.text for value in passes.late_values(side)}))
    values, gaps = passes.values(mover), gaps_between(list(map(passes.values, sides)))
    facts: dict[str, Fact] = {"test": code(condition), "name": code(mover), "values": _listed(values)}
    first = gaps_between([[passes.trace.history(side)[0].value] for side in sides])
    is_ordered = isinstance(condition, ast.Compare) and isinstance(condition.ops[0], Ordering)
    crossing = next((index for index, pair in enumerate(pairwise(gaps)) if pair[0] * pair[1] < 0), None)
    has_crossed = crossing is not None or (
        passes.trace.complete_from and first and gaps and first[0] * gaps[-1] < 0
    )
    if has_crossed and not is_ordered:
        others = [passes.late_values(side)[-1].text for side in sides if side is not mover]
        start = max((crossing or 0) - 1, 0)
        facts |= {"target": others[0] if others else "0", "values": _listed(values[start:])}
        is_rounding = any(abs(gap) < _ROUNDING for gap in gaps)
        return Stuck("misses-by-rounding" if is_rounding else "steps-over", condition, facts, is_rounding)
    steps = list(filter(passes.has_run, exits.steps(mover)))
    return Stuck("runs-away", steps[-1] if steps else condition, facts)


def _going_round(condition: ast.expr, period: int, exits: Exits, passes: Passes) -> Stuck:
    """Blame a loop whose steps do run, but leave the values as they were or bring them back."""
    steps = list(filter(passes.has_run, exits.steps(condition)))
    names = _variables(condition, exits, passes)
    stepped = [name for name in names if not set(steps).isdisjoint(exits.steps(name))] or [condition]
    code = exits.program.code
    facts: dict[str, Fact] = {"test": code(condition), "state": _state(names, exits, passes)}
    resets = [step for step in steps if isinstance(step, ast.Assign) and isinstance(step.value, ast.Constant)]
    step = resets[0] if resets else steps[-1]
    facts |= {"step": code(step), "name": code(stepped[0])}
    if not names:
        return (
            Stuck("repeats", condition, {**facts, "period": period})
            if period > 1
            else Stuck("same-outcome", step, facts)
        )
    if len({value.text for value in passes.late_values(stepped[0])}) > 1:
        values = _listed(passes.late_values(stepped[0]), min(period, 5) + 1)
        return Stuck("goes-round", condition, {**facts, "values": values})
    is_conditional = exits.program.parent[step] is not exits.loop
    has_moved = len({event.value.text for event in passes.trace.history(stepped[0])}) > 1
    # Steps that made progress until they could go no further are right, and the test asks too much.
    if has_moved and not is_conditional and len(steps) == 1 and step not in resets:
        return Stuck("comes-to-rest", condition, facts)
    is_to_a_middle = is_conditional and isinstance(step, ast.Assign) and isinstance(step.value, ast.Name)
    return Stuck("no-progress", step, facts, is_to_a_middle)


def _never_changed(conditions: Sequence[ast.expr], exits: Exits, passes: Passes) -> Stuck | None:
    """Blame a loop in which nothing that its conditions read is changed any more."""
    condition = next((each for each in conditions if not _is_flag(each, passes)), None)
    if condition is None:
        return None  # Only a flag, which keeps a game or a display going until it is closed.
    code, parent = exits.program.code, exits.program.parent
    names = _variables(condition, exits, passes)
    facts: dict[str, Fact] = {"test": code(condition), "state": _state(names, exits, passes)}
    steps = exits.steps(condition)
    if not steps or not names:
        return Stuck("stands-still" if names else "same-outcome", steps[-1] if steps else condition, facts)
    facts["step"] = code(steps[-1])
    for jump in (part for part in exits.slice(condition) if isinstance(part, ast.Continue)):
        choice = parent[jump]
        if isinstance(choice, ast.If) and start_of(jump) < start_of(steps[-1]):
            results = {value.text for value in passes.late_values(choice.test)}
            if results and (results.isdisjoint({"False", "0", "''", "None"})) == (jump in choice.body):
                return Stuck("continue-skips-step", jump, facts, suits_any_input=True)
    # Branches for several cases may cover all the input that is allowed.
    choice = parent[steps[-1]]
    has_cases = len(steps) > 1 and not (isinstance(choice, ast.If) and steps[-1] in choice.orelse)
    return Stuck("step-not-reached", steps[-1], facts, not has_cases)


def _variables(condition: ast.expr, exits: Exits, passes: Passes) -> list[ast.expr]:
    """Return the names and attributes in a condition that hold plain values, in the order of the text."""
    scopes = exits.program.scopes
    nodes = (node for node in ast.walk(condition) if isinstance(node, ast.Name | ast.Attribute))
    shown = (node for node in nodes if not is_callee(scopes, node) and passes.late_values(node))
    plain = (node for node in shown if not passes.late_values(node)[-1].text.startswith("<"))
    return sorted({exits.program.code(node): node for node in plain}.values(), key=start_of)


def _state(nodes: Sequence[ast.expr], exits: Exits, passes: Passes) -> str:
    last = ((node, value) for node in nodes for value in passes.late_values(node)[-1:])
    return ", ".join(f"{exits.program.code(node)} = {value.text}" for node, value in last)


def _listed(values: Sequence[Snapshot], most: int = _MOST_VALUES) -> str:
    return ", ".join([*(value.text for value in values[:most]), "…"])
