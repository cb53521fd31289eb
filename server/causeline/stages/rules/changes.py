"""The changes that a run made to its lists, dictionaries and objects, and the reads that saw them."""

import ast
from collections import defaultdict
from collections.abc import Sequence

from causeline.sandbox import Role
from causeline.sandbox.trace import Event, Trace
from causeline.source.inference.builtin_calls import IN_PLACE_METHODS
from causeline.source.queries import called, changes_an_object, is_callee
from causeline.source.scopes import Scopes

COLLECTIONS = ("list", "dict", "set")
_CHANGING_METHODS = IN_PLACE_METHODS | {"add", "discard", "pop", "popitem", "setdefault", "update"}


def is_changed(scopes: Scopes, node: ast.AST) -> bool:
    """Whether the code around an expression changes its object, as in `node[0] = 1` or `node.sort()`."""
    parent = scopes.parent.get(node)
    if isinstance(parent, ast.Subscript | ast.Attribute) and parent.value is node:
        is_method = isinstance(parent, ast.Attribute) and is_callee(scopes, parent)
        return changes_an_object(parent) or (is_method and getattr(parent, "attr", "") in _CHANGING_METHODS)
    return called(parent) == "shuffle" and not is_callee(scopes, node)


class Changes:
    """A trace's events by object. A change's event has the object as it was just before."""

    def __init__(self, trace: Trace, *, has_failed_a_test: bool = False) -> None:
        self.trace = trace
        self.has_failed_a_test = has_failed_a_test
        """A test then read the objects, perhaps in another file, which the trace leaves out."""
        self._changes: dict[tuple[int, str], list[Event]] = defaultdict(list)
        self._reads: dict[tuple[int, str], list[Event]] = defaultdict(list)
        for event in trace.events:
            is_extended = isinstance(trace.scopes.parent.get(event.node), ast.AugAssign)
            if event.role is Role.READ:
                (self._changes if is_changed(trace.scopes, event.node) else self._reads)[_key(event)].append(
                    event
                )
            elif event.role is Role.BOUND and is_extended and event.value.kind in COLLECTIONS:
                self._changes[_key(event)].append(event)

    def to(self, event: Event) -> Sequence[Event]:
        """Return the later changes to an event's object."""
        return [each for each in self._changes.get(_key(event), ()) if each.moment > event.moment]

    def reads_after(self, event: Event) -> Sequence[Event]:
        """Return the later reads of an event's object, outside the event's own statement."""
        statement_of = self.trace.scopes.statement_of
        later = (each for each in self._reads.get(_key(event), ()) if each.moment > event.moment)
        return [each for each in later if statement_of(each.node) is not statement_of(event.node)]


def differs(first: Event, second: Event) -> bool:
    return (first.value.text, first.value.length) != (second.value.text, second.value.length)


def _key(event: Event) -> tuple[int, str]:
    return event.identity, event.value.kind
