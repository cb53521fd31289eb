"""An assignment changes a loop variable, a parameter or a local name, and not what it was meant to."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from causeline.core import Certainty, Fact, Label, Line, Mistake
from causeline.source.cells import has_cells
from causeline.source.dead_stores import dead_stores
from causeline.source.liveness import Store
from causeline.source.program import Program
from causeline.source.queries import (
    called_name,
    calls_of,
    has_a_result,
    is_call_of,
    is_guarded,
    is_name,
    is_stored,
    line_of,
    loops_around,
    only_value,
    variables_in,
)
from causeline.source.scopes import Function, Variable


def check(program: Program) -> Iterator[Mistake]:
    reported: set[ast.AST | Variable] = set()
    for store in dead_stores(program):
        owner = store.variable.scope.node
        found = _to_loop_variable(program, store) or _in_function(program, store)
        if found and reported.isdisjoint((owner, store.variable)):
            reported.add(store.variable if owner is program.tree else owner)
            yield found
    yield from _shown_but_not_kept(program)
    yield from _placeholders_left_empty(program, reported)


def _mistake(program: Program, store: Store, variant: str, **facts: Fact) -> Mistake:
    return program.mistake(
        "lost-assignment",
        Label.LOGIC_ERROR,
        store.statement,
        None,
        variant,
        name=store.variable.name,
        **facts,
    )


def _to_loop_variable(program: Program, store: Store) -> Mistake | None:
    loops = (each for each in loops_around(program.scopes, store.target) if isinstance(each, ast.For))
    loop = next((each for each in loops if store.variable in program.scopes.bound_within(each.target)), None)
    if loop is None or _may_change_in_place(program, store):
        return None
    facts: dict[str, Fact] = {"loop_line": Line(loop.lineno), "items": program.code(loop.iter)}
    is_a_position = (
        is_call_of(loop.iter, "enumerate") and store.variable in variables_in(program.scopes, loop.target)[:1]
    )
    if not is_call_of(loop.iter, "range") and not is_a_position:
        is_a_step = isinstance(store.statement, ast.AugAssign) and program.code(store.statement.value) == "1"
        if is_a_step and _is_used_before(program, loop, store):
            return None
        return _mistake(program, store, "", **facts)
    # A needless `i += 1` does no harm, unless it was meant to skip or repeat a pass.
    if not is_guarded(program.scopes, store.statement, loop) or store.statement is loop.body[-1]:
        return None
    return replace(_mistake(program, store, "counter", **facts), certainty=Certainty.POSSIBLE)


def _is_used_before(program: Program, loop: ast.For, store: Store) -> bool:
    """Whether an unconditional step closes a pass that has already used the variable, as in a `while`."""
    is_used = any(loop.lineno < read.lineno < store.target.lineno for read in store.variable.reads)
    return is_used and store.statement is loop.body[-1]


def _may_change_in_place(program: Program, store: Store) -> bool:
    """Whether the statement may be a `+=` that extends a list, which other names for it would show."""
    if not isinstance(store.statement, ast.AugAssign):
        return False
    value = store.statement.value
    is_plain = isinstance(value, ast.Constant) or program.flow.value_of(value).kind in (int, float, str)
    if program.external.libraries:  # An array changes in place, whatever is added to it.
        return program.flow.value_of(store.target).kind not in (int, float, str)
    is_a_list = isinstance(value, ast.List | ast.Tuple | ast.ListComp | ast.Set) or program.flow.value_of(
        value
    ).kind in (list, set)
    return not is_plain and (is_a_list or program.flow.value_of(store.target).kind in (list, set))


def _in_function(program: Program, store: Store) -> Mistake | None:
    function, variable = store.variable.scope.node, store.variable
    if not isinstance(function, Function) or not program.liveness.lasts(store.statement, variable):
        return None
    if _may_change_in_place(program, store):
        return None
    if _is_an_attribute(program, function, store):
        return _mistake(program, store, "attribute", function=function.name)
    if isinstance(variable.bindings[0], ast.arg):
        is_a_spare_counter = bool(variable.reads and loops_around(program.scopes, store.target))
        if has_a_result(function) or is_a_spare_counter or variable.name == "self":
            return None
        return _mistake(program, store, "parameter", function=function.name)
    outer = variable.scope.parent and variable.scope.parent.find(variable.name)
    if not outer or not outer.reads or variable.reads or not _is_assigned(program, outer):
        return None
    # A notebook reuses its names, and a function that returns something has its own way to give a result.
    if has_cells(program) and has_a_result(function):
        return None
    word = "global" if outer.scope is program.scopes.module else "nonlocal"
    outer_line = Line(line_of(outer.bindings[0]))
    return _mistake(program, store, "outer", function=function.name, word=word, outer_line=outer_line)


def _is_assigned(program: Program, variable: Variable) -> bool:
    return isinstance(program.parent[variable.bindings[0]], ast.Assign)


def _is_an_attribute(program: Program, method: Function, store: Store) -> bool:
    """Whether the method's object has an attribute of the variable's name, which the method doesn't set."""
    owner = program.parent[method]
    if not isinstance(owner, ast.ClassDef) or "self" not in store.variable.scope.variables:
        return False

    def attributes(root: ast.AST) -> Iterator[ast.Attribute]:
        found = (each for each in ast.walk(root) if isinstance(each, ast.Attribute))
        return (each for each in found if each.attr == store.variable.name and is_name(each.value, "self"))

    is_copied = isinstance(store.statement.value, ast.Attribute)
    return not is_copied and any(attributes(owner)) and not any(map(is_stored, attributes(method)))


