"""A collection that is right in itself, but whose items aren't what the program takes them for."""

import ast
import re

from causeline.cause.plain.texts import way_to_file, way_to_input
from causeline.cause.scene import Scene
from causeline.cause.story import told
from causeline.cause.trace import Event
from causeline.flow.expressions import is_call_of
from causeline.mistake import Fact, Mistake, Term
from causeline.rules.checks.unpacked_key import names_a_pair
from causeline.run.guarded import Role

_CANNOT_ADD = re.compile(r"unsupported operand type\(s\) for \+: '(?:int|float)' and '(\w+)'")
_CANNOT_JOIN = re.compile(r"sequence item \d+: expected str instance, (\w+) found")
_KIND_TERMS = {"NoneType": "none"} | {
    k: k for k in ("bool", "int", "float", "str", "list", "tuple", "dict", "set")
}


def blame_items(scene: Scene) -> Mistake | None:
    call, message = scene.node, scene.crash.message
    if not isinstance(call, ast.Call) or not call.args:
        return None
    is_sum = is_call_of(call, "sum")
    is_join = getattr(call.func, "attr", None) == "join"
    found = _CANNOT_ADD.match(message) if is_sum else _CANNOT_JOIN.match(message) if is_join else None
    items = scene.trace.value_of(call.args[0])
    if not found or (items and items.value.kind in ("str", "dict")):
        return None
    kind, history = found[1], scene.trace.lineage(items) if items else []
    facts: dict[str, Fact] = {
        "value": scene.code(call.args[0]),
        "kind": Term(f"kind.{_KIND_TERMS.get(kind, 'other')}"),
    }
    if is_join:
        return told(scene, scene.blame("wrong-items", None, "join", **facts), history)
    if items and kind == "str" and (path := way_to_input(scene.trace, items)):
        return told(scene, scene.blame("text-as-number", path[-1].node, "items", **facts), path)
    added = _adding(scene, history, kind)
    if not added and history and kind == "str":
        added = (way_to_file(scene.trace, history[0]) or history)[-1].node
    return told(scene, scene.blame("wrong-items", added, "text" if kind == "str" else "", **facts), history)


def _adding(scene: Scene, history: list[Event], kind: str) -> ast.AST | None:
    """The first statement that put a value of that kind into the collection."""
    for event in reversed(history):
        statement = scene.scopes.statement_of(event.node)
        if event.role is Role.CHANGED and isinstance(statement, ast.Expr | ast.Assign):
            parts = (
                getattr(statement.value, "args", []) if isinstance(statement, ast.Expr) else [statement.value]
            )
            given = scene.trace.value_of(parts[-1], event) if parts else None
            if given and given.value.kind == kind:
                return statement
    return None


def blame_keys(scene: Scene) -> Mistake | None:
    loop = scene.node if isinstance(scene.node, ast.For) else scene.scopes.parent.get(scene.node)
    if not isinstance(loop, ast.For | ast.comprehension) or "unpack" not in scene.crash.message:
        return None
    looped = scene.trace.value_of(loop.iter)
    if scene.node not in (loop, loop.target) or not names_a_pair(loop) or not looped:
        return None
    if looped.value.kind not in ("dict", "defaultdict", "Counter", "OrderedDict"):
        return None
    has_tuple_keys = any(key.startswith("(") for key in looped.value.items)
    return None if has_tuple_keys else scene.blame("unpacked-key", loop.iter, owner=scene.code(loop.iter))
