"""Where a text came from."""

import ast

from causeline.source.queries import called_method, is_call_of
from causeline.stages.cause.story import path_to
from causeline.stages.cause.trace import Event, Trace

_READER_KINDS = ("TextIOWrapper", "reader", "DictReader")


def way_to_input(trace: Trace, event: Event) -> list[Event]:
    return path_to(trace, event, lambda each: is_call_of(each.node, "input"), _is_still_that_text)


def way_to_method(trace: Trace, event: Event, *methods: str) -> list[Event]:
    return path_to(trace, event, lambda each: called_method(each.node) in methods, _is_still_that_text)


def way_to_file(trace: Trace, event: Event) -> list[Event]:
    """Ends at the event that took text out of the file."""
    return path_to(trace, event, lambda each: each.value.kind in _READER_KINDS, _is_still_that_text)[:-1]


def _is_still_that_text(event: Event) -> bool:
    operator = getattr(event.node, "op", None)
    is_joined = isinstance(event.node, ast.JoinedStr) or isinstance(operator, ast.Add | ast.Mod)
    is_appended = called_method(event.node) == "append"
    return is_appended or (event.value.kind in ("str", "list", "tuple", "dict") and not is_joined)
