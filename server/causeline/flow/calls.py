"""Walking calls: into the student's own functions where that is safe, past everything else."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import FunctionType

from causeline.flow.builtin_calls import IN_PLACE_METHODS, call_builtin, call_method
from causeline.flow.library_calls import kind_given_by
from causeline.flow.scopes import Function, Scopes, walk_frame
from causeline.flow.signatures import ArgumentError, match_arguments, parameters_of
from causeline.flow.stand_ins import Result, is_uncallable
from causeline.flow.values import UNKNOWN, Instance, Method, Story, Value, join_all, let_go, nothing
from causeline.flow.walk import Exits, Walk, merge

_DEEPEST_CALL = 8


def call(
    walk: Walk, node: ast.Call, callee: Value, values: Sequence[Value], keywords: Mapping[str, Value]
) -> Result:
    if is_uncallable(callee):
        return Result(error=TypeError())
    if kind := kind_given_by(walk.scopes, node.func):
        return Result(Value(kind, node))
    is_unpacked = any(isinstance(a, ast.Starred) for a in node.args) or len(keywords) < len(node.keywords)
    result = None
    if not is_unpacked:
        try:
            result = _call_known(walk, node, callee, values, keywords)
        except ArgumentError as error:
            result = Result(error=error.with_traceback(None))
    if result is None or "key" in keywords:
        walk.run_unseen_code(callee, *values, *keywords.values())
    return result or Result(_unknown_method_result(walk, node))


def _call_known(
    walk: Walk, node: ast.Call, callee: Value, values: Sequence[Value], keywords: Mapping[str, Value]
) -> Result | None:
    definition = callee.definition
    if callee.builtin and callee.receiver:
        return call_method(node, callee, values, keywords)
    if callee.builtin:
        return call_builtin(node, callee.builtin, values, keywords)
    if isinstance(definition, ast.FunctionDef):
        given = match_arguments(definition, values, keywords, is_method=callee.kind is Method)
        if callee.kind is FunctionType and _can_follow(walk, definition):
            if len(given) < len(values) + len(keywords):
                let_go(*values, *keywords.values())
            with walk.within(calls=(*walk.context.calls, node)):
                return Result(enter(walk, definition, given))
    if isinstance(definition, ast.ClassDef) and callee.kind is type:
        if initialiser := find_method(walk.scopes, definition, "__init__"):
            match_arguments(initialiser, values, keywords, is_method=True)
        walk.run_unseen_code(*values, *keywords.values())
        return Result(Value(Instance, node, definition=definition))
    return None


def _unknown_method_result(walk: Walk, node: ast.Call) -> Value:
    """With no library or class about, `append` and its like can only be the built-in ones."""
    is_in_place = isinstance(node.func, ast.Attribute) and node.func.attr in IN_PLACE_METHODS
    if not is_in_place or walk.outside.libraries or walk.outside.has_unknown_names:
        return UNKNOWN
    return UNKNOWN if walk.scopes.classes else nothing(node, Story.CHANGED_IN_PLACE)


def _can_follow(walk: Walk, function: ast.FunctionDef) -> bool:
    """A recursive function is followed into itself once, which shows what it passes on."""
    scope = walk.scopes.opened_by[function]
    if walk.steps_left <= 0 or len(walk.frames) > _DEEPEST_CALL or walk.frames.count(scope) > 1:
        return False
    return not scope.is_generator


def enter(walk: Walk, function: Function, given: Mapping[str, Value]) -> Value:
    """Walk a function's body, and return what it returns."""
    if walk.state is None:
        return UNKNOWN
    scope = walk.scopes.opened_by[function]
    is_recursive = scope in walk.frames
    outer_locals = {v: walk.state.pop(v) for v in scope.variables.values() if v in walk.state}
    for parameter in parameters_of(function.args):
        value = given.get(parameter.arg, UNKNOWN)
        walk.bind(parameter, value.varying() if is_recursive else value)
    outer_exits, walk.exits = walk.exits, Exits()
    walk.frames.append(scope)
    walk.entered.add(function)
    walk.execute(walk, function.body)
    walk.frames.pop()
    endings, walk.exits = walk.exits.returns, outer_exits
    if walk.state is not None:
        endings.append(
            (walk.state, UNKNOWN if is_unwritten(function) else nothing(function, Story.NOT_RETURNED))
        )
    walk.state = endings[0][0] if len(endings) == 1 else merge(*(state for state, _ in endings))
    if walk.state is not None:
        for variable in scope.variables.values():
            walk.state.pop(variable, None)
        walk.state.update(outer_locals)
    returned = join_all([value for _, value in endings]) or UNKNOWN
    # An inner function outlives the variables that it reads.
    return replace(returned, definition=None) if returned.kind is FunctionType else returned


def is_unwritten(function: Function) -> bool:
    """Whether the body is still a placeholder."""
    return all(
        isinstance(statement, ast.Pass)
        or (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
        for statement in function.body
    )


def has_a_result(function: Function) -> bool:
    """Whether any `return` of its own gives a value."""
    return any(isinstance(node, ast.Return) and node.value for node in walk_frame(*function.body))


def find_method(scopes: Scopes, definition: ast.ClassDef, name: str) -> ast.FunctionDef | None:
    """The class's plain method of that name, unless something else could stand in for it."""
    members = scopes.opened_by[definition].variables
    if name not in members or "__new__" in members or name in scopes.assigned_attributes:
        return None
    match members[name].bindings:
        case [ast.FunctionDef(decorator_list=[]) as method]:
            return method
    return None
