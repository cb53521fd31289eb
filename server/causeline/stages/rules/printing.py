"""Finds where the odd values in a run's output, such as None, were made."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from causeline.sandbox import Role, Run
from causeline.sandbox.trace import Event, Trace
from causeline.source.program import Program
from causeline.source.queries import called, is_call_of, is_callee, line_of
from causeline.stages.rules.runs import Replay, Runs

_MOST_PARTS = 300
_MOST_CALLS_OF_A_PRINT = 5
_HOLDERS = ("str", "list", "tuple", "dict", "set")
_SHOWING_CALLS = ("str", "repr", "format", "join", "list", "tuple", "sorted")


@dataclass(frozen=True)
class Printed:
    """A value that a `print` showed, alone or as part of a text or a collection."""

    replay: Replay
    call: ast.Call
    output: str
    """What stood for a value of its sort in the output, such as "None"."""
    lineage: list[Event]
    """The value where it was shown, and each earlier event with it, back to the one that made it."""
    is_in_collection: bool


def printed_like(pattern: re.Pattern[str], program: Program, runs: Runs) -> Iterator[Printed]:
    """Yield the values of each `print` whose output matches, in the run where most of them do."""
    matching = [(run, _prints_matching(pattern, program, run)) for run in runs.rehearsed]
    run, calls = max(matching, key=lambda pair: len(pair[1]), default=(None, {}))
    if not run or not calls or not (replay := runs.replay(run)):
        return
    for call, output in calls.items():
        for argument in call.args:
            shown = argument.value if isinstance(argument, ast.Starred) else argument
            history = replay.trace.history(shown)
            odd = [event for event in history if _may_show_oddly(event)] or history
            for event in odd[:_MOST_CALLS_OF_A_PRINT]:
                for lineage, is_in_collection in _parts(replay.trace, event):
                    yield Printed(replay, call, output, lineage, is_in_collection and shown is argument)


def _prints_matching(pattern: re.Pattern[str], program: Program, run: Run) -> dict[ast.Call, str]:
    if not pattern.search(run.outcome.stdout):
        return {}
    found: dict[int, str] = {}
    start = 0
    for line, end in run.outcome.seen.printed:
        if match := pattern.search(run.outcome.stdout[start:end]):
            found.setdefault(line, match[0])
        start = end
    calls = (call for call in program.nodes(ast.Call) if is_call_of(call, "print", "input"))
    return {call: found[call.lineno] for call in calls if line_of(call) in found}


def _may_show_oddly(event: Event) -> bool:
    return "None" in event.value.text or "<" in event.value.text


def _parts(trace: Trace, shown: Event) -> Iterator[tuple[list[Event], bool]]:
    """Yield the lineage of each single value that a shown one was put together from."""
    pending, seen = [(shown, False)], {shown}
    while pending and len(seen) < _MOST_PARTS:
        event, is_in_collection = pending.pop()
        if event.value.kind not in _HOLDERS:
            yield trace.lineage(event), is_in_collection
        elif event.value.kind == "str" or _may_show_oddly(event):
            parts = [each for each in _ingredients(trace, event) if each not in seen]
            seen.update(parts)
            pending += [(part, event.value.kind != "str") for part in parts]


def _ingredients(trace: Trace, event: Event) -> list[Event]:
    """Return what went into a text or a collection, leaving out what only chose or computed it."""
    node = event.node
    if event.role is Role.CHANGED:
        match trace.scopes.statement_of(node):
            case ast.Expr(ast.Call(ast.Attribute(_, "append" | "add" | "insert"), [*_, item])):
                added = trace.value_of(item, event)
            case ast.Assign([ast.Subscript()], item):
                added = trace.value_of(item, event)
            case _:
                added = None
        return list(filter(None, (trace.previous(event), added)))
    if earlier := trace.previous(event):
        return [earlier]
    if isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp):
        item = node.value if isinstance(node, ast.DictComp) else node.elt
        return [each for each in trace.history(item) if each.moment < event.moment][-_MOST_CALLS_OF_A_PRINT:]
    is_computed = isinstance(node, ast.Subscript | ast.Attribute | ast.IfExp)
    if is_computed or (isinstance(node, ast.Call) and called(node) not in _SHOWING_CALLS):
        return []
    # The function in `str(x)` is not among the things shown.
    return [each for each in trace.ingredients(event) if not is_callee(trace.scopes, each.node)]
