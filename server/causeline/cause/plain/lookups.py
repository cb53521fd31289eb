"""A position or a key that isn't there."""

import ast
from itertools import pairwise

from causeline.cause.plain.texts import way_to_input, way_to_method
from causeline.cause.scene import Scene
from causeline.cause.story import path_to, told
from causeline.cause.trace import Event, name_of
from causeline.mistake import Fact, Mistake
from causeline.rules.paths import mentions
from causeline.run.guarded import Role
from causeline.spelling import near_key


def blame_index(scene: Scene) -> Mistake | None:
    match scene.node, scene.trace.operands(scene.node):
        case ast.Subscript(), [items, index] if items.value.length is not None and index.value.kind == "int":
            facts: dict[str, Fact] = {
                "owner": scene.code(items.node),
                "items": items.value.text,
                "index": index.value.text,
                "length": items.value.length,
                "last": items.value.length - 1,
            }
            cause, variant, path = _why_out_of_range(scene, items, index)
            return told(scene, scene.blame("no-such-position", cause, variant, **facts), path)
        case ast.Call(ast.Attribute(attr="pop")), [items, *_] if items.value.length == 0:
            return told(scene, scene.blame("no-such-position", None, "pop", owner=scene.code(items.node)), [])
    return None


def _why_out_of_range(scene: Scene, items: Event, index: Event) -> tuple[ast.AST | None, str, list[Event]]:
    trace = scene.trace
    history = trace.lineage(items)
    counting = path_to(
        trace, index, lambda each: _loop_counted_by(scene, each) is not None, _is_a_step_of_counting
    )
    loop = _loop_counted_by(scene, counting[-1]) if counting else None
    changes = [event for event in history if event.role is Role.CHANGED]
    has_shrunk = changes and any((event.value.length or 0) > (items.value.length or 0) for event in history)
    if has_shrunk and loop and loop in scene.scopes.ancestors(changes[0].node):
        return scene.scopes.statement_of(changes[0].node), "shrunk", history[:3]
    if items.value.length == 0:
        is_stored = isinstance(getattr(scene.node, "ctx", None), ast.Store)
        return (changes[0].node if has_shrunk else None), "fill" if is_stored else "empty", history
    if isinstance(loop, ast.For):
        looped = trace.value_of(loop.iter)
        return loop.iter, "item" if looped and looped.identity == items.identity else "loop", counting
    if loop:
        return loop.test, "loop", counting
    if isinstance(index.node, ast.Constant) and (path := way_to_method(trace, items, "split")):
        return path[-1].node, "split", path
    return None, "", trace.lineage(index)


def _is_a_step_of_counting(event: Event) -> bool:
    return event.value.kind == "int" and not isinstance(event.node, ast.Call | ast.Subscript | ast.arg)


def _loop_counted_by(scene: Scene, event: Event) -> ast.For | ast.While | None:
    """The loop around the failure that gave a variable this value, or that tests it."""
    if event.role is not Role.BOUND:
        return None
    statement = scene.scopes.statement_of(event.node)
    for loop in scene.scopes.ancestors(scene.node):
        if isinstance(loop, ast.For) and loop is statement:
            return loop
        is_tested = isinstance(loop, ast.While) and mentions(loop.test, name_of(event))
        if isinstance(loop, ast.While) and is_tested and loop in scene.scopes.ancestors(statement):
            return loop
    return None


def blame_key(scene: Scene) -> Mistake | None:
    node = scene.node.target if isinstance(scene.node, ast.AugAssign) else scene.node
    match node, scene.trace.operands(node):
        case ast.Subscript() | ast.Call(), [table, key] if table.value.kind == "dict":
            pass
        case _:
            return None
    keys, wanted = table.value.members or table.value.items, key.value.text
    facts: dict[str, Fact] = {"owner": scene.code(table.node), "key": wanted, "keys": ", ".join(keys)}
    history = scene.trace.lineage(table)
    for later, earlier in pairwise(history):
        if later.role is Role.CHANGED and wanted in earlier.value.items and wanted not in later.value.items:
            return told(scene, scene.blame("key-removed", later.node, **facts), [later, earlier])
    if any(each.replace("\\ufeff", "") == wanted for each in keys):
        return scene.blame("missing-key", None, "byte-order-mark", **facts)
    near = near_key(wanted, keys)
    if near and near == wanted.strip("'") and (path := way_to_input(scene.trace, key)):
        return told(scene, scene.blame("text-as-key", path[-1].node, **facts, near=near), path)
    variant = "near" if near else "" if keys else "empty"
    return told(
        scene, scene.blame("missing-key", None, variant, **facts, near=near or ""), scene.trace.lineage(key)
    )
