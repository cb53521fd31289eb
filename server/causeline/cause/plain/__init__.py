"""Causes of crashes on Python's own values. Each module explains some exceptions."""

from collections.abc import Callable, Mapping

from causeline.cause.plain import contents, kinds, lookups, names, outside, recursion
from causeline.cause.scene import Scene
from causeline.mistake import Mistake

_BY_EXCEPTION: Mapping[str, Callable[[Scene], Mistake | None]] = {
    "TypeError": kinds.blame,
    "AttributeError": kinds.blame,
    "IndexError": lookups.blame_index,
    "KeyError": lookups.blame_key,
    "ValueError": contents.blame_content,
    "ZeroDivisionError": contents.blame_zero,
    "AssertionError": contents.blame_assertion,
    "NameError": names.blame,
    "UnboundLocalError": names.blame,
    "RecursionError": recursion.blame,
    "FileNotFoundError": outside.blame_file,
    "ModuleNotFoundError": outside.blame_module,
}


def blame_plain(scene: Scene) -> Mistake | None:
    blame = _BY_EXCEPTION.get(scene.crash.exception)
    return blame(scene) if blame else None
