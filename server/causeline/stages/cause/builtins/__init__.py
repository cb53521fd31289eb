"""Finds the causes of crashes on Python's own values. Each module explains a few exceptions."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from causeline.core import Mistake
from causeline.stages.cause.builtins import (
    contents,
    control_flow,
    files,
    grids,
    kinds,
    lookups,
    modules,
    names,
    objects,
    origins,
    special_methods,
    used_up,
    windows,
)
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.patterns import blame_by_table, fallback, with_pythons_words
from causeline.stages.cause.patterns.calls import blame_misfit
from causeline.stages.cause.patterns.raises import blame_raise

# For each exception, the first function that returns a mistake wins.
_BY_EXCEPTION: Mapping[str, Sequence[Callable[[CrashContext], Mistake | None]]] = {
    "TypeError": [
        special_methods.blame_result,
        files.blame_mode,
        origins.blame_update,
        lookups.blame_keys,
        lookups.blame_items,
        objects.blame_call,
        files.blame_written,
        names.blame_hidden,
        names.blame_called_early,
        names.blame_pair,
        kinds.blame,
    ],
    "AttributeError": [names.blame_hidden, kinds.blame, objects.blame_unseen_member],
    "IndexError": [grids.blame_swap, lookups.blame_index],
    "KeyError": [origins.blame_comma, lookups.blame_key],
    "ValueError": [
        special_methods.blame_result,
        origins.blame_format,
        origins.blame_update,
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
    "ModuleNotFoundError": [modules.blame_module],
}


# Explanations that only name the kinds of value. Where they lead to no other line, a table may know more.
_GENERAL = {
    "wrong-kind": ("", "argument", "arguments", "index", "items", "key", "membership", "position"),
    "unknown-attribute": ("",),
    "no-such-member": ("", "unset", "listed", "kind"),
}


def blame_builtins(context: CrashContext) -> Mistake | None:
    """Return the crash as a mistake with its cause, or else with its values, or None if neither is known."""
    explainers: Sequence[Callable[[CrashContext], Mistake | None]] = (
        windows.blame,
        modules.blame_shadowing,
        modules.blame_version,
        used_up.blame_used_up,
        blame_misfit,
        partial(blame_by_table, rank="first"),
        *_BY_EXCEPTION.get(context.crash.exception, ()),
    )
    found = next(filter(None, (blame(context) for blame in explainers)), None)
    if found and (found.variant not in _GENERAL.get(found.rule, ()) or found.cause.line != found.effect.line):
        return found
    if found and found.variant in ("argument", "arguments"):
        found = with_pythons_words(context, found)
    return (
        blame_by_table(context, "usual")
        or found
        or blame_raise(context)
        or blame_by_table(context, "last")
        or fallback(context)
    )
