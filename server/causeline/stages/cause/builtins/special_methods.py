"""Explains a method such as `__str__` that returns something which Python can't use."""

import ast
import re

from causeline.core import Fact, Mistake, Term
from causeline.sandbox import Role
from causeline.source.queries import has_a_result, is_name
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.rules.functions import prints_in

# What each must return, as one of the catalogue's kinds, and how Python says that it didn't.
_RESULTS = {
    "__str__": ("str", "returned non-string"),
    "__repr__": ("str", "returned non-string"),
    "__format__": ("str", "must return a str"),
    "__len__": ("count", "interpreted as an integer|should return >= 0"),
    "__hash__": ("whole", "should return an integer"),
    "__bool__": ("bool", "should return bool"),
    "__iter__": ("iterator", "returned non-iterator"),
    "__init__": ("none", "should return None"),
}


def blame_result(context: CrashContext) -> Mistake | None:
    returned = context.trace.events[-1] if context.trace.events else None
    if not returned or returned.role is not Role.RETURNED:
        return None
    ending = returned.node
    method = ending if isinstance(ending, ast.FunctionDef) else context.scopes.frame_of(ending)
    if not isinstance(method, ast.FunctionDef) or method.name not in _RESULTS:
        return None
    needed, complaint = _RESULTS[method.name]
    given = getattr(ending, "value", None)
    # An object may be its own iterator, so there the slip is in its `__next__`.
    is_its_own = needed == "iterator" and given and is_name(given, "self")
    if is_its_own or not re.search(complaint, context.crash.message):
        return None
    facts: dict[str, Fact] = {"method": method.name, "needed": Term(f"kind.{needed}")}
    facts["result"] = returned.value.text
    prints = prints_in(method)
    if needed == "none":
        return context.blame("special-result", ending, "init", **facts)
    if prints and (not has_a_result(method) or given in prints):
        return context.blame("special-result", given or prints[-1], "prints", **facts)
    variant = "nothing" if not given else "commas" if isinstance(given, ast.Tuple) and needed == "str" else ""
    # The last line of a block is no place for a `return`, and the block's first line says nothing.
    is_past_a_block = not has_a_result(method) and hasattr(method.body[-1], "body")
    return context.blame("special-result", method if is_past_a_block else returned.place, variant, **facts)
