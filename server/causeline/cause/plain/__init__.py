"""Causes of crashes on Python's own values. Each module explains some exceptions."""

from collections.abc import Callable, Mapping, Sequence

from causeline.cause.plain import (
    contents,
    encodings,
    files,
    items,
    kinds,
    lookups,
    names,
    objects,
    outside,
    recursion,
)
from causeline.cause.scene import Scene
from causeline.mistake import Mistake

# The first that has an answer wins.
_BY_EXCEPTION: Mapping[str, Sequence[Callable[[Scene], Mistake | None]]] = {
    "TypeError": [items.blame_keys, items.blame_items, objects.blame_call, files.blame_written, kinds.blame],
    "AttributeError": [outside.blame_shadowing, kinds.blame],
    "IndexError": [lookups.blame_index],
    "KeyError": [lookups.blame_key],
    "ValueError": [items.blame_keys, files.blame_closed, contents.blame_content],
    "UnicodeDecodeError": [encodings.blame_encoding],
    "ZeroDivisionError": [contents.blame_zero],
    "AssertionError": [contents.blame_assertion],
    "NameError": [names.blame],
    "UnboundLocalError": [names.blame],
    "RecursionError": [recursion.blame],
    "FileNotFoundError": [outside.blame_file],
    "ModuleNotFoundError": [outside.blame_shadowing, outside.blame_module],
    "ImportError": [outside.blame_shadowing],
}


def blame_plain(scene: Scene) -> Mistake | None:
    answers = (blame(scene) for blame in _BY_EXCEPTION.get(scene.crash.exception, ()))
    return next(filter(None, answers), None)
