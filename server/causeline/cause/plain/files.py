"""An open file that can't do what it is asked."""

import ast
import re

from causeline.cause.scene import Scene
from causeline.cause.story import told
from causeline.mistake import Mistake
from causeline.run.guarded import Role

_FILE_KINDS = ("TextIOWrapper", "BufferedReader", "BufferedWriter", "StringIO")
_NOT_ONE_TEXT = re.compile(r"write\(\) (?:argument must be str, not|(takes exactly one argument))")


def blame_closed(scene: Scene) -> Mistake | None:
    if "closed file" not in scene.crash.message:
        return None
    trace = scene.trace
    used = [*filter(None, [trace.value_of(scene.node)]), *trace.operands(scene.node)]
    file = next((event for event in trace.upstream(*used) if event.value.kind in _FILE_KINDS), None)
    touches = (
        e for e in reversed(trace.events) if file and e.identity == file.identity and e.role is not Role.READ
    )
    for event in touches:
        match statement := scene.scopes.statement_of(event.node):
            case ast.Expr(ast.Call(ast.Attribute(attr="close"))):
                return scene.blame("closed-file", statement)
            case ast.With():
                return scene.blame("closed-file", None, "with", with_line=statement.lineno)
    return scene.blame("closed-file", None, "somewhere")


def blame_written(scene: Scene) -> Mistake | None:
    found = _NOT_ONE_TEXT.search(scene.crash.message)
    match scene.node:
        case ast.Call(ast.Attribute(attr="write"), [given, *others]) if found:
            if found[1] or others:
                return scene.blame("write-needs-text", None, "several")
            event = scene.trace.value_of(given)
            mistake = scene.blame("write-needs-text", value=scene.code(given))
            return told(scene, mistake, scene.trace.lineage(event) if event else [])
    return None
