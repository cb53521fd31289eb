"""A column that is unfit for use, though an earlier line was meant to prepare it."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import replace

from causeline.sandbox import Role
from causeline.sandbox.trace import Event
from causeline.source.queries import called
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.hypothesis import Hypothesis, Step, hypothesis, step, unless_here
from causeline.stages.cause.dataframes.provenance import data_in, trace_back_columns
from causeline.stages.cause.dataframes.values import option

_CONVERSIONS = ("to_datetime", "to_numeric", "astype", "map", "replace", "fit_transform", "get_dummies")


def preparing_step(
    context: CrashContext, chain: list[Event], names: Collection[str]
) -> tuple[ast.AST, Step] | None:
    """Return the last statement that stored into one of these columns, or converted one and kept nothing."""
    tables = {each.identity for each in chain}
    for event in reversed(context.trace.events):
        statement = context.scopes.statement_of(event.node)
        if (
            event.identity not in tables
            or event.moment > chain[0].moment
            or not unless_here(context, statement)
        ):
            continue
        match statement:
            case ast.Assign([ast.Subscript(_, ast.Constant(str(name)))]) if name in names:
                if event.role is Role.CHANGED:
                    return statement, step(context, statement, "column-set", name=repr(name))
            case ast.Expr(ast.Call() as call) if called(call) in _CONVERSIONS and not option(call, "inplace"):
                taken = (
                    getattr(each.slice, "value", None)
                    for each in ast.walk(call)
                    if isinstance(each, ast.Subscript)
                )
                if any(each in names for each in taken if isinstance(each, str)):
                    return statement, step(context, statement, "conversion-discarded")
    return None


def wrong_accessor(context: CrashContext, plain: Hypothesis) -> Iterator[Hypothesis]:
    """Yield `plain`, a `.dt` or `.str` on a column of another type, with the line that last set it."""
    column = next((each for each in data_in(context) if each.value.kind == "Series"), None)
    names = set(column.value.columns) if column else set()
    chain = (
        trace_back_columns(context.trace, column, lambda value: names & {*value.columns}, names)
        if column
        else []
    )
    if names and (found := preparing_step(context, [event for event, _ in chain], names)):
        mistake = replace(plain.mistake, cause=context.document.node_span(found[0]))
        yield hypothesis(mistake, [found[1]], is_guess=True)
