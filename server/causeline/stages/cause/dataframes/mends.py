"""Earlier lines that are one small edit away from giving what the failing line needs.

Each edit is proposed only where the values or the message point to it, and a trial run must bear it out.
"""

import ast
from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from causeline.core import Mistake, Span
from causeline.core.mistake import CRASH
from causeline.explain.catalogue import facts_named_by
from causeline.sandbox import Role
from causeline.sandbox.trace import Event
from causeline.source.queries import called
from causeline.stages.cause.builtins import blame_builtins
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.edits import method_call, replacing, with_options
from causeline.stages.cause.dataframes.hypothesis import Hypothesis, hypothesis, said, step, unless_here
from causeline.stages.cause.dataframes.provenance import operands_of, sources
from causeline.stages.cause.dataframes.values import is_table, option

# Called for their result, which can stand in for the data.
_TRANSFORMING = (
    *("reshape", "flatten", "ravel", "transpose", "squeeze", "astype", "set_index", "reset_index", "rename"),
    *("drop", "drop_duplicates", "assign", "merge", "join", "replace", "sort_index", "select_dtypes"),
)
_SUMMARIES = ("mean", "sum", "std", "var", "min", "max", "median", "argmax", "argmin")
_JOINING = ("concatenate", "concat")
# What gives labels, where its namesake gives values.
_LABELLED = {"max": "idxmax", "min": "idxmin", "unique": "value_counts"}

# The expression, what it would be instead, and the message's variant.
_Mend = tuple[ast.expr, ast.expr, str]


def hypotheses(context: CrashContext, plain: Mistake | None) -> Iterator[Hypothesis]:
    """Yield a hypothesis for each edit. `plain` is the explanation that blames no earlier line."""
    upstream = list(context.trace.upstream(*operands_of(context)))
    for old, new, variant in (
        *_of_operands(context),
        *_renamings(context, upstream),
        *_discarded(context, upstream),
    ):
        if not unless_here(context, old):
            continue
        meant = f"{ast.unparse(new.target)} = {context.code(old)}" if isinstance(new, ast.NamedExpr) else None
        facts = {"made": context.code(old), "meant": meant or ast.unparse(new), "said": said(context)}
        mistake = context.blame("library-error", old, variant, exception=context.crash.exception, **facts)
        steps = []
        if variant == "mended" and (told := _with_cause(plain or blame_builtins(context), mistake.cause)):
            mistake, steps = told, [step(context, old, "came-from")]
        repairs = [replacing(old, new, is_faithful=variant in ("discarded", "rows"))]
        yield hypothesis(mistake, steps, repairs, needs_proof=variant != "rows", is_guess=variant == "mended")


def _with_cause(plain: Mistake | None, cause: Span) -> Mistake | None:
    """Return an explanation of the failing line with an earlier cause, if its words stay true."""
    if not plain or plain.is_general or plain.rule in ("library-error", CRASH):
        return None
    return None if "cause_line" in facts_named_by(plain.rule, plain.variant) else replace(plain, cause=cause)


def _of_operands(context: CrashContext) -> Iterator[_Mend]:
    """Yield the edits of the expressions that made the failing operation's own values."""
    operands = operands_of(context)
    bounds = (
        inner for each in operands if each.value.kind == "slice" for inner in sources(context.trace, each)
    )
    for event in (*operands, *bounds):
        origin = context.trace.lineage(event)[-1]
        if origin.role is Role.READ and isinstance(origin.node, ast.expr):
            yield from _edits(context, origin.node, origin, event)


