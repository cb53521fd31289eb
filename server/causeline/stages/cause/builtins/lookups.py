"""Explains a collection that lacks a position or key, or whose items aren't what they are taken for."""

import ast
import re
from itertools import pairwise

from causeline.core import Fact, Mistake, near_key
from causeline.sandbox import Role
from causeline.sandbox.trace import Event, name_of
from causeline.source.queries import (
    Loop,
    called,
    called_method,
    is_call_of,
    is_stored,
    mentions,
    names_a_pair,
)
from causeline.stages.cause.builtins.origins import stray_comma
from causeline.stages.cause.builtins.stopping import base_case_for
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.story import path_to, path_to_input, path_to_method, with_steps
from causeline.stages.cause.trail import follow, items_put_in, maker_of, put_into
from causeline.stages.rules.kinds import PLAIN_KINDS, term_for

_CANNOT_ADD = re.compile(r"unsupported operand type\(s\) for \+: '(?:int|float)' and '(\w+)'")
_CANNOT_JOIN = re.compile(r"sequence item \d+: expected str instance, (\w+) found")


def blame_index(context: CrashContext) -> Mistake | None:
    match context.node, context.trace.operands(context.node):
        case ast.Subscript(), [items, index] if items.value.length is not None and index.value.kind == "int":
            facts: dict[str, Fact] = {
                "owner": context.code(items.node),
                "items": items.value.text,
                "index": index.value.text,
                "length": items.value.length,
                "last": items.value.length - 1,
            }
            cause, variant, path = _why_out_of_range(context, items, index)
            if variant.startswith(("recursion", "guard")) and cause:
                facts["test"] = context.code(cause)
            return with_steps(context, context.blame("no-such-position", cause, variant, **facts), path)
        case ast.Call(ast.Attribute(attr="pop")), [items, *_] if items.value.length == 0:
            owner = context.code(items.node)
            loops = context.scopes.enclosing(context.node, ast.While)
            test = next((loop.test for loop in loops if owner in context.code(loop.test)), None)
            mistake = context.blame("no-such-position", test, "pop-loop" if test else "pop", owner=owner)
            return with_steps(context, mistake, [])
    return None


def _why_out_of_range(
    context: CrashContext, items: Event, index: Event
) -> tuple[ast.AST | None, str, list[Event]]:
    """Return the cause of an IndexError, the message variant, and the events to show as steps."""
    trace = context.trace
    history = follow(trace, items)
    counting = path_to(
        trace, index, lambda each: _loop_counted_by(context, each) is not None, _is_a_step_of_counting
    )
    loop = _loop_counted_by(context, counting[-1]) if counting else None
    changes = [
        event
        for event, earlier in pairwise(history)
        if event.role is Role.CHANGED and (event.value.length or 0) < (earlier.value.length or 0)
    ]
    has_shrunk = bool(changes)
    if has_shrunk and loop and loop in context.scopes.ancestors(changes[0].node):
        return context.scopes.statement_of(changes[0].node), "shrunk", history[:3]
    is_empty = items.value.length == 0
    for passed in (history, *(follow(trace, each) for each in (index, *trace.operands(index.node)))):
        is_moving = len({each.value.text for each in trace.history(passed[0].node)}) != 1 or is_empty
        if is_moving and not loop and (test := base_case_for(context, passed)):
            return test, "recursion-empty" if is_empty else "recursion", passed[:3]
    if is_empty:
        variant = "fill" if is_stored(context.node) else "empty"
        return (changes[0].node if has_shrunk else None), variant, history
    match index.node:
        case ast.BinOp(ast.BinOp(op=ast.Mult()), ast.Add()):  # As for a grid's cell: the formula is off.
            return None, "", counting
    trail = follow(trace, index)
    if called(trail[-1].node) == "randint" and index.value.text == str(items.value.length):
        return trail[-1].node, "randint", trail
    if guard := _loose_guard(context, index):
        return guard, "guard", trail
    if isinstance(loop, ast.For):
        looped = trace.value_of(loop.iter)
        if looped and looped.identity == items.identity:
            return loop.iter, "item", counting
        # A loop over a list of steps or offsets doesn't go on to higher and higher positions.
        if not looped or looped.value.kind not in ("list", "tuple", "dict", "set", "str"):
            return loop.iter, "loop", counting
    elif loop:
        return loop.test, "loop", counting
    if isinstance(index.node, ast.Constant) and (path := path_to_method(trace, items, "split")):
        return path[-1].node, "split", path
    is_negative = index.value.text.startswith("-")
    return None, "negative" if is_negative else "", trail


def _loose_guard(context: CrashContext, index: Event) -> ast.expr | None:
    """Return an `if`'s test around the crash that lets the position be as large as a length."""
    guards = (each for each in context.scopes.enclosing(context.node, ast.If) if _is_in_body(context, each))
    comparisons = (part for each in guards for part in ast.walk(each.test) if isinstance(part, ast.Compare))
    position = context.code(index.node)
    for part in comparisons:
        for sign, (left, right) in zip(part.ops, pairwise([part.left, *part.comparators]), strict=True):
            if isinstance(sign, ast.LtE) and context.code(left) == position and is_call_of(right, "len"):
                return part
    return None


def _is_in_body(context: CrashContext, statement: ast.If) -> bool:
    return any(each in statement.body for each in (context.node, *context.scopes.ancestors(context.node)))


