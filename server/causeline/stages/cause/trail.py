"""Follows one object back through a trace, wherever it was kept, to the expression that made it.

`Trace.lineage` goes through variables, arguments and returns. A trail also goes through collections, loops,
unpacking, objects, closures and default values, and knows whether it reached the maker or merely ran out.
"""

import ast
from collections.abc import Iterator, Sequence
from itertools import islice

from causeline.sandbox import Role
from causeline.sandbox.trace import Event, Trace, name_of
from causeline.source.queries import called, is_stored
from causeline.source.scopes import Scopes

_LONGEST_TRAIL = 400
_MOST_SIGHTINGS = 300
_MOST_HOLDERS = 60
_DEEPEST_NESTING = 3
# Python shares such objects between unrelated places, so their identity alone proves nothing.
_SHARED_KINDS = ("NoneType", "bool", "int", "float", "str", "bytes")
_ADDERS = ("append", "appendleft", "add", "insert", "put", "setdefault")
_TAKERS = ("pop", "popleft", "get", "next", "min", "max", "choice", "setdefault", "getattr")
_Collection = ast.List | ast.Tuple | ast.Set | ast.Dict | ast.ListComp | ast.SetComp | ast.DictComp


def follow(trace: Trace, event: Event) -> list[Event]:
    """Return the event and each earlier one with the same object, as far back as the trace shows."""
    trail = [event]
    while len(trail) < _LONGEST_TRAIL and (earlier := _earlier(trace, trail[-1])):
        trail.append(earlier)
    return trail


def maker_of(trail: Sequence[Event]) -> Event | None:
    """Return the event that made a trail's object, or None if the trail ran out before that."""
    return trail[-1] if trail and _makes(trail[-1]) else None


def sources(trace: Trace, event: Event) -> list[Event]:
    """Return the events that a value came from. A key or position only chose it, so that is left out."""
    if event.role is not Role.CHANGED and (earlier := _earlier(trace, event)):
        return [earlier]
    chooser = set(ast.walk(event.node.slice)) if isinstance(event.node, ast.Subscript) else set()
    if called(event.node) in ("get", "pop"):
        chooser = set(getattr(event.node, "args", ())[:1])
    return [each for each in trace.ingredients(event) if each.node not in chooser] or _containers(
        trace, event
    )


def value_before_update(trace: Trace, target: ast.AST) -> Event | None:
    """Return the event that shows what the target of a `+=` or the like held."""
    if isinstance(target, ast.Attribute | ast.Subscript):
        return trace.stored_in(target)
    return trace.binding_of(target)


def items_put_in(trace: Trace, collection: Event) -> Iterator[Event]:
    """Yield the values that the program put into a collection, or that a generator gave, in order."""
    for event in trace.events:
        if event.role is Role.READ and not _is_key(trace, event.node):
            holder = _holder(trace, event)
            if holder and holder.identity == collection.identity and not _is_converted(trace, event, holder):
                yield event


def put_into(scopes: Scopes, node: ast.AST) -> ast.AST | None:
    """Return the expression for the collection or object that a node's value goes into, if there is one."""
    match parent := scopes.parent[node]:
        case ast.Call(ast.Attribute(owner, method), [*_, item]) if method in _ADDERS and item is node:
            return owner
        case ast.Assign([ast.Subscript(owner) | ast.Attribute(owner)], value) if value is node:
            return owner
        case ast.Subscript(owner, key) if key is node and is_stored(parent):
            return owner
        case ast.Call(ast.Name(), arguments) if node in arguments:
            return parent  # A dataclass keeps its arguments with no line of the student's.
        case ast.keyword():
            return scopes.parent[parent]
        case ast.Tuple(parts) if isinstance(statement := scopes.parent[parent], ast.Assign):
            targets = dict(zip(parts, getattr(statement.targets[0], "elts", ()), strict=False))
            return getattr(targets.get(node), "value", parent) if isinstance(node, ast.expr) else parent
    return parent if isinstance(parent, _Collection | ast.GeneratorExp) else None


def _makes(event: Event) -> bool:
    node = event.node
    if event.role is not Role.READ:
        return event.role is Role.RETURNED and not getattr(node, "value", None)
    if isinstance(node, ast.Subscript):
        return isinstance(node.slice, ast.Slice)
    is_handed_on = isinstance(node, ast.Name | ast.Attribute | ast.IfExp | ast.BoolOp)
    return not is_handed_on and called(node) not in _TAKERS


