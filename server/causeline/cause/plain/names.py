"""A variable whose assignment was skipped."""

import ast

from causeline.cause.scene import Scene
from causeline.mistake import Mistake
from causeline.rules.name_slips import turning_away


def blame(scene: Scene) -> Mistake | None:
    reads = (
        node
        for node in ast.walk(scene.node)
        if isinstance(node, ast.Name) and repr(node.id) in scene.crash.message
    )
    use = next(reads, scene.node)
    variable = scene.scopes.variable.get(use)
    found = variable and turning_away(
        scene.scopes, variable, use, lambda test: bool(scene.trace.value_of(test))
    )
    if not variable or not found:
        return None
    header, variant, line = found
    return scene.blame(
        "assignment-skipped", header, variant, name=variable.name, assigned_line=line, test=scene.code(header)
    )
