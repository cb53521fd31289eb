"""A variable is never read, and a variable that it was worked out from, or is spelt like, is used instead."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from causeline.core import Certainty, Label, Line, Mistake, near_word
from causeline.source.dead_stores import dead_stores
from causeline.source.liveness import Store
from causeline.source.program import Program
from causeline.source.queries import has_a_result, is_call_of, mentions, only_value, start_of, variables_in
from causeline.source.side_effects import TEXT_METHODS, Effect, SideEffects, function_called

IS_GENERAL = True

_SHORTEST_MISSPELT = 4
_MOST_NAMES_COMPARED = 100


def check(program: Program) -> Iterator[Mistake]:
    effects = SideEffects(program)
    for store in dead_stores(program):
        name, statement = store.variable.name, store.statement
        # Constants are often defined in sets, of which a program needs only some.
        if store.variable.reads or name.isupper() or not isinstance(statement, ast.Assign):
            continue
        if near := _meant_name(program, store):
            yield program.mistake(
                "unused-value", Label.LOGIC_ERROR, statement, None, "misspelt", name=name, near=near
            )
        elif (read := _old_value_shown(program, store)) and effects.of(statement.value) is Effect.NONE:
            yield program.mistake(
                "unused-value",
                Label.LOGIC_ERROR,
                statement,
                name=name,
                old=read.id,
                use_line=Line(read.lineno),
            )
        elif _is_left_out(program, store) and effects.of(statement.value) is Effect.NONE:
            mistake = program.mistake(
                "unused-value", Label.LOGIC_ERROR, statement, None, "left-out", name=name
            )
            yield (
                mistake if _wastes_a_value(program, store) else replace(mistake, certainty=Certainty.POSSIBLE)
            )


def _is_left_out(program: Program, store: Store) -> bool:
    """Whether a function that returns something makes a calculation that plays no part in it."""
    function, value = store.variable.scope.node, store.statement.value
    is_calculated = isinstance(value, ast.BinOp) and bool(variables_in(program.scopes, value))
    if not is_calculated or not isinstance(function, ast.FunctionDef) or not has_a_result(function):
        return False
    # A name in quotes, or in braces without an `f`, is a mistake of its own.
    texts = (str(node.value) for node in ast.walk(function) if isinstance(node, ast.Constant))
    return not any(text == store.target.id or f"{{{store.target.id}" in text for text in texts)


def _wastes_a_value(program: Program, store: Store) -> bool:
    """Whether a finished function takes or works out another value for this calculation alone."""
    function = store.variable.scope.node
    if not isinstance(function, ast.FunctionDef) or not isinstance(last := function.body[-1], ast.Return):
        return False
    # A constant is a stand-in for a result that is still to be written.
    return bool(variables_in(program.scopes, last)) and any(
        source.scope.node is function
        and all(program.scopes.statement_of(read) is store.statement for read in source.reads)
        for source in variables_in(program.scopes, store.statement.value)
    )


def _meant_name(program: Program, store: Store) -> str | None:
    """Return a variable that is spelt nearly alike, is read afterwards, and looks meant here."""
    name, others = store.variable.name, store.variable.scope.variables
    if len(name) < _SHORTEST_MISSPELT or len(others) > _MOST_NAMES_COMPARED:
        return None
    live = [
        other.name
        for other in others.values()
        if abs(len(other.name) - len(name)) < 2 and start_of(other.bindings[0]) < start_of(store.target)
        if not other.definitions and program.liveness.is_read_after(store.statement, other)
    ]
    near = near_word(name, live)
    if not near or near[-1].isdigit() or name[-1].isdigit():
        return None
    is_a_default = isinstance(only_value(program.scopes, others[near].bindings[0]), ast.Constant)
    is_in_a_block = program.parent[store.statement] is not store.variable.scope.node
    return near if mentions(store.statement.value, near) or (is_a_default and is_in_a_block) else None


def _old_value_shown(program: Program, store: Store) -> ast.Name | None:
    """Return where a variable that the value is worked out from is next read, if it is shown or returned."""
    match value := store.statement.value:
        case ast.BinOp():
            old: ast.expr = value
        case ast.Call(ast.Attribute(ast.Name() as old, method)) if method in TEXT_METHODS:
            pass
        case ast.Call(ast.Name(name), [ast.Name() as old, *_]):
            if name not in ("sorted", "round", "abs") and not function_called(program, value):
                return None
        case _:
            return None
    for source in variables_in(program.scopes, old):
        for read in islice(program.liveness.reads_after(store.statement, source), 1):
            parent = program.parent[read]
            is_shown = isinstance(parent, ast.Return | ast.FormattedValue) or is_call_of(
                parent, "print", "str"
            )
            if is_shown and read.lineno > store.statement.lineno:
                return read
    return None
