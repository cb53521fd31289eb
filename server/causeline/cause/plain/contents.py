"""A value of the right kind whose content doesn't fit."""

import ast
import re
from dataclasses import replace

from causeline.cause.plain.texts import way_to_input, way_to_method
from causeline.cause.scene import Scene
from causeline.cause.story import told, tried
from causeline.cause.trace import Event
from causeline.mistake import Mistake
from causeline.rules.paths import is_never_changed

_NOT_A_NUMBER = re.compile(
    r"(?:invalid literal for int\(\) with base 10|could not convert string to float): (.*)"
)
_UNPACKING = re.compile(r"(too many|not enough) values to unpack \(expected (?:at least )?(\d+)")
_SEVERAL_NUMBERS = re.compile(r"'\s*-?[\d.]+(\s*[,; ]\s*-?[\d.]+)+\s*'")


def blame_content(scene: Scene) -> Mistake | None:
    operands, message = scene.trace.operands(scene.node), scene.crash.message
    if found := _NOT_A_NUMBER.match(message):
        return _not_a_number(scene, found[1], operands)
    if found := _UNPACKING.match(message):
        return _unpacking(scene, found[1].replace(" ", "-"), int(found[2]))
    match scene.node, operands:
        case ast.Call(ast.Attribute(attr="index" | "remove")), [items, wanted, *_]:
            facts = {"owner": scene.code(items.node), "items": items.value.text, "value": wanted.value.text}
            is_text = wanted.value.text.strip("'") in items.value.items and way_to_input(scene.trace, wanted)
            cause = is_text[-1].node if is_text else None
            return told(
                scene, scene.blame("not-in-there", cause, "text" if is_text else "", **facts), is_text or []
            )
        case ast.Call(ast.Name(id="max" | "min" as function)), [_, items] if items.value.length == 0:
            history = scene.trace.lineage(items)
            return told(
                scene,
                scene.blame("nothing-to-compare", None, function=function, owner=scene.code(items.node)),
                history,
            )
    return None


def _not_a_number(scene: Scene, text: str, operands: list[Event]) -> Mistake:
    given = next((event for event in operands if event.value.text == text), None)
    if _SEVERAL_NUMBERS.fullmatch(text):
        path = way_to_method(scene.trace, given, "split") if given else []
        cause = path[-1].node if path else None
        return told(scene, scene.blame("not-a-number", cause, "several", value=text), path)
    is_decimal = re.fullmatch(r"'-?\d+\.\d*'", text)
    variant = "decimal" if is_decimal else "" if text.strip("'\\n ") else "empty"
    return told(
        scene,
        scene.blame("not-a-number", None, variant, value=text),
        scene.trace.lineage(given) if given else [],
    )


def _unpacking(scene: Scene, variant: str, expected: int) -> Mistake:
    statement = scene.scopes.statement_of(scene.node)
    given = scene.trace.value_of(statement.value) if isinstance(statement, ast.Assign) else None
    if given is None or given.value.length is None:
        return scene.blame("unpacking", None, variant, expected=expected)
    history = scene.trace.lineage(given)
    facts = {"value": given.value.text, "count": str(given.value.length), "expected": str(expected)}
    is_returned = isinstance(scene.scopes.parent[history[-1].node], ast.Return)
    cause = history[-1].node if is_returned else None
    return told(
        scene,
        scene.blame("unpacking", cause, "text" if given.value.kind == "str" else "counted", **facts),
        history,
    )


def blame_zero(scene: Scene) -> Mistake | None:
    divisor_node = getattr(scene.node, "right", None) or getattr(scene.node, "value", None)
    if (
        not isinstance(scene.node, ast.BinOp | ast.AugAssign)
        or not divisor_node
        or not (divisor := scene.trace.value_of(divisor_node))
    ):
        return None
    history = scene.trace.lineage(divisor)
    maker = history[-1]
    match maker.node, scene.trace.operands(maker.node, maker):
        case ast.Call(ast.Name(id="len")), [_, items]:
            history += scene.trace.lineage(items)
            return told(
                scene,
                scene.blame(
                    "divides-by-zero",
                    None,
                    "empty",
                    given=scene.code(divisor.node),
                    owner=scene.code(items.node),
                ),
                history,
            )
    # A zero that was typed in or passed by a test is nobody's slip: the division has to expect it.
    is_made_here = not isinstance(maker.node, ast.Call | ast.arg)
    variant = "stays-zero" if is_never_changed(scene.scopes, divisor.node) else ""
    return told(
        scene,
        scene.blame(
            "divides-by-zero", maker.node if is_made_here else None, variant, given=scene.code(divisor.node)
        ),
        history,
    )


def blame_assertion(scene: Scene) -> Mistake | None:
    statement = scene.scopes.statement_of(scene.node)
    if not isinstance(statement, ast.Assert):
        return None
    test = replace(scene, node=statement.test)
    operands = [
        event for event in scene.trace.operands(statement.test) if not isinstance(event.node, ast.Constant)
    ]
    mistake = scene.blame(
        "failed-assert",
        None,
        "" if tried(test) != scene.code(statement.test) else "plain",
        test=scene.code(statement.test),
    )
    return told(test, mistake, scene.trace.lineage(operands[0]) if operands else [])