def _edits(context: CrashContext, node: ast.expr, origin: Event, used: Event) -> Iterator[_Mend]:
    value, message, failed = origin.value, context.crash.message, context.node
    data = next((each.value for each in context.trace.operands(node, origin) if each.value.shape), None)
    is_indexed = isinstance(failed, ast.Subscript) and failed.value is used.node
    is_key = isinstance(failed, ast.Subscript) and used.node in ast.walk(failed.slice)
    is_named = f"'{value.kind}'" in message
    if value.kind.endswith("GroupBy") and is_named:
        yield node, method_call(node, "max"), "grouped"
    match node:
        case ast.Attribute() if data and value.kind in ("method", "builtin_function_or_method"):
            if "method" in message and not isinstance(failed, ast.Subscript | ast.Attribute):
                yield node, ast.Call(node, [], []), "mended"
        case ast.Call(ast.Attribute(owner, "tolist" | "to_list"), []) if data and is_named:
            yield node, owner, "mended"
        case ast.Call(ast.Name("list" | "tuple" | "set"), [given]) if data and is_named:
            yield node, given, "mended"
        case ast.BinOp(left, ast.Div(), right) if value.kind == "float" and (is_key or "integer" in message):
            yield node, ast.BinOp(left, ast.FloorDiv(), right), "mended"
        case ast.Subscript(_, ast.Compare() | ast.BinOp() as condition) if is_key and data:
            yield node, condition, "mended"
        case ast.Call() if called(node) in _JOINING and not option(node, "axis") and is_indexed:
            yield node, with_options(node, axis=ast.Constant(1)), "mended"
        case ast.Call(ast.Attribute(owner, name)) if data:
            if name in _SUMMARIES and is_indexed and value.shape is None and len(data.shape or ()) > 1:
                yield node, with_options(node, axis=ast.Constant(0)), "mended"
            elif name in _LABELLED and data.kind == "Series" and _wants_labels(failed, name, is_key):
                yield node, method_call(owner, _LABELLED[name]), "mended"


def _wants_labels(failed: ast.AST, method: str, is_key: bool) -> bool:
    key = getattr(getattr(failed, "slice", None), "value", None)
    return isinstance(key, str) if method == "unique" else is_key


def _renamings(context: CrashContext, upstream: list[Event]) -> Iterator[_Mend]:
    """Yield the edits of a `rename` that mentions the missing column, but didn't make it."""
    if context.crash.exception != "KeyError" or not any(each.value.columns for each in upstream):
        return
    statements = dict.fromkeys(context.scopes.statement_of(each.node) for each in upstream)
    had = {name for each in upstream for name in each.value.columns}
    for call in (each for statement in statements for each in ast.walk(statement)):
        if not isinstance(call, ast.Call) or called(call) != "rename":
            continue
        owner = context.trace.value_of(getattr(call.func, "value", call))
        if not owner or not is_table(owner.value):
            continue
        columns, changed = option(call, "columns"), copy(call)
        match call.args, columns and columns.value:
            case [ast.Dict(keys, values) as names], None if not option(call, "axis"):
                is_of_columns = all(getattr(each, "value", None) in had for each in keys)
                if is_of_columns and _is_wanted(context, values, had):
                    changed.args = []
                    yield call, with_options(changed, columns=names), "rows"
            case [], ast.Dict([ast.expr() as key], [value]) if _is_wanted(context, [key], had):
                yield call, with_options(call, columns=ast.Dict([value], [key])), "mended"


def _is_wanted(context: CrashContext, names: list[ast.expr], had: set[str]) -> bool:
    texts = (each.value for each in names if isinstance(each, ast.Constant))
    return any(each not in had and repr(each) in context.crash.message for each in texts)


def _discarded(context: CrashContext, upstream: list[Event]) -> Iterator[_Mend]:
    """Yield the edits that store a changed copy of the data, which an earlier line threw away."""
    identities, seen = {each.identity for each in upstream if each.value.shape}, set()
    for event in reversed(context.trace.events):
        match context.scopes.parent.get(event.node):
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as owner, name)) as call) if call not in seen:
                seen.add(call)
                before = context.trace.value_of(owner, event)
                if name in _TRANSFORMING and event.value.shape and before and before.identity in identities:
                    yield call, ast.NamedExpr(ast.Name(owner.id), call), "discarded"
