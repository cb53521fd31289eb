"""Follows a value back through a trace, and turns that path into the steps that a student reads."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest

from causeline.core import Fact, Line, Mistake, Note, Span
from causeline.sandbox import Role
from causeline.sandbox.trace import Event, Trace, name_of
from causeline.source.queries import called, called_method, is_call_of
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.trail import maker_of, put_into, sources
from causeline.stages.rules.iterators import FILE_KINDS
from causeline.stages.rules.kinds import PLAIN_KINDS

_LONGEST_PATH = 60
_STEPS_AT_EACH_END = 2
_SHOWN_KINDS = (*PLAIN_KINDS, "NoneType")
_LONGEST_INLINE = 30


def path_to(
    trace: Trace, event: Event, is_goal: Callable[[Event], bool], may_pass: Callable[[Event], bool]
) -> list[Event]:
    """Return the shortest path from an event back to a goal, through events that `may_pass`, or nothing."""
    paths, seen = [[event]], {event}
    for path in paths:
        if is_goal(path[-1]):
            return path
        if len(path) < _LONGEST_PATH and may_pass(path[-1]):
            earlier = [each for each in sources(trace, path[-1]) if each not in seen]
            seen.update(earlier)
            paths += [[*path, each] for each in earlier]
    return []


def traced_back(context: CrashContext, mistake: Mistake, operand: ast.AST) -> Mistake:
    """Return the mistake with an operand's trail as its steps, and the place that made it as its cause.

    The cause stays as it is if the trail runs out before that place.
    """
    trail = context.trail_of(operand)
    if maker := maker_of(trail):
        mistake = replace(mistake, cause=context.document.node_span(maker.place))
    return with_steps(context, mistake, trail)


def with_steps(context: CrashContext, mistake: Mistake, path: Sequence[Event]) -> Mistake:
    """Return the mistake with a path (latest event first) as its steps, and values in its failing code."""
    steps: dict[int, tuple[Span, Note]] = {}
    for event, earlier in reversed(list(zip_longest(path, path[1:]))):
        if step := _step(context, event, earlier):
            steps[step[0].line] = step
    kept = list(steps.values())
    if len(kept) > 2 * _STEPS_AT_EACH_END:
        kept = kept[:_STEPS_AT_EACH_END] + kept[-_STEPS_AT_EACH_END:]
    notes = tuple(note for note in mistake.notes if not _repeats(note, [step for _, step in kept]))
    return replace(
        mistake, steps=tuple(kept), notes=notes, facts={**mistake.facts, "tried": code_with_values(context)}
    )


def _repeats(note: Note, steps: Sequence[Note]) -> bool:
    """Whether the note only names a guessed input that the steps already show."""
    if note.key != "run.guessed-input":
        return False
    values = [str(step.facts["value"]) for step in steps]
    answers = str(note.facts["input"]).split(" ⏎ ")
    return all(any(answer == value or repr(answer) in value for value in values) for answer in answers)


def _step(context: CrashContext, event: Event, earlier: Event | None) -> tuple[Span, Note] | None:
    """Return the place and the note that describe one event, or None if it isn't worth showing."""
    if event.value.kind not in _SHOWN_KINDS:
        return None
    place = event.place
    facts: dict[str, Fact] = {"name": name_of(event), "value": event.value.text}
    if event.role is Role.READ:
        match context.scopes.parent[place], put_into(context.scopes, place):
            case ast.Assign([target]), ast.AST():
                key, facts["name"] = "stored", context.code(target)
            case ast.Call(ast.Attribute(owner)), holder if holder is owner:
                key, facts["name"] = "added", context.code(owner)
            case _:
                return None
    elif isinstance(event.node, ast.arg):
        if earlier is None or not is_argument(context, earlier):
            return None  # A default value, or the test's call, which has its own note.
        place, key = earlier.node, "passed"
        facts["function"] = receiver_of(context, event, earlier)
    elif event.role is Role.RETURNED:
        if event.value.kind == "NoneType":
            return None  # The mistake's own message explains this.
        key = "returned"
    elif event.role is Role.CHANGED:
        if earlier and earlier.value.text == event.value.text:
            return None
        key = "changed"
    else:
        key = "looped" if isinstance(context.scopes.statement_of(event.node), ast.For) else "stored"
    span = context.document.node_span(place)
    return span, Note(f"step.{key}", {**facts, "line": Line(span.line)})


def is_argument(context: CrashContext, event: Event) -> bool:
    return isinstance(context.scopes.parent[event.node], ast.Call | ast.keyword)


def receiver_of(context: CrashContext, parameter: Event, argument: Event) -> str:
    """Return the name of the function that an argument was passed to. For `__init__`, it is the class's."""
    name = getattr(context.scopes.scope_of[parameter.node].node, "name", "")
    call = next(
        (each for each in context.scopes.ancestors(argument.node) if isinstance(each, ast.Call)), None
    )
    return (name == "__init__" and called(call)) or name


def code_with_values(context: CrashContext) -> str:
    """Return the failing operation's code, with each short operand replaced by its value."""
    node, document = context.node, context.document
    whole = document.node_span(node)
    if not isinstance(node, ast.expr) or whole.line != whole.end_line:
        return context.code(node)
    text = document.lines[whole.line - 1][: whole.end_column]
    operands = context.trace.operands(node)
    for event in sorted(operands, key=lambda each: document.node_span(each.node), reverse=True):
        is_indexed = (
            isinstance(node, ast.Subscript) and event.node is node.value and event.value.length is not None
        )
        is_called = isinstance(node, ast.Call) and event.node is node.func
        is_short = event.value.kind in _SHOWN_KINDS and len(event.value.text) <= _LONGEST_INLINE
        span = document.node_span(event.node)
        # Inside an f-string a value would clash with the quotes, and before Python 3.12 it has no sure place.
        if is_short and not (is_indexed or is_called or isinstance(node, ast.JoinedStr)):
            text = text[: span.column] + event.value.text + text[span.end_column :]
    return text[whole.column :]


def path_to_input(trace: Trace, event: Event) -> list[Event]:
    return path_to(trace, event, lambda each: is_call_of(each.node, "input"), _is_still_that_text)


def path_to_method(trace: Trace, event: Event, *methods: str) -> list[Event]:
    return path_to(trace, event, lambda each: called_method(each.node) in methods, _is_still_that_text)


def path_to_file(trace: Trace, event: Event) -> list[Event]:
    """Return the path back to the event that took the text out of a file, or nothing."""
    return path_to(trace, event, lambda each: each.value.kind in FILE_KINDS, _is_still_that_text)[:-1]


def _is_still_that_text(event: Event) -> bool:
    """Whether the event passes the text on, perhaps in a container, without joining it to other text."""
    operator = getattr(event.node, "op", None)
    is_joined = isinstance(event.node, ast.JoinedStr) or isinstance(operator, ast.Add | ast.Mod)
    is_appended = called_method(event.node) == "append"
    return is_appended or (event.value.kind in ("str", "list", "tuple", "dict") and not is_joined)
