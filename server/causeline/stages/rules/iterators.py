"""Finds where a run went through a file or another iterator that it had already used up."""

import ast
from collections.abc import Callable, Iterator

from causeline.sandbox import Role
from causeline.sandbox.trace import Event, Trace
from causeline.source.program import Program
from causeline.source.queries import called, can_leave

MAKERS = ("map", "filter", "zip", "enumerate", "reversed", "iter", "open", "reader", "DictReader")
FILE_KINDS = ("TextIOWrapper", "reader", "DictReader")
_KINDS = (*MAKERS, "generator", "TextIOWrapper", "list_iterator", "list_reverseiterator")
_DRAINING_FUNCTIONS = ("list", "tuple", "set", "dict", "sorted", "sum", "max", "min", "join", "load")


def second_readings(
    program: Program, trace: Trace, origin_of: Callable[[Event], Event]
) -> Iterator[tuple[Event, Event, Event]]:
    """Yield the making of an iterator, the reading that used it up, and a later reading."""
    drained: dict[Event, Event] = {}
    for event in trace.events:
        is_named = event.role is Role.READ and isinstance(event.node, ast.Name | ast.Attribute)
        if not is_named or event.value.kind not in _KINDS:
            continue
        if not (_drains(program, event.node) or _takes_from(program, event.node)):
            continue
        origin = origin_of(event)
        if origin.moment < trace.complete_from:
            continue  # The log may have lost a later binding, to a new object with the same id.
        if (first := drained.get(origin)) and not _is_within(program, event.node, first.node):
            yield origin, first, event
        elif _drains(program, event.node):
            drained[origin] = event


def _drains(program: Program, node: ast.AST) -> bool:
    """Whether the code around a name goes through its iterator to the very end."""
    match parent := program.parent[node]:
        case ast.For(iter=items):
            return items is node and not can_leave(*parent.body)
        case ast.comprehension(iter=items):
            whole = program.parent[parent]
            is_lazy = (
                isinstance(whole, ast.GeneratorExp)
                and called(program.parent[whole]) not in _DRAINING_FUNCTIONS
            )
            return items is node and not is_lazy
        case ast.Attribute(_, "read" | "readlines"):
            return getattr(program.parent[parent], "args", None) == []
        case ast.Call(args=[only]) if (
            called(parent) in ("enumerate", "reader", "DictReader") and only is node
        ):
            return _drains(program, parent)
    return called(parent) in _DRAINING_FUNCTIONS and getattr(parent, "args", ())[:1] == [node]


def _takes_from(program: Program, node: ast.AST) -> bool:
    parent = program.parent[node]
    return (
        getattr(parent, "iter", None) is node
        or getattr(parent, "attr", "") == "readline"
        or (called(parent) in ("next", "enumerate", "zip", "reader", "DictReader"))
    )


def _is_within(program: Program, node: ast.AST, first: ast.AST) -> bool:
    """Whether a read is in the body of the loop that goes through the iterator, which isn't done yet."""
    loop = next(each for each in program.scopes.ancestors(first) if not isinstance(each, ast.Call))
    return (
        node is not first
        and isinstance(loop, ast.For | ast.comprehension)
        and loop in program.scopes.ancestors(node)
    )