def _is_a_step_of_counting(event: Event) -> bool:
    return event.value.kind == "int" and not isinstance(event.node, ast.Call | ast.Subscript | ast.arg)


def _loop_counted_by(context: CrashContext, event: Event) -> Loop | None:
    """Return the loop around the crash whose counter this event assigns, if there is one."""
    if event.role is not Role.BOUND:
        return None
    statement = context.scopes.statement_of(event.node)
    for loop in context.scopes.ancestors(context.node):
        if isinstance(loop, ast.For) and loop is statement:
            return loop
        is_tested = isinstance(loop, ast.While) and mentions(loop.test, name_of(event))
        if isinstance(loop, ast.While) and is_tested and loop in context.scopes.ancestors(statement):
            return loop
    return None


def blame_key(context: CrashContext) -> Mistake | None:
    node = context.node.target if isinstance(context.node, ast.AugAssign) else context.node
    match node, context.trace.operands(node):
        case ast.Subscript() | ast.Call(), [table, key] if table.value.kind == "dict":
            pass
        case _:
            return None
    keys, wanted = table.value.members or table.value.items, key.value.text
    facts: dict[str, Fact] = {"owner": context.code(table.node), "key": wanted, "keys": ", ".join(keys)}
    if len(keys) < (table.value.length or 0):
        facts["keys"] = ", ".join((*keys, "…"))
    history = follow(context.trace, table)
    for later, earlier in pairwise(history):
        if later.role is Role.CHANGED and wanted in earlier.value.items and wanted not in later.value.items:
            return with_steps(context, context.blame("key-removed", later.node, **facts), [later, earlier])
    if any(each.replace("\\ufeff", "") == wanted for each in keys):
        return context.blame("missing-key", None, "byte-order-mark", **facts)
    near = near_key(wanted, keys)
    if near and near == wanted.strip("'") and (path := path_to_input(context.trace, key)):
        return with_steps(context, context.blame("text-as-key", path[-1].node, **facts, near=near), path)
    variant = "near" if near else "" if keys else "empty"
    mistake = context.blame("missing-key", None, variant, **facts, near=near or "")
    return with_steps(context, mistake, follow(context.trace, key))


def blame_items(context: CrashContext) -> Mistake | None:
    """Explain a `sum` or `join` over items of the wrong kind."""
    call, message = context.node, context.crash.message
    if not isinstance(call, ast.Call) or not call.args:
        return None
    is_sum = is_call_of(call, "sum")
    is_join = called_method(call) == "join"
    found = _CANNOT_ADD.match(message) if is_sum else _CANNOT_JOIN.match(message) if is_join else None
    items = context.trace.value_of(call.args[0])
    if not found or (items and items.value.kind in ("str", "dict")):
        return None
    kind, history = found[1], context.trail_of(call.args[0])
    facts: dict[str, Fact] = {"value": context.code(call.args[0]), "kind": term_for(kind)}
    put = (
        (each for each in items_put_in(context.trace, items) if each.value.kind == kind)
        if items
        else iter(())
    )
    item = next(put, None)
    if item and (comma := stray_comma(context, item.node, item)):
        return comma
    if is_join:
        return with_steps(context, context.blame("wrong-items", None, "join", **facts), history)
    if kind not in (*PLAIN_KINDS, "NoneType"):
        return with_steps(context, context.blame("wrong-items", None, "objects", **facts), history)
    text = (item or items) if kind == "str" else None
    if text and (path := path_to_input(context.trace, text)):
        mistake = context.blame("text-as-number", path[-1].node, "items", **facts)
        return with_steps(context, mistake, [*history[:2], *path] if item else path)
    trail = follow(context.trace, item) if item else history
    source = _source_of_item(context, trail) if item else _source_of_items(context, trail) if text else None
    mistake = context.blame("wrong-items", source, "text" if text and source else "", **facts)
    return with_steps(context, mistake, trail)


def _source_of_item(context: CrashContext, trail: list[Event]) -> ast.AST | None:
    """Return the constant that an item is, or else where it was stored, but never the failing line."""
    here, maker = context.scopes.statement_of(context.node), maker_of(trail)
    stores = (each.node for each in trail if each.role is Role.READ and put_into(context.scopes, each.node))
    places = [maker.node] if maker and isinstance(maker.node, ast.Constant) else stores
    return next((each for each in places if context.scopes.statement_of(each) is not here), None)


def _source_of_items(context: CrashContext, trail: list[Event]) -> ast.AST | None:
    """Return the call that made a list of texts in one go, as `split` and `readlines` do."""
    maker = maker_of(trail)
    is_full = maker and maker.value.length != 0 and isinstance(maker.node, ast.Call)
    return maker.node if maker and is_full else None


def blame_keys(context: CrashContext) -> Mistake | None:
    """Explain a loop that unpacks a dictionary's keys as if they were pairs of key and value."""
    loop = context.node if isinstance(context.node, ast.For) else context.scopes.parent.get(context.node)
    if not isinstance(loop, ast.For | ast.comprehension) or "unpack" not in context.crash.message:
        return None
    looped = context.trace.value_of(loop.iter)
    if context.node not in (loop, loop.target) or not names_a_pair(loop) or not looped:
        return None
    if looped.value.kind not in ("dict", "defaultdict", "Counter", "OrderedDict"):
        return None
    has_tuple_keys = any(key.startswith("(") for key in looped.value.items)
    return None if has_tuple_keys else context.blame("unpacked-key", loop.iter, owner=context.code(loop.iter))
