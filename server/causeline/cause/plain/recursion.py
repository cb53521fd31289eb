"""A recursion that passes its base case by."""

import ast

from causeline.cause.scene import Scene
from causeline.mistake import Mistake
from causeline.run.guarded import Role


def blame(scene: Scene) -> Mistake | None:
    function = scene.scopes.scope_of[scene.node].frame.node
    if not isinstance(function, ast.FunctionDef):
        return None
    histories = [scene.trace.history(parameter, Role.BOUND) for parameter in function.args.args]
    if not all(len(history) > 2 for history in histories):
        return None
    # The very last call may have been cut short before all its parameters were seen.
    first, last = (
        f"{function.name}({', '.join(history[index].value.text for history in histories)})"
        for index in (0, -2)
    )
    is_stuck = all(history[-2].value == history[-3].value for history in histories)
    return scene.blame(
        "runaway-recursion", None, "stuck" if is_stuck else "", function=function.name, first=first, last=last
    )
