"""Which file a call reads, and whether that is there to be read."""

import ast
from collections.abc import Sequence
from pathlib import Path

from causeline.core import near_word
from causeline.source.inference.faults import Fault
from causeline.source.inference.libraries.arguments import Call
from causeline.source.inference.libraries.disk import Disk
from causeline.source.inference.libraries.knowledge import matches
from causeline.source.inference.libraries.paths import path_of
from causeline.source.queries import called


def file_to_read(call: Call, disk: Disk, earlier: Sequence[ast.Call], foreign: set[str]) -> Path | None:
    """Return the file that a call reads, if it is known. Raises a Fault if there is none.

    `earlier` are calls that may have been made before, and `foreign` the names from unknown modules.
    """
    first = call.get("filepath_or_buffer:0") or call.get("io") or call.need("fname")
    if not (name := path_of(first).text):
        return None
    if any(_may_make(node, name) for node in earlier):
        return None
    if disk.lacks(name) and not any(_first_name(node) in foreign for node in earlier):
        # NumPy also tries the name with the ending of a packed file.
        others = disk.neighbours(name)
        if not any(each.startswith(f"{name}.") for each in others) or called(call.node).startswith("read_"):
            if script := disk.writer_of(name):
                fault = Fault(
                    "FileNotFoundError", "data-file-missing", "unwritten", name=repr(name), script=script
                )
                raise fault.about(name)
            moved = (each for each in others if Path(each).name == Path(name).name)
            near = next(moved, None) or near_word(name, others)
            facts = {"name": repr(name), "near": repr(near)}
            raise Fault("FileNotFoundError", "data-file-missing", "near" if near else "", **facts).about(name)
    return disk.find(name)


def may_touch_files(call: ast.Call, foreign: set[str]) -> bool:
    return _may_make(call, "") or _first_name(call) in foreign


def _first_name(call: ast.Call) -> str:
    node = call.func
    while isinstance(node, ast.Attribute):
        node = node.value
    return getattr(node, "id", "")


def _may_make(call: ast.Call, name: str) -> bool:
    """Whether a call might write the file, or change where it is looked for."""
    function = called(call)
    if matches("files", "changers", function) or _first_name(call) in ("shutil", "subprocess"):
        return True
    if function == "open":
        modes = [*call.args[1:2], *(each.value for each in call.keywords if each.arg == "mode")]
        is_writing = any(getattr(mode, "value", None) not in ("r", "rb", "rt") for mode in modes)
        # A path's own `open` has the mode first.
        if isinstance(call.func, ast.Attribute) or not is_writing:
            return isinstance(call.func, ast.Attribute)
    elif (_first_name(call), function) in (("os", "rename"), ("os", "replace")):
        return True
    elif not matches("files", "makers", function):
        return False
    match call.args:
        case [ast.Constant(str(target)), *_] if not function.startswith("write"):
            return Path(name).stem.casefold() in target.casefold()
    return True