def _shown_but_not_kept(program: Program) -> Iterator[Mistake]:
    """Yield each new value that a function only prints, while its caller goes on with the old one."""
    scopes, liveness = program.scopes, program.liveness
    for statement in program.nodes(ast.Assign, ast.AugAssign):
        match statement:
            case ast.Assign([ast.Name() as target]) | ast.AugAssign(ast.Name() as target):
                variable = scopes.variable.get(target)
            case _:
                continue
        function = variable and variable.scope.node
        if not variable or not isinstance(function, ast.FunctionDef) or statement not in liveness.updates:
            continue
        if not isinstance(variable.bindings[0], ast.arg) or loops_around(scopes, statement):
            continue
        store = Store(statement, target, variable)
        reads = list(liveness.reads_after(statement, variable))
        if not reads or not all(called_name(scopes.statement_of(read)) == "print" for read in reads):
            continue
        if has_a_result(function) or _may_change_in_place(program, store):
            continue
        if any(_goes_on_with(program, call, variable.name) for call in calls_of(scopes, function)):
            yield _mistake(program, store, "parameter", function=function.name)


def _placeholders_left_empty(program: Program, reported: set[ast.AST | Variable]) -> Iterator[Mistake]:
    """Yield each assignment in a function that was to fill a global, which is read but stays empty."""
    scopes = program.scopes
    for function in program.nodes(ast.FunctionDef):
        for name, own in scopes.opened_by[function].variables.items():
            outer, first = scopes.module.variables.get(name), own.bindings[0]
            statement = program.parent[first]
            if not outer or not isinstance(statement, ast.Assign) or not isinstance(first, ast.Name):
                continue
            start = only_value(scopes, outer.bindings[0])
            if not isinstance(start, ast.Constant) or start.value or function in reported:
                continue
            # A function that starts its own total from nothing doesn't mean the outer one.
            if not outer.reads or ast.dump(statement.value) == ast.dump(start) or has_a_result(function):
                continue
            if calls_of(scopes, function) and not has_cells(program):
                facts: dict[str, Fact] = {
                    "function": function.name,
                    "word": "global",
                    "outer_line": Line(start.lineno),
                }
                yield _mistake(program, Store(statement, first, own), "outer", **facts)
                break


def _goes_on_with(program: Program, call: ast.Call, name: str) -> bool:
    """Whether the caller passes a variable of the parameter's own name, and later prints that."""
    given = next((program.scopes.variable.get(each) for each in call.args if is_name(each, name)), None)
    reads = program.liveness.reads_after(call, given) if given else ()
    return any(called_name(program.scopes.statement_of(read)) == "print" for read in reads)
