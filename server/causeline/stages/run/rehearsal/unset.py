"""Decides who is at fault when a run on guessed input meets an unset variable or a None."""

import ast

from causeline.source.inference.builtin_calls import IN_PLACE_METHODS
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

_FEWEST_ITEMS = 2
_RETURNING_NONE = IN_PLACE_METHODS - {"clear"}


def fault_for_unset(case: Case) -> Fault:
    variable = case.scopes.variable.get(name_quoted_in(case.crash.message, case.parts()) or case.node)
    inside = set(case.scopes.ancestors(case.node))
    for binding in variable.bindings if variable else ():
        around = [outer for outer in case.scopes.ancestors(binding) if outer not in inside]
        loops = [outer for outer in around if isinstance(outer, Loop)]
        if loops and (
            _made_no_pass_on_real_input(case, loops[-1]) or _is_unset_running_maximum(case, around)
        ):
            return Fault.LIKELY
        if not loops and _took_another_branch(case, around):
            return Fault.PROGRAM
    # The guess may simply have matched none of the cases that the program expects.
    earlier = (node for node in (variable.bindings if variable else ()) if _comes_first(case, node))
    return Fault.GUESS if any(earlier) else Fault.IF_OFTEN


def _comes_first(case: Case, binding: ast.AST) -> bool:
    is_elsewhere = case.scopes.scope_of[binding] is not case.scopes.scope_of[case.node]
    return is_elsewhere or line_of(binding, 0) < line_of(case.node, 0)


def _is_unset_running_maximum(case: Case, around: list[ast.AST]) -> bool:
    """Whether a running maximum is first set when one item beats another, which no list guarantees."""
    match around:
        case [ast.Assign(value=kept), ast.If(ast.Compare(left, [order], [right]) as test, body), *outer]:
            is_ranking = isinstance(order, Ordering) and case.has_run(test)
            keeps_one = ast.unparse(kept) in map(ast.unparse, (left, right))
            is_a_search = isinstance(body[-1], ast.Break) or any(isinstance(each, ast.If) for each in outer)
            is_the_only_input = len(case.guessed.inputs) == 1 and not case.guessed.has(Use.COUNT)
            are_items = case.guessed.is_tainted(left) and case.guessed.is_tainted(right)
            return is_ranking and keeps_one and are_items and is_the_only_input and not is_a_search
    return False


def missed_a_case(case: Case) -> bool:
    """Whether a None could come from a `return` or an assignment that the guess didn't reach."""
    scopes = case.scopes
    for node in scopes.nodes():
        match node:
            case ast.Return(value) if value and not case.has_surely_run(node):
                function = scopes.scope_of[node].node
                if any(case.has_run(statement) for statement in getattr(function, "body", ())):
                    return True
            case ast.Assign([target], ast.Constant(None)) if target in scopes.variable and case.has_run(node):
                others = (scopes.statement_of(binding) for binding in scopes.variable[target].bindings)
                if not all(case.has_surely_run(other) for other in others):
                    return True
    return False


def _took_another_branch(case: Case, around: list[ast.AST]) -> bool:
    """Whether the run took another branch of the `if` that sets the variable, so the input was expected."""
    for choice in (outer for outer in around if isinstance(outer, ast.If)):
        for first, *rest in _branches(choice):
            if case.has_surely_run(first) and {first, *rest}.isdisjoint(around):
                return True
    return False


def _made_no_pass_on_real_input(case: Case, loop: Loop) -> bool:
    """Whether a `for` loop's body never ran on a list of two or more. One item may be invalid input."""
    typed = (text for _, text in case.run.outcome.seen.typed)
    has_a_list = any(
        len(text.split(separator)) >= _FEWEST_ITEMS for text in typed for separator in case.guessed.separators
    )
    is_over_input = isinstance(loop, ast.For) and loop.body[0].lineno > loop.lineno
    return has_a_list and is_over_input and case.has_run(loop) and not case.has_run(loop.body[0])


def _branches(choice: ast.If) -> list[list[ast.stmt]]:
    match choice.orelse:
        case [ast.If() as following]:
            return [choice.body, *_branches(following)]
    return [choice.body, choice.orelse] if choice.orelse else [choice.body]


def stored_no_result(case: Case) -> bool:
    """Whether the None is in a variable that was assigned the result of a method such as `append`."""
    if "NoneType" not in case.crash.message:
        return False
    methods = _RETURNING_NONE - {getattr(node, "name", "") for node in case.scopes.opened_by}
    variables = filter(None, map(case.scopes.variable.get, case.parts()))
    for binding in (binding for variable in variables for binding in variable.bindings):
        match case.scopes.parent[binding]:
            case ast.Assign(value=call) as store if called_method(call) in methods:
                if case.has_surely_run(store):
                    return True
    return False


def used_no_result(case: Case) -> bool:
    """Whether the None is from a function or method of the program's that never returns a value."""
    return "NoneType" in case.crash.message and any(
        all(_returns_none(case.scopes, source) for source in _sources(case.scopes, operand))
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
    """Return every value that the node's variable is given, or the node itself if it is no variable."""
    variable = scopes.variable.get(node)
    return [
        store.value if isinstance(store := scopes.parent[binding], ast.Assign) else binding
        for binding in (variable.bindings if variable else ())
    ] or [node]


def _returns_none(scopes: Scopes, call: ast.AST) -> bool:
    functions = _callees(scopes, call.func) if isinstance(call, ast.Call) else [None]
    return all(
        isinstance(function, ast.FunctionDef)
        and not function.decorator_list
        and not scopes.opened_by[function].is_generator
        and not has_a_result(function)
        for function in functions
    )


def _callees(scopes: Scopes, callee: ast.expr) -> list[ast.AST | None]:
    """Return the definitions that may be called, with None for a method that can't be identified.

    A method is known only if the program visibly creates its object, as a library's may have the same name.
    """
    if not isinstance(callee, ast.Attribute):
        return [*_sources(scopes, callee)]
    makers = (each.func if isinstance(each, ast.Call) else callee for each in _sources(scopes, callee.value))
    return [
        find_method(scopes, kind, callee.attr) if isinstance(kind, ast.ClassDef) else None
        for maker in makers
        for kind in _sources(scopes, maker)
    ]
