"""Finds the causes of crashes on Python's own values. Each module explains a few exceptions."""

from collections.abc import Callable, Mapping, Sequence

from causeline.core import Mistake
from causeline.stages.cause.builtins import (
    contents,
    control_flow,
    files,
    kinds,
    lookups,
    modules,
    objects,
    windows,
)
from causeline.stages.cause.crash_context import CrashContext

# For each exception, the first function that returns a mistake wins.
_BY_EXCEPTION: Mapping[str, Sequence[Callable[[CrashContext], Mistake | None]]] = {
    "TypeError": [
        lookups.blame_keys,
        lookups.blame_items,
        objects.blame_call,
        files.blame_written,
        kinds.blame,
    ],
    "AttributeError": [modules.blame_shadowing, kinds.blame],
    "IndexError": [lookups.blame_index],
    "KeyError": [lookups.blame_key],
    "ValueError": [lookups.blame_keys, files.blame_closed, contents.blame_content],
    "UnicodeDecodeError": [files.blame_encoding],
    "ZeroDivisionError": [contents.blame_zero],
    "AssertionError": [contents.blame_assertion],
    "NameError": [control_flow.blame_unset],
    "UnboundLocalError": [control_flow.blame_unset],
    "RecursionError": [control_flow.blame_recursion],
    "FileNotFoundError": [files.blame_file],
    "ModuleNotFoundError": [modules.blame_shadowing, modules.blame_module],
    "ImportError": [modules.blame_shadowing],
}


def blame_builtins(context: CrashContext) -> Mistake | None:
    """Return the crash as a mistake with its cause, or None if no module here can explain it."""
    answers = (blame(context) for blame in (windows.blame, *_BY_EXCEPTION.get(context.crash.exception, ())))
    return next(filter(None, answers), None)
