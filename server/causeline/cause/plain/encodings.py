"""A data file that was saved in another encoding than it is read in."""

import ast
import re

from causeline.cause.scene import Scene
from causeline.flow.expressions import called
from causeline.mistake import Mistake

_READERS = ("open", "read_text", "read_csv", "read_table", "read_json", "loadtxt", "genfromtxt")
_UNDECODABLE = re.compile(r"'(?P<codec>[\w-]+)' codec can't decode(?P<mark> byte 0xf[ef] in position 0:)?")
_WRITING_MODE = re.compile(r"[wax][bt+]*")


def blame_encoding(scene: Scene) -> Mistake | None:
    found = _UNDECODABLE.match(scene.crash.message) if scene.crash.exception == "UnicodeDecodeError" else None
    if not found or called(scene.node) in ("decode", "str"):
        return None
    behind = scene.trace.upstream(*scene.trace.operands(scene.node))
    nodes = (scene.node, *(event.node for event in (*behind, *reversed(scene.trace.events))))
    if not (reading := next(filter(_opens_for_reading, nodes), None)):
        return None
    variant = "utf-16" if found["mark"] else "" if found["codec"].startswith("utf-8") else "local"
    return scene.blame("file-encoding", reading, variant)


def _opens_for_reading(node: ast.AST) -> bool:
    texts = (part.value for part in ast.walk(node) if isinstance(part, ast.Constant))
    return called(node) in _READERS and not any(_WRITING_MODE.fullmatch(str(text)) for text in texts)
