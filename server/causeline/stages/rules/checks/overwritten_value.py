"""A value is always replaced before anything reads it, further down or on the next pass of a loop."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake
from causeline.source.dead_stores import dead_stores
from causeline.source.liveness import Store
from causeline.source.program import Program
from causeline.source.queries import Loop, can_leave, is_in_try, loops_around, mentions, variables_in
from causeline.source.scopes import Variable
from causeline.source.side_effects import Effect, SideEffects

IS_GENERAL = True

RULE = "overwritten-value"


def check(program: Program) -> Iterator[Mistake]:
    effects, reported = SideEffects(program), set[Variable]()
    for store in dead_stores(program):
        later = None if store.variable in reported else _replacement(program, store)
        if later and (variant := _variant(program, store.statement, later, effects)) is not None:
            reported.add(store.variable)
            yield program.mistake(
                RULE,
                Label.LOGIC_ERROR,
                store.statement,
                _cause(program, store, later),
                variant,
                name=store.variable.name,
                later_line=Line(later.lineno),
            )
    for statement in program.nodes(ast.Assign):
        loop = program.parent[statement]
        if isinstance(loop, Loop) and _keeps_only_the_last_pass(program, loop, statement):
            name = program.code(statement.targets[0])
            yield program.mistake(
                RULE, Label.LOGIC_ERROR, statement, None, "each-pass", name=name, loop_line=Line(loop.lineno)
            )


def _replacement(program: Program, store: Store) -> ast.Assign | None:
    """Return the nearest assignment below, if the stored value is replaced on every path."""
    liveness, (statement, _, variable) = program.liveness, store
    if not variable.reads or liveness.lasts(statement, variable) or is_in_try(program.scopes, statement):
        return None
    steps = map(liveness.step_of, liveness.names_after(statement, variable))
    later = next((step for step in steps if step not in liveness.updates), None)
    return later if isinstance(later, ast.Assign) and later.lineno > statement.lineno else None


def _variant(
    program: Program, lost: ast.Assign | ast.AugAssign, later: ast.Assign, effects: SideEffects
) -> str | None:
    """Return the message variant if the value was chosen, typed or calculated, not just a start."""
    scopes, holder = program.scopes, program.parent[lost]
    effect = effects.of(lost.value)
    if effect is Effect.NONE and ast.dump(later.value) == ast.dump(lost.value):
        return None
    if isinstance(holder, ast.If) and holder not in scopes.ancestors(later):
        return "chosen" if loops_around(scopes, later) == loops_around(scopes, lost) else None
    if program.parent[later] is not holder:
        return None
    if effect is Effect.ASKS:
        # Without a prompt, it may be a line of data that the program has no use for.
        has_prompt = any(
            isinstance(part, ast.Constant) and isinstance(part.value, str) for part in ast.walk(lost.value)
        )
        is_a_pause = "enter to" in program.code(lost).lower() or "press" in program.code(lost).lower()
        return "" if has_prompt and not is_a_pause and effects.of(later.value) is Effect.ASKS else None
    is_calculated = effect is Effect.NONE and not isinstance(lost.value, ast.Name | ast.ListComp)
    return (
        "" if is_calculated and variables_in(scopes, lost)[1:] and variables_in(scopes, later.value) else None
    )


def _cause(program: Program, store: Store, later: ast.Assign) -> ast.AST:
    """Return the replacement, or the separate `if` that holds it and was probably meant as an `elif`."""
    holder = program.parent[later]
    return holder if isinstance(holder, ast.If) and holder.lineno > store.statement.lineno else later


def _keeps_only_the_last_pass(program: Program, loop: Loop, statement: ast.Assign) -> bool:
    """Whether every pass replaces what starts as an empty total or list, and is read only after the loop."""
    variable = program.scopes.variable.get(statement.targets[0])
    if not variable or len(variable.bindings) != 2 or not variable.reads or variable.is_read_from_inside:
        return False
    start = program.parent[variable.bindings[0]]
    if not isinstance(start, ast.Assign) or start.lineno >= loop.lineno or not _is_empty(start.value):
        return False
    if (
        variable.reads[0].lineno <= (loop.end_lineno or 0)
        or statement not in loop.body
        or can_leave(*loop.body)
    ):
        return False
    changing = program.scopes.bound_within(loop).intersection(variables_in(program.scopes, statement.value))
    # A copy of something that is itself built up holds the earlier passes too.
    is_new = all(_is_new_each_pass(program, loop, each) for each in changing)
    return is_new and (bool(changing) or mentions(statement.value, "input"))


def _is_empty(value: ast.expr) -> bool:
    match value:
        case ast.Constant(0 | 1 | "" as start):
            return not isinstance(start, bool)
    return isinstance(value, ast.List) and not value.elts


def _is_new_each_pass(program: Program, loop: Loop, variable: Variable) -> bool:
    """Whether the variable gets all its values from the loop, or is the counter of a `while`."""
    if isinstance(loop, ast.While) and variable in variables_in(program.scopes, loop.test):
        steps = (program.parent[binding] for binding in variable.bindings[1:])
        return all(step in program.liveness.updates and "1" in program.code(step).split() for step in steps)
    return all(
        loop in program.scopes.ancestors(binding) or isinstance(program.parent[binding], ast.For)
        for binding in variable.bindings
    )
