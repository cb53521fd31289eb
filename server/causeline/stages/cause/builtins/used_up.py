"""Explains a crash on nothing, where the nothing came from a file or iterator that was already used up."""

import ast
import re

from causeline.core import Fact, Line, Mistake
from causeline.sandbox.trace import Event
from causeline.source.queries import line_of
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.trail import follow
from causeline.stages.rules.iterators import FILE_KINDS, second_readings

_ON_NOTHING = re.compile(r"empty|by zero|out of range|got 0\)|: ''$|\(char 0\)|not defined|local variable|^$")


def blame_used_up(context: CrashContext) -> Mistake | None:
    trace = context.trace
    is_on_nothing = any(each.value.length == 0 for each in trace.operands(context.node))
    if not (is_on_nothing and context.crash.exception == "KeyError") and not _ON_NOTHING.search(
        context.crash.message
    ):
        return None
    if "seek" in context.scopes.words:
        return None
    readings = second_readings(context.program, trace, lambda event: follow(trace, event)[-1])
    for made, first, second in reversed(list(readings)):
        if _depends_on(context, second):
            places = (each for each in (second, first, made) if each.line != line_of(context.node))
            facts: dict[str, Fact] = {"name": context.code(second.node), "said": str(context.crash)}
            facts |= {"first_line": Line(first.line), "second_line": Line(second.line)}
            variant = "file" if second.value.kind in FILE_KINDS else ""
            return context.blame("nothing-left", next(places, second).node, variant, **facts)
    return None


def _depends_on(context: CrashContext, reading: Event) -> bool:
    """Whether the crash used what the reading gave, or something that its loop would have changed."""
    behind = list(context.trace.upstream(*context.trace.operands(context.node)))
    loop = context.scopes.parent[reading.node]
    if isinstance(loop, ast.Call):
        loop = context.scopes.parent[loop]
    if reading in behind or not isinstance(loop, ast.For):
        return reading in behind
    used = {context.scopes.variable.get(node) for node in (context.node, *(each.node for each in behind))}
    owners = (node.value for node in ast.walk(loop) if isinstance(node, ast.Attribute | ast.Subscript))
    changed = context.scopes.bound_within(loop).union(filter(None, map(context.scopes.variable.get, owners)))
    return not changed.isdisjoint(used)
