"""A None that no other guess would have avoided: the result of a call that never has one."""

import ast

from causeline.source.queries import called, find_method, has_a_result
from causeline.source.scopes import Scopes
from causeline.stages.run.rehearsal.case import Case

_GIVING_NOTHING = frozenset({"append", "extend", "insert", "remove", "sort", "reverse"})


def stored_no_result(case: Case) -> bool:
    """Whether the None is in a variable that was just given the result of a method such as `append`."""
    if "NoneType" not in case.crash.message:
        return False
    methods = _GIVING_NOTHING - {getattr(node, "name", "") for node in case.scopes.opened_by}
    variables = filter(None, map(case.scopes.variable.get, case.parts()))
    for binding in (binding for variable in variables for binding in variable.bindings):
        match case.scopes.parent[binding]:
            case ast.Assign(value=ast.Call(ast.Attribute()) as call) as store if called(call) in methods:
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
