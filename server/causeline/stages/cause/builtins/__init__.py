"""Finds the causes of crashes on Python's own values. Each module explains a few exceptions."""

from collections.abc import Callable, Mapping, Sequence

from causeline.core import Mistake
from causeline.stages.cause.builtins import (
    contents,
    control_flow,
    files,
    grids,
    kinds,
    lookups,
    modules,
    objects,
    origins,
    special_methods,
    used_up,
    windows,
)
from causeline.stages.cause.crash_context import CrashContext

# For each exception, the first function that returns a mistake wins.
_BY_EXCEPTION: Mapping[str, Sequence[Callable[[CrashContext], Mistake | None]]] = {
    "TypeError": [
        special_methods.blame_result,
        files.blame_mode,
        lookups.blame_keys,
        lookups.blame_items,
        objects.blame_call,
        files.blame_written,
        kinds.blame,
    ],
    "AttributeError": [modules.blame_shadowing, kinds.blame],
    "IndexError": [grids.blame_swap, lookups.blame_index],
    "KeyError": [origins.blame_comma, lookups.blame_key],
    "ValueError": [
        special_methods.blame_result,
        origins.blame_format,
        lookups.blame_keys,
        files.blame_closed,
        contents.blame_content,
    ],
    "UnsupportedOperation": [files.blame_mode],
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
    answers = (
        blame(context)
        for blame in (windows.blame, used_up.blame_used_up, *_BY_EXCEPTION.get(context.crash.exception, ()))
    )
    return next(filter(None, answers), None)
