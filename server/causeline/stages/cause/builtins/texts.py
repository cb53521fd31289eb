"""Where a text came from."""

import ast

from causeline.source.queries import is_call_of
from causeline.stages.cause.story import path_to
from causeline.stages.cause.trace import Event, Trace


def way_to_input(trace: Trace, event: Event) -> list[Event]:
    return path_to(trace, event, lambda each: is_call_of(each.node, "input"), _is_still_that_text)


def way_to_method(trace: Trace, event: Event, *methods: str) -> list[Event]:
    def is_goal(each: Event) -> bool:
        return isinstance(each.node, ast.Call) and getattr(each.node.func, "attr", None) in methods

    return path_to(trace, event, is_goal, _is_still_that_text)


def way_to_file(trace: Trace, event: Event) -> list[Event]:
    """Ends at the event that took text out of the file."""
    path = path_to(
        trace,
        event,
        lambda each: each.value.kind in ("TextIOWrapper", "reader", "DictReader"),
        _is_still_that_text,
    )
    return path[:-1]


def _is_still_that_text(event: Event) -> bool:
    operator = getattr(event.node, "op", None)
    is_joined = isinstance(event.node, ast.JoinedStr) or isinstance(operator, ast.Add | ast.Mod)
    is_stored = isinstance(event.node, ast.Call) and getattr(event.node.func, "attr", None) == "append"
    return is_stored or (event.value.kind in ("str", "list", "tuple", "dict") and not is_joined)
