"""A variable whose assignment was skipped."""

import ast

from causeline.cause.scene import Scene
from causeline.mistake import Mistake


def blame(scene: Scene) -> Mistake | None:
    scopes = scene.scopes
    reads = (
        node
        for node in ast.walk(scene.node)
        if isinstance(node, ast.Name) and repr(node.id) in scene.crash.message
    )
    variable = scopes.variable.get(next(reads, scene.node))
    if variable is None:
        return None
    line, around = scene.plain.effect.line, set(scopes.ancestors(scene.node))
    for binding in reversed([node for node in variable.bindings if getattr(node, "lineno", line) < line]):
        deciding = [
            n
            for n in scopes.ancestors(binding)
            if isinstance(n, ast.If | ast.For | ast.While) and n not in around
        ]
        # Of nested tests, the innermost that was reached is the one that turned away.
        headers = (node.iter if isinstance(node, ast.For) else node.test for node in deciding)
        if header := next((node for node in headers if scene.trace.value_of(node)), None):
            variant = "" if isinstance(scopes.parent[header], ast.If) else "loop"
            assigned_line = getattr(binding, "lineno", line)
            return scene.blame(
                "assignment-skipped",
                header,
                variant,
                name=variable.name,
                assigned_line=assigned_line,
                test=scene.code(header),
            )
    return None
