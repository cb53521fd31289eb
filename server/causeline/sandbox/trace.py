"""A run's log of values, tied to the program's tree, so that a value can be followed back."""

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush
from itertools import islice, pairwise, takewhile

from causeline.sandbox import Entry, Role, Snapshot
from causeline.source.queries import end_of, line_of, positional_parameters, start_of
from causeline.source.scopes import Function, Scopes, bound_name

_MOST_UPSTREAM = 400
_MOST_STORES = 200
_MOST_TARGET_EVENTS = 20
_END = 1 << 62


# Not frozen, which would triple the cost of making the thousands in a log.
@dataclass(eq=False, slots=True)
class Event:
    """One value at one moment. For BOUND and CHANGED, `node` is the variable's name in that statement."""

    moment: int
    role: Role
    node: ast.AST
    frame: int
    identity: int
    value: Snapshot

    @property
    def line(self) -> int:
        return line_of(self.place)

    @property
    def place(self) -> ast.AST:
        return self.node.body[-1] if isinstance(self.node, ast.FunctionDef) else self.node


class Trace:
    def __init__(self, scopes: Scopes, log: Sequence[Entry]) -> None:
        self.scopes = scopes
        # Before Python 3.12 an f-string's parts have the place of the whole, which must win.
        nodes = {
            ((*start_of(node), *end_of(node)), not isinstance(node, ast.stmt)): node
            for node in reversed(scopes.scope_of)
            if hasattr(node, "end_col_offset")
        }
        self.events = [
            Event(entry.moment, entry.role, node, entry.frame, entry.identity, entry.value)
            for entry in log
            if (node := nodes.get((entry.place, entry.role is not Role.RETURNED)))
        ]
        # A call takes a moment of its own. A longer gap is where the log has dropped entries.
        gaps = (later.moment for earlier, later in pairwise(log) if later.moment - earlier.moment > 2)
        self.complete_from = max(gaps, default=0)
        """The moment from which no event is missing."""
        self._by_key: dict[object, list[Event]] = defaultdict(list)
        for event in self.events:
            self._by_key[event.node, event.role].append(event)
            if event.role is Role.BOUND:
                self._by_key[scopes.variable.get(event.node)].append(event)
            elif event.role is Role.CHANGED:
                self._by_key[event.identity].append(event)
            elif event.role is Role.RETURNED:
                self._by_key[Role.RETURNED].append(event)
            elif (
                isinstance(statement := scopes.parent.get(event.node), ast.Assign)
                and statement.value is event.node
            ):
                for kind in {type(target) for target in statement.targets} & {ast.Subscript, ast.Attribute}:
                    self._by_key[kind].append(event)

    def value_of(self, node: ast.AST, before: Event | None = None) -> Event | None:
        """Return an expression's latest value: at the end of the run, or before an event in the same call."""
        return next(
            (e for e in self._before((node, Role.READ), before) if not before or e.frame == before.frame),
            None,
        )

    def binding_of(self, name: ast.AST) -> Event | None:
        """Return the latest assignment to a name's variable."""
        variable = self.scopes.variable.get(name)
        return next(self._before(variable, None), None) if variable else None

    def history(self, node: ast.AST, role: Role = Role.READ) -> Sequence[Event]:
        return self._by_key.get((node, role), ())

    def sightings(self, event: Event) -> Iterator[Event]:
        """Yield the earlier events with the same object, the latest first, wherever they held it."""
        earlier = (each for each in reversed(self._by_identity[event.identity]) if each.moment < event.moment)
        # A dead object's identity may be used again.
        return takewhile(lambda each: each.value.kind == event.value.kind, earlier)

    @cached_property
    def _by_identity(self) -> dict[int, list[Event]]:
        grouped: dict[int, list[Event]] = defaultdict(list)
        for event in self.events:
            grouped[event.identity].append(event)
        return grouped

    def next_value_of(self, node: ast.AST, after: Event) -> Event | None:
        """Return an expression's first value after an event, in the same call."""
        events = self.history(node)
        start = bisect_left(events, after.moment, key=lambda each: each.moment)
        return next((each for each in events[start:] if each.frame == after.frame), None)

    def operands(self, node: ast.AST, before: Event | None = None) -> list[Event]:
        """Return the values that a node worked on. For a method call, the object comes first."""
        found = []
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.stmt):
                event = self.value_of(child, before)
                found += [event] if event else self.operands(child, before)
        return found

    def previous(self, event: Event) -> Event | None:
        """Return the event that held the very same object just before, or None if this event made it."""
        node = event.node
        if event.role is Role.BOUND:
            return self._given_to(event)
        if event.role is Role.RETURNED:
            return self.value_of(node.value, event) if isinstance(node, ast.Return) and node.value else None
        if isinstance(node, ast.Name):
            return self._last_write(event)
        if isinstance(node, ast.Subscript | ast.Attribute):
            stored = self.stored_in(node, event)
            return stored if stored and stored.identity == event.identity else None
        if isinstance(node, ast.IfExp | ast.BoolOp):
            return next(
                (e for e in reversed(self.operands(node, event)) if e.identity == event.identity), None
            )
        returned = next(self._before(Role.RETURNED, event), None)
        is_own_call = isinstance(node, ast.Call) and returned and returned.moment == event.moment - 1
        return returned if is_own_call and returned and returned.identity == event.identity else None

    def stored_in(self, place: ast.Subscript | ast.Attribute, before: Event | None = None) -> Event | None:
        """Return the value that an assignment last put into the same item or attribute of the same object."""
        wanted = self._slot(place, before)
        for event in islice(self._before(type(place), before), _MOST_STORES) if wanted else ():
            statement = self.scopes.parent[event.node]
            # Python works out a target just after the value.
            start = bisect_left(self.events, event.moment, key=lambda each: each.moment)
            following = self.events[start + 1 : start + _MOST_TARGET_EVENTS]
            end = next((each for each in following if each.role is not Role.READ), None)
            targets = (each for each in getattr(statement, "targets", ()) if type(each) is type(place))
            if end and any(self._slot(target, end) == wanted for target in targets):
                return event
        return None

    def _slot(self, place: ast.Subscript | ast.Attribute, before: Event | None) -> tuple[int, str] | None:
        """Return the identity of the object, and the attribute's name or the text of the key."""
        owner = self.value_of(place.value, before)
        if isinstance(place, ast.Attribute):
            return (owner.identity, place.attr) if owner else None
        key = self.value_of(place.slice, before)
        return (owner.identity, key.value.text) if owner and key else None

    def lineage(self, event: Event) -> list[Event]:
        """Return the event and each earlier one with the same object, back to the one that made it."""
        chain = [event]
        while len(chain) < _MOST_UPSTREAM and (earlier := self.previous(chain[-1])):
            chain.append(earlier)
        return chain

    def ingredients(self, event: Event) -> list[Event]:
        """Return the events that the event's value directly depends on."""
        earlier = self.previous(event)
        if earlier and event.role in (Role.READ, Role.RETURNED, Role.BOUND):
            return [earlier]
        if event.role in (Role.READ, Role.RETURNED):
            return self.operands(event.node, event) if event.role is Role.READ else []
        statement = self.scopes.statement_of(event.node)
        if isinstance(statement, ast.AugAssign) and event.role is Role.BOUND:
            earlier = self._last_binding(event)
        return [*filter(None, [earlier]), *self.operands(statement, event)]

    def upstream(self, *events: Event) -> Iterator[Event]:
        """Yield the events and all that they depend on, the latest first."""
        pending: list[tuple[int, Event]] = []
        seen: set[Event] = set()
        found: Sequence[Event] = events
        while len(seen) < _MOST_UPSTREAM:
            for event in found:
                if event not in seen:
                    seen.add(event)
                    heappush(pending, (-event.moment, event))
            if not pending:
                return
            _, event = heappop(pending)
            yield event
            found = self.ingredients(event)

    def _before(self, key: object, event: Event | None) -> Iterator[Event]:
        """Yield the events filed under a key, backwards from an event or from the end of the run."""
        events = self._by_key.get(key, ())
        end = bisect_left(events, event.moment if event else _END, key=lambda each: each.moment)
        return (events[index] for index in range(end - 1, -1, -1))

    def _last_binding(self, event: Event) -> Event | None:
        variable = self.scopes.variable.get(event.node)
        if variable is None:
            return None
        is_local = variable.scope is self.scopes.scope_of[event.node].frame and variable.scope.parent
        return next(
            (e for e in self._before(variable, event) if not is_local or e.frame == event.frame), None
        )

    def _last_write(self, event: Event) -> Event | None:
        """Return the latest binding of a name, or a later change to its object through any name."""
        binding = self._last_binding(event)
        if binding is None or binding.identity != event.identity:
            return None
        changes = (e for e in self._before(event.identity, event) if e.moment > binding.moment)
        return (
            next(changes, binding) if event.value.kind not in ("str", "int", "float", "module") else binding
        )

    def _given_to(self, event: Event) -> Event | None:
        """Return the argument or the assigned expression that a binding got its value from."""
        statement = self.scopes.statement_of(self.scopes.parent[event.node])
        if isinstance(event.node, ast.arg):
            found = self._arguments_for(event)
        elif isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            parts = [statement.value, *getattr(statement.value, "elts", ())]
            # In `a, b = 0, 0` both are one object, so the part in the same position comes first.
            targets = getattr(self.scopes.parent[event.node], "elts", ())
            parts[:0] = [
                part for part, target in zip(parts[1:], targets, strict=False) if target is event.node
            ]
            found = [self.value_of(part, event) for part in parts]
        else:
            return None
        return next((each for each in found if each and each.identity == event.identity), None)

    def _arguments_for(self, parameter: Event) -> list[Event | None]:
        """Return the arguments of the call that bound a parameter, with the likeliest first."""
        # The call's last part is the last thing that the caller worked out.
        start = bisect_left(self.events, parameter.frame, key=lambda each: each.moment)
        last = self.events[start - 1] if start else None
        if not last or last.moment != parameter.frame - 1 or last.role is not Role.READ:
            return []
        call = next((each for each in self.scopes.ancestors(last.node) if isinstance(each, ast.Call)), None)
        if not call:
            return []
        function = self.scopes.scope_of[parameter.node].node
        names = (
            [each.arg for each in positional_parameters(function)] if isinstance(function, Function) else []
        )
        name, is_method = name_of(parameter), names[:1] in (["self"], ["cls"])
        named = [*zip(names[is_method:], call.args, strict=False), *((k.arg, k.value) for k in call.keywords)]
        if named and name not in dict(named) and not is_method:
            return []  # It has its default value.
        nodes = [node for key, node in named if key == name] + call.args
        return [last if node is last.node else self.value_of(node, last) for node in nodes]


def name_of(event: Event) -> str:
    """Return the variable's name for an event at a name or a parameter, or else ""."""
    return getattr(event.node, "id", None) or bound_name(event.node) or ""