def _earlier(trace: Trace, event: Event) -> Event | None:
    if earlier := trace.previous(event):
        return None if _was_updated(trace, earlier, event) else earlier
    if _makes(event):
        return None
    seen = list(islice(trace.sightings(event), _MOST_SIGHTINGS))
    if named := next((each for each in seen if _is_its_start(trace.scopes, each, event)), None):
        return named
    behind = islice(trace.upstream(*_containers(trace, event)), _MOST_HOLDERS)
    holders = {each.identity for each in behind if each.value.kind not in _SHARED_KINDS}
    if put := next((each for each in seen if holders and _is_inside(trace, each, holders)), None):
        return None if _was_updated(trace, put, event) else put
    is_unique = event.value.kind not in _SHARED_KINDS
    return seen[0] if seen and is_unique and seen[0].value.text == event.value.text else None


def _was_updated(trace: Trace, stored: Event, read: Event) -> bool:
    """Whether a `+=` or the like may have changed an item or attribute since, which the log doesn't show."""
    place = read.node
    if not isinstance(place, ast.Subscript | ast.Attribute) or read.value.kind not in _SHARED_KINDS:
        return False
    return any(
        stored.moment < event.moment < read.moment
        for node in trace.scopes.placed
        if isinstance(node, ast.AugAssign) and type(node.target) is type(place)
        if getattr(node.target, "attr", "") == getattr(place, "attr", "")
        for event in trace.history(node.value)
    )


def _is_its_start(scopes: Scopes, earlier: Event, event: Event) -> bool:
    """Whether an event is a parameter's default, a closure's binding, or a class variable's assignment."""
    node = event.node
    if isinstance(node, ast.arg):
        listed = scopes.parent[node]
        if not isinstance(listed, ast.arguments):
            return False
        positional = zip(
            reversed([*listed.posonlyargs, *listed.args]), reversed(listed.defaults), strict=False
        )
        return (node, earlier.node) in (*positional, *zip(listed.kwonlyargs, listed.kw_defaults, strict=True))
    variable = scopes.variable.get(earlier.node) if earlier.role is Role.BOUND else None
    if variable and isinstance(node, ast.Attribute):
        return isinstance(variable.scope.node, ast.ClassDef) and name_of(earlier) == node.attr
    is_outer = variable and variable.scope is not scopes.scope_of[node].frame
    return bool(is_outer) and event.role is Role.READ and variable is scopes.variable.get(node)


def _containers(trace: Trace, event: Event) -> list[Event]:
    """Return the collections or objects that an event may have taken its value out of."""
    scopes, node = trace.scopes, event.node
    variable = scopes.variable.get(node)
    binding = variable.bindings[0] if variable and variable.bindings and event.role is Role.READ else node
    holder = next((each for each in scopes.ancestors(binding) if not isinstance(each, ast.expr)), None)
    match event.role, node, holder:
        case (Role.READ, ast.Name(), ast.comprehension(iter=whole)) | (Role.BOUND, _, ast.For(iter=whole)):
            pass
        case (Role.BOUND, _, ast.Assign(value=whole)) | (
            Role.READ,
            ast.Subscript(whole) | ast.Attribute(whole) | ast.Call(ast.Attribute(whole, "get" | "pop")),
            _,
        ):
            pass
        case Role.READ, ast.Call(), _:
            return trace.operands(node, event)
        case _:
            return []
    return list(filter(None, [trace.value_of(whole, event)]))


def _holder(trace: Trace, event: Event) -> Event | None:
    """Return the collection or object that an event's value was put into."""
    place = put_into(trace.scopes, event.node) if event.role is Role.READ else None
    if place is None:
        return None
    parent = trace.scopes.parent[event.node]
    is_first = isinstance(place, ast.GeneratorExp) or (
        isinstance(parent, ast.Call | ast.Subscript) and place is not parent
    )
    return trace.value_of(place, event) if is_first else trace.next_value_of(place, event)


def _is_inside(trace: Trace, event: Event, holders: set[int]) -> bool:
    """Whether a value was put into one of the holders, perhaps within a row or a pair."""
    inner: Event | None = event
    for _ in range(_DEEPEST_NESTING):
        outer = inner and _holder(trace, inner)
        if not inner or not outer or _is_converted(trace, inner, outer):
            return False
        if outer.identity in holders:
            return True
        inner = outer
    return False


def _is_converted(trace: Trace, given: Event, holder: Event) -> bool:
    """Whether a value only went into a call that gave one of Python's own values, as in `list(text)`."""
    is_argument = isinstance(holder.node, ast.Call) and trace.scopes.parent[given.node] is holder.node
    return is_argument and holder.value.library == "builtins"


def _is_key(trace: Trace, node: ast.AST) -> bool:
    parent = trace.scopes.parent[node]
    return isinstance(parent, ast.Subscript) or node in getattr(parent, "keys", ())
