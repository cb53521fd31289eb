"""Whose fault it is when a guess leaves a variable without a value, or with None."""

import ast

from causeline.source.queries import (
    Loop,
    Ordering,
    called_method,
    find_method,
    has_a_result,
    line_of,
    name_quoted_in,
)
from causeline.source.scopes import Scopes
from causeline.stages.run.rehearsal.case import Case, Fault
from causeline.stages.run.rehearsal.shape import Use

_FEWEST_PIECES = 2
_GIVING_NOTHING = frozenset({"append", "extend", "insert", "remove", "sort", "reverse"})


def fault_for_unset(case: Case) -> Fault:
    variable = case.scopes.variable.get(name_quoted_in(case.crash.message, case.parts()) or case.node)
    inside = set(case.scopes.ancestors(case.node))
    for binding in variable.bindings if variable else ():
        around = [outer for outer in case.scopes.ancestors(binding) if outer not in inside]
        loops = [outer for outer in around if isinstance(outer, Loop)]
        if loops and _made_no_pass_on_real_input(case, loops[-1]):
            return Fault.LIKELY
        if loops and _waits_for_an_order(case, around):
            return Fault.LIKELY
        if not loops and _took_a_branch_beside(case, around):
            return Fault.PROGRAM
    # The guess may simply have matched none of the cases that the program expects.
    earlier = (node for node in (variable.bindings if variable else ()) if _comes_first(case, node))
    return Fault.GUESS if any(earlier) else Fault.IF_OFTEN


def _comes_first(case: Case, binding: ast.AST) -> bool:
    is_elsewhere = case.scopes.scope_of[binding] is not case.scopes.scope_of[case.node]
    return is_elsewhere or line_of(binding, 0) < line_of(case.node, 0)


def _waits_for_an_order(case: Case, around: list[ast.AST]) -> bool:
    """A biggest so far that is set only once one item beats another, which no list can promise."""
    match around:
        case [ast.Assign(value=kept), ast.If(ast.Compare(left, [order], [right]) as test, body), *outer]:
            is_ranking = isinstance(order, Ordering) and case.has_run(test)
            keeps_one = ast.unparse(kept) in map(ast.unparse, (left, right))
            is_a_search = isinstance(body[-1], ast.Break) or any(isinstance(each, ast.If) for each in outer)
            is_the_only_input = len(case.guessed.inputs) == 1 and not case.guessed.has(Use.COUNT)
            are_items = case.guessed.touches(left) and case.guessed.touches(right)
            return is_ranking and keeps_one and are_items and is_the_only_input and not is_a_search
    return False


def missed_a_case(case: Case) -> bool:
    """Whether the None could be for want of a `return` or an assignment that the guess didn't reach."""
    scopes = case.scopes
    for node in scopes.nodes():
        match node:
            case ast.Return(value) if value and not case.has_own_run(node):
                function = scopes.scope_of[node].node
                if any(case.has_run(statement) for statement in getattr(function, "body", ())):
                    return True
            case ast.Assign([target], ast.Constant(None)) if target in scopes.variable and case.has_run(node):
                others = (scopes.statement_of(binding) for binding in scopes.variable[target].bindings)
                if not all(case.has_own_run(other) for other in others):
                    return True
    return False


def _took_a_branch_beside(case: Case, around: list[ast.AST]) -> bool:
    """The program had a branch for this very case, beside the one that sets the variable."""
    for choice in (outer for outer in around if isinstance(outer, ast.If)):
        for first, *rest in _branches(choice):
            if case.has_own_run(first) and {first, *rest}.isdisjoint(around):
                return True
    return False


def _made_no_pass_on_real_input(case: Case, loop: Loop) -> bool:
    """A list of one item may be too short for the task, but a program should cope with two."""
    separators = case.guessed.separators
    typed = (text for _, text in case.run.outcome.seen.typed)
    has_a_list = any(
        len(text.split(separator)) >= _FEWEST_PIECES for text in typed for separator in separators
    )
    is_over_input = isinstance(loop, ast.For) and loop.body[0].lineno > loop.lineno
    return has_a_list and is_over_input and case.has_run(loop) and not case.has_run(loop.body[0])


def _branches(choice: ast.If) -> list[list[ast.stmt]]:
    match choice.orelse:
        case [ast.If() as following]:
            return [choice.body, *_branches(following)]
    return [choice.body, choice.orelse] if choice.orelse else [choice.body]


def stored_no_result(case: Case) -> bool:
    """Whether the None is in a variable that was just given the result of a method such as `append`."""
    if "NoneType" not in case.crash.message:
        return False
    methods = _GIVING_NOTHING - {getattr(node, "name", "") for node in case.scopes.opened_by}
    variables = filter(None, map(case.scopes.variable.get, case.parts()))
    for binding in (binding for variable in variables for binding in variable.bindings):
        match case.scopes.parent[binding]:
            case ast.Assign(value=call) as store if called_method(call) in methods:
                if case.has_own_run(store):
                    return True
    return False


def used_no_result(case: Case) -> bool:
    """Whether the None is from a function or method of the program's that never returns a value."""
    return "NoneType" in case.crash.message and any(
        all(_gives_nothing(case.scopes, source) for source in _sources(case.scopes, operand))
        for operand in _operands(case)
    )


def _operands(case: Case) -> list[ast.AST]:
    match node := case.node:
        case ast.For(iter=operand) | ast.AugAssign(value=operand):
            return [operand]
        case ast.stmt():  # Before 3.11, Python doesn't tell which part of a statement failed.
            return []
    is_looped_over = getattr(case.scopes.parent[node], "iter", None) is node
    return [node] if is_looped_over else list(ast.iter_child_nodes(node))


def _sources(scopes: Scopes, node: ast.AST) -> list[ast.AST]:
    """All that a variable is ever given, or else the node itself."""
    variable = scopes.variable.get(node)
    return [
        store.value if isinstance(store := scopes.parent[binding], ast.Assign) else binding
        for binding in (variable.bindings if variable else ())
    ] or [node]


def _gives_nothing(scopes: Scopes, call: ast.AST) -> bool:
    functions = _callees(scopes, call.func) if isinstance(call, ast.Call) else [None]
    return all(
        isinstance(function, ast.FunctionDef)
        and not function.decorator_list
        and not scopes.opened_by[function].is_generator
        and not has_a_result(function)
        for function in functions
    )


def _callees(scopes: Scopes, callee: ast.expr) -> list[ast.AST | None]:
    """A method is known only on an object made in plain sight, as a library's may have the same name."""
    if not isinstance(callee, ast.Attribute):
        return [*_sources(scopes, callee)]
    makers = (each.func if isinstance(each, ast.Call) else callee for each in _sources(scopes, callee.value))
    return [
        find_method(scopes, kind, callee.attr) if isinstance(kind, ast.ClassDef) else None
        for maker in makers
        for kind in _sources(scopes, maker)
    ]
