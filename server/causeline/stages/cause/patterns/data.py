"""The places and facts that entries about tables, arrays, models and plots need.

Each takes the crash and the entry's `value`.
"""

import ast
from collections.abc import Callable, Mapping
from math import prod

from causeline.core import Fact, Term
from causeline.sandbox import Snapshot
from causeline.sandbox.trace import Event
from causeline.source.inference.libraries.data import without_indexer
from causeline.source.queries import called, line_of
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.patterns.modules import import_of
from causeline.stages.cause.patterns.places import part_of

_FORMS = {"DataFrame": "table", "Series": "column"}
_MOST_NAMES = 12

_Value = ast.AST | None


def _event(context: CrashContext, value: _Value) -> Event | None:
    return context.trace.value_of(value) if value else None


def _data(context: CrashContext) -> ast.AST | None:
    """Return the first table, column or array that the failing operation used."""
    return next((each.node for each in context.trace.operands(context.node) if each.value.shape), None)


def _indexed(context: CrashContext) -> ast.AST | None:
    """Return what stands before the square brackets, less any `.loc`."""
    owner = part_of(context.node, "owner")
    return without_indexer(owner) if isinstance(owner, ast.expr) else None


def _looks_among(context: CrashContext) -> str | None:
    """Return whether the one number in the brackets is looked for among the "rows" or the "columns"."""
    index, table = part_of(context.node, "index"), _event(context, _indexed(context))
    if isinstance(index, ast.Tuple):
        is_named = [
            isinstance(each, ast.Slice) or isinstance(getattr(each, "value", 0), str) for each in index.elts
        ]
        return {(True, False): "columns", (False, True): "rows"}.get((is_named[0], is_named[-1]))
    is_plain = _indexed(context) is part_of(context.node, "owner")
    return "columns" if is_plain and table and table.value.kind == "DataFrame" else "rows"


def _maker(context: CrashContext, value: _Value) -> ast.AST | None:
    event = _event(context, value)
    made = context.trace.lineage(event)[-1].node if event else None
    return made if isinstance(made, ast.expr) else None


def _made_by(context: CrashContext, value: _Value) -> str | None:
    """Return the function that gave the value, or the array that it is a row of, even among other results."""
    maker = _maker(context, value.value if isinstance(value, ast.Subscript) else value)
    statement = context.scopes.statement_of(maker) if maker else None
    return called(statement.value) if isinstance(statement, ast.Assign) else None


def _looped(context: CrashContext, value: _Value) -> ast.AST | None:
    """Return what the enclosing loop goes through, if the value is that loop's variable."""
    name = getattr(value, "id", None)
    for outer in context.scopes.ancestors(context.node):
        for loop in [outer] if isinstance(outer, ast.For) else getattr(outer, "generators", ()):
            if name and getattr(loop.target, "id", None) == name:
                return loop.iter
    return None


def _column_apply(context: CrashContext, value: _Value) -> ast.AST | None:
    """Return the `apply` without an axis that called the failing function, if the value is its parameter."""
    variable, frames = context.scopes.variable.get(value) if value else None, context.crash.frames
    if not variable or not isinstance(variable.bindings[0], ast.arg) or len(frames) < 2:
        return None
    for call in context.program.nodes(ast.Call):
        is_the_caller = line_of(call) <= frames[-2].line <= (call.end_lineno or 0)
        if is_the_caller and called(call) == "apply" and len(call.args) == 1 and not call.keywords:
            table = _event(context, part_of(call, "owner"))
            return call if table and table.value.kind == "DataFrame" else None
    return None


def _overwriting(context: CrashContext) -> ast.AST | None:
    callee = part_of(context.node, "callee")
    store = context.store_to(callee) if callee else None
    return context.scopes.statement_of(store) if store else None


def _is_compared(context: CrashContext) -> bool:
    """Whether the failing `&` or `|` stands beside a comparison, with no bracket between."""
    node = context.node
    while isinstance(outer := context.scopes.parent[node], ast.BinOp):
        node = outer
    if not isinstance(outer, ast.Compare):
        return False
    return f"({context.code(node)})" not in context.code(outer)


def _is_fitted(context: CrashContext, value: _Value) -> bool:
    """Whether a model shows a sign of having been fitted, or can't be looked at."""
    event = _event(context, value)
    members = event.value.members if event else ()
    return not members or not {"n_features_in_", "classes_", "vocabulary_"}.isdisjoint(members)


def _unpacked_call(context: CrashContext) -> str | None:
    statement = context.scopes.statement_of(context.node)
    return called(statement.value) if isinstance(statement, ast.Assign) else None


def _maker_library(context: CrashContext, value: _Value) -> str | None:
    found = import_of(context.scopes, _maker(context, value))
    return found[1] if found else None


def _of_snapshot(read: Callable[[Snapshot], Fact | None]) -> Callable[[CrashContext, _Value], Fact | None]:
    return lambda context, value: read(event.value) if (event := _event(context, value)) else None


def _columns(value: Snapshot) -> str | None:
    more = ", …" * (len(value.columns) > _MOST_NAMES)
    return ", ".join(map(repr, value.columns[:_MOST_NAMES])) + more or None


def _yes(answer: bool) -> str:
    return "yes" if answer else "no"


PLACES: Mapping[str, Callable[[CrashContext], ast.AST | None]] = {
    "data": _data,
    "indexed": _indexed,
    "overwriting": _overwriting,
}
PLACES_OF_VALUE: Mapping[str, Callable[[CrashContext, _Value], ast.AST | None]] = {
    "maker": _maker,
    "looped": _looped,
    "column_apply": _column_apply,
}
FACTS: Mapping[str, Callable[[CrashContext, _Value], Fact | None]] = {
    "shape": _of_snapshot(lambda value: str(value.shape) if value.shape else None),
    "count": _of_snapshot(lambda value: str(prod(value.shape)) if value.shape else None),
    "rows": _of_snapshot(lambda value: value.shape[0] if value.shape else None),
    "form": _of_snapshot(lambda value: Term(f"data.kind.{_FORMS.get(value.kind, 'array')}")),
    "dtype": _of_snapshot(lambda value: value.dtype),
    "columns": _of_snapshot(_columns),
    "library": _of_snapshot(lambda value: value.library),
    "made_by": _made_by,
    "maker_library": _maker_library,
    "is_fitted": lambda context, value: _yes(_is_fitted(context, value)),
    "is_compared": lambda context, _: _yes(_is_compared(context)),
    "looks_among": lambda context, _: _looks_among(context),
    "unpacked_call": lambda context, _: _unpacked_call(context),
    # A call deeper in the library may be the one that doesn't fit.
    "is_own_complaint": lambda context, _: _yes(f"{called(context.node)}()" in context.crash.message),
}
