"""Following one property of a value, such as its length or its gaps, back to where it arose."""

import ast
from collections import deque
from collections.abc import Callable, Iterator
from math import prod

from causeline.sandbox import Role, Snapshot
from causeline.sandbox.trace import Event, Trace
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.values import is_empty, is_table

_MOST_LOOKED_AT = 60
_LONGEST_CHAIN = 300
_PIECES = (ast.JoinedStr, ast.FormattedValue, ast.Constant)
_SINGLE_VALUES = ("str", "int", "float", "bool", "module")


def operands_of(context: CrashContext) -> list[Event]:
    """Return the values that the failing operation used, including a stored value and what `*` unpacks."""
    is_store = isinstance(getattr(context.node, "ctx", None), ast.Store)
    node = context.scopes.statement_of(context.node) if is_store else context.node
    # Before Python 3.12, each piece of an f-string has the place of the whole string.
    while isinstance(node, _PIECES) and isinstance(context.scopes.parent[node], _PIECES):
        node = context.scopes.parent[node]
    return context.trace.operands(node)


def data_in(context: CrashContext) -> list[Event]:
    """Return the operands, with the data inside each list, grouping or model among them."""
    operands = operands_of(context)
    wrappers = (each for each in operands if _is_wrapper(each.value))
    return [*operands, *(inner for wrapper in wrappers for inner in sources(context.trace, wrapper))]


def sources(trace: Trace, event: Event) -> Iterator[Event]:
    """Yield the nearest values that an event's was made from, looking through lists, groupings and models."""
    pending, seen = deque([event]), {event}
    while pending and len(seen) < _MOST_LOOKED_AT:
        for each in trace.ingredients(pending.popleft()):
            if each not in seen:
                seen.add(each)
                yield each
                if _is_wrapper(each.value):
                    pending.append(each)


def _is_wrapper(value: Snapshot) -> bool:
    is_drawing = value.library == "matplotlib"
    return value.shape is None and value.dtype is None and value.kind not in _SINGLE_VALUES and not is_drawing


def trace_back(trace: Trace, event: Event, has: Callable[[Snapshot], object]) -> list[Event]:
    """Return the chain of an event and its predecessors that have a property. It arose at the last."""
    chain = [event]
    while len(chain) < _LONGEST_CHAIN:
        earlier = next((each for each in _predecessors(trace, chain[-1]) if has(each.value)), None)
        if earlier is None:
            break
        chain.append(earlier)
    return chain


def trace_back_columns(
    trace: Trace, event: Event, affected: Callable[[Snapshot], set[str]], focus: set[str]
) -> list[tuple[Event, set[str]]]:
    """Return a chain like `trace_back` for the columns in focus, with their names at each event."""
    chain = [(event, focus)]
    while len(chain) < _LONGEST_CHAIN:
        event, focus = chain[-1]
        found = [(each, names) for each in _predecessors(trace, event) if (names := affected(each.value))]
        same = ((each, names & focus) for each, names in found if names & focus)
        renamed = (pair for pair in found if _may_be_renamed(trace, pair[0], event, focus))
        if not (earlier := next(same, None) or next(renamed, None)):
            break
        chain.append(earlier)
    return chain


def _may_be_renamed(trace: Trace, source: Event, event: Event, focus: set[str]) -> bool:
    holder = trace.scopes.parent.get(source.node)
    if isinstance(holder, ast.Dict) and source.node in holder.values:
        key = holder.keys[holder.values.index(source.node)]
        return not isinstance(key, ast.Constant) or str(key.value) in focus
    if not is_table(source.value):
        return True
    is_same_table = source.identity == event.identity
    return not is_same_table and (is_empty(event.value) or focus.isdisjoint(source.value.columns))


def _predecessors(trace: Trace, event: Event) -> Iterator[Event]:
    """Return an event's sources. Those of a changed table are only its old state and what was stored."""
    found = list(sources(trace, event))
    if event.role is not Role.CHANGED:
        return iter(found)
    statement = trace.scopes.statement_of(event.node)
    is_store = isinstance(statement, ast.Assign) and any(
        event.node in ast.walk(target) for target in statement.targets
    )
    earlier = [each for each in found if each.identity == event.identity][:1]
    stored = [each for each in found if is_store and each.node is getattr(statement, "value", None)]
    return iter([*earlier, *stored])


def place_of(trace: Trace, event: Event) -> ast.AST:
    """Return the code that made the event's value: for a variable, its whole statement."""
    return trace.scopes.statement_of(event.node) if event.role in (Role.BOUND, Role.CHANGED) else event.place


def name_along(context: CrashContext, chain: list[Event]) -> str:
    """Return the first variable that held the last value in a chain, or else the code that made it."""
    origin = chain[-1]
    statement = context.scopes.statement_of(origin.node)
    holders = (
        each
        for each in reversed(chain)
        if each.role is Role.BOUND and context.scopes.statement_of(each.node) is statement
    )
    return context.code(next(holders, origin).node)


def summary_behind(context: CrashContext, event: Event) -> ast.Call | None:
    """Return the earlier call that boiled data down to this value, but not to a single number."""
    origin, shape = context.trace.lineage(event)[-1], event.value.shape or ()
    statement_of = context.scopes.statement_of
    if not isinstance(origin.node, ast.Call) or statement_of(origin.node) is statement_of(context.node):
        return None
    shapes = (each.value.shape or () for each in sources(context.trace, origin))
    is_summary = any(len(each) > len(shape) or prod(each) > prod(shape) == 1 for each in shapes)
    return origin.node if is_summary else None


def names_at_origin(trace: Trace, chain: list[tuple[Event, set[str]]]) -> set[str]:
    """Return the columns at a chain's end. A new column goes by its own name, not that of its source."""
    statement = trace.scopes.statement_of(chain[-1][0].node)
    stored = (
        names
        for event, names in reversed(chain)
        if event.role is Role.CHANGED and trace.scopes.statement_of(event.node) is statement
    )
    return next(stored, chain[-1][1])
