"""Shows from a loop's passes that a condition will never come out differently."""

import ast
import math
from collections.abc import Sequence
from itertools import pairwise

from causeline.sandbox import Snapshot
from causeline.sandbox.trace import Event
from causeline.source.queries import Ordering, called
from causeline.stages.rules.loops.exits import Exits
from causeline.stages.rules.loops.passes import Passes

_FEWEST_ROUNDS = 3
_FEWEST_GAPS = 6
_ROUNDING = 1e-6
# With these a value may turn back at any time, as a counter that wraps round does.
_TURNING = (ast.Mod, ast.BitAnd, ast.BitOr, ast.BitXor, ast.IfExp, ast.Subscript)
_STEADY_CALLS = ("len", "append", "round", "abs", "int", "float", "str")


def period_of(condition: ast.AST, exits: Exits, passes: Passes) -> int | None:
    """Return after how many passes all that the condition depends on repeats, or None if it doesn't."""
    # A flag that nothing sets any more is as settled as the tests around its steps, which are judged too.
    is_at_rest = isinstance(condition, ast.Name) and not any(map(passes.has_run, exits.steps(condition)))
    parts = [condition] if is_at_rest else exits.slice(condition)
    nodes = {node for part in parts for node in ast.walk(part)}
    calls = (node for node in nodes if isinstance(node, ast.Call) and passes.has_run(node))
    follows_calls, inside = any(map(exits.is_own, calls)), set(ast.walk(exits.loop))
    states = []
    for events in passes.late:
        relevant = [
            each for each in events if each.node in nodes or (follows_calls and each.node not in inside)
        ]
        if not all(_tells_all(event, exits) for event in relevant):
            return None
        states.append([(event.node, *_state(event)) for event in relevant])
    periods = range(1, len(states) // _FEWEST_ROUNDS + 1)
    return next((period for period in periods if states[period:] == states[:-period]), None)


def _tells_all(event: Event, exits: Exits) -> bool:
    """Whether an event has nothing behind it that the log can't show, such as a clock or a huge number."""
    value = event.value
    is_hidden = value.library not in ("builtins", "__main__", "_io") or value.text == "…"
    is_hidden |= value.kind == "generator" or value.kind.endswith("iterator")
    return not is_hidden and (not isinstance(event.node, ast.Call) or exits.is_repeatable(event.node))


def _state(event: Event) -> tuple[object, ...]:
    value = event.value
    is_spelt_out = value.kind == "str" or not ("…" in value.text or "<" in value.text)
    return value.text, value.length, None if is_spelt_out else event.identity


def moves_away(condition: ast.expr, exits: Exits, passes: Passes) -> bool:
    """Whether the condition's two sides move apart in every pass, never more slowly, by plain arithmetic."""
    statements = (part for part in exits.slice(condition)[1:] if isinstance(part, ast.stmt))
    nodes = (node for part in (condition, *filter(passes.has_run, statements)) for node in ast.walk(part))
    if any(
        isinstance(node, _TURNING) or (isinstance(node, ast.Call) and called(node) not in _STEADY_CALLS)
        for node in nodes
    ):
        return False
    gaps = gaps_between([passes.late_values(side) for side in sides_of(condition)])
    if len(gaps) < _FEWEST_GAPS or not (min(gaps) > 0 or max(gaps) < 0):
        return False
    moves = [abs(later) - abs(earlier) for earlier, later in pairwise(gaps)]
    return moves[0] > 0 and all(later >= earlier * (1 - _ROUNDING) for earlier, later in pairwise(moves))


def sides_of(condition: ast.expr) -> list[ast.expr]:
    """Return the two sides of a comparison, or else the condition, which is as if compared with 0."""
    match condition:
        case ast.Compare(left, [op], [right]) if isinstance(op, Ordering | ast.Eq | ast.NotEq):
            return [left, right]
    return [condition]


def gaps_between(sides: Sequence[Sequence[Snapshot]]) -> list[float]:
    """Return the left side less the right each time, or nothing unless all are numbers."""
    gaps = []
    for left, *right in zip(*sides, strict=False):
        size = left.length if not right and left.length is not None else _number(left)
        gaps.append(size - sum(map(_number, right)))
    return gaps if all(map(math.isfinite, gaps)) else []


def _number(value: Snapshot) -> float:
    try:
        return float(value.text) if value.kind in ("int", "float") else math.nan
    except ValueError:
        return math.nan
