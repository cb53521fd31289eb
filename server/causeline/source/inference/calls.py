"""Inference for calls: matching arguments to parameters, and entering the student's functions where safe."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import FunctionType

from causeline.source.inference.builtin_calls import (
    IN_PLACE_METHODS,
    call_builtin,
    call_method,
    library_result_kind,
    takes_other_keywords,
)
from causeline.source.inference.sample_values import Evaluation, is_uncallable
from causeline.source.inference.values import (
    UNKNOWN,
    Instance,
    Method,
    Origin,
    Value,
    escape,
    join_all,
    none_from,
)
from causeline.source.inference.walk import Exits, Walk, merge
from causeline.source.queries import (
    called_method,
    find_method,
    has_starred,
    is_call_of,
    is_exit,
    is_unwritten,
    parameters_of,
    positional_parameters,
)
from causeline.source.scopes import Function

_DEEPEST_CALL = 8
# A notebook's `%run` is read as a call of `globals`.
_REACHING_ANY_NAME = ("exec", "eval", "globals", "locals")
_CHANGING_A_TABLE = ("insert", "pop", "update", "__setitem__")


def call(
    walk: Walk, node: ast.Call, callee: Value, values: Sequence[Value], keywords: Mapping[str, Value]
) -> Evaluation:
    """Return the result of a call whose callee and arguments have been evaluated."""
    if is_uncallable(callee):
        return Evaluation(error=TypeError())
    if kind := library_result_kind(walk.scopes, node.func):
        return Evaluation(Value(kind, node))
    if walk.libraries and is_call_of(node, *_REACHING_ANY_NAME):
        escape(*(value for value in (walk.state or {}).values() if value.data))
    if walk.libraries and (known := walk.libraries.call(node, callee, values, keywords)):
        # A library may call the student's code. A lambda can change a list, but seldom a table.
        arguments = (*values, *keywords.values())
        if any(
            each.definition or each.kind is Instance or _may_change_tables(walk, each) for each in arguments
        ):
            walk.run_unseen_code()
        elif any(each.kind is FunctionType for each in arguments):
            escape(*walk.exposed)
        return known
    is_unpacked = has_starred(node.args) or len(keywords) < len(node.keywords)
    result = None
    if not is_unpacked:
        try:
            result = _call_known(walk, node, callee, values, keywords)
        except ArgumentError as error:
            result = Evaluation(error=error.with_traceback(None))
    if result is None or "key" in keywords:
        walk.run_unseen_code(callee, *values, *keywords.values())
    return result or Evaluation(_unknown_method_result(walk, node))


def _may_change_tables(walk: Walk, value: Value) -> bool:
    """Whether a value is a lambda that calls the student's own code, or a method that works in place."""
    if value.kind is not FunctionType or not isinstance(value.source, ast.Lambda):
        return False
    for node in ast.walk(value.source):
        if isinstance(node, ast.Call):
            variable = walk.scopes.variable.get(node.func)
            is_own = variable and not all(isinstance(each, ast.alias) for each in variable.bindings)
            is_in_place = any(each.arg == "inplace" for each in node.keywords)
            if is_own or is_in_place or called_method(node) in _CHANGING_A_TABLE:
                return True
    return False


def _call_known(
    walk: Walk, node: ast.Call, callee: Value, values: Sequence[Value], keywords: Mapping[str, Value]
) -> Evaluation | None:
    """Return the result of calling a built-in or the student's own code, or None if it can't be followed."""
    definition = callee.definition
    if callee.builtin and keywords and takes_other_keywords(callee, walk.external.python):
        return None
    if callee.builtin and callee.receiver:
        return call_method(node, callee, values, keywords)
    if callee.builtin:
        result = call_builtin(node, callee.builtin, values, keywords)
        if walk.libraries and result and not result.error:
            return Evaluation(walk.libraries.after_builtin(node, callee.builtin, values, result.value))
        return result
    if isinstance(definition, ast.FunctionDef):
        given = match_arguments(definition, values, keywords, is_method=callee.kind is Method)
        if callee.kind is FunctionType and _can_follow(walk, definition):
            if len(given) < len(values) + len(keywords):
                escape(*values, *keywords.values())
            with walk.within(calls=(*walk.context.calls, node)):
                return Evaluation(enter(walk, definition, given))
    if isinstance(definition, ast.ClassDef) and callee.kind is type:
        if initialiser := find_method(walk.scopes, definition, "__init__"):
            match_arguments(initialiser, values, keywords, is_method=True)
        walk.run_unseen_code(*values, *keywords.values())
        return Evaluation(Value(Instance, node, definition=definition))
    return None


def _unknown_method_result(walk: Walk, node: ast.Call) -> Value:
    """Return the None of `append` and the like, if no library or class could define them. Else UNKNOWN."""
    is_in_place = called_method(node) in IN_PLACE_METHODS
    if not is_in_place or walk.external.libraries or walk.external.has_unknown_names:
        return UNKNOWN
    return UNKNOWN if walk.scopes.classes else none_from(node, Origin.CHANGED_IN_PLACE)


def _can_follow(walk: Walk, function: ast.FunctionDef) -> bool:
    """Whether to walk the function's body. One recursive call is followed, to see what it passes on."""
    scope = walk.scopes.opened_by[function]
    if walk.steps_left <= 0 or len(walk.frames) > _DEEPEST_CALL or walk.frames.count(scope) > 1:
        return False
    return not scope.is_generator


def enter(walk: Walk, function: Function, given: Mapping[str, Value]) -> Value:
    """Walk a function's body with the given arguments, and return the value that it returns."""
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
    if walk.libraries and walk.exits.count > len(walk.exits.returns) and _may_stop(function):
        outer_exits.count += 1  # It may be a check of the data, which guards all that follows the call.
    endings, walk.exits = walk.exits.returns, outer_exits
    if walk.state is not None:
        endings.append(
            (walk.state, UNKNOWN if is_unwritten(function) else none_from(function, Origin.NOT_RETURNED))
        )
    if walk.libraries:
        # Merging what a dead variable holds would forget a table that is returned from it.
        for state, _ in endings:
            for variable in scope.variables.values():
                state.pop(variable, None)
    walk.state = endings[0][0] if len(endings) == 1 else merge(*(state for state, _ in endings))
    if walk.state is not None:
        for variable in scope.variables.values():
            walk.state.pop(variable, None)
        walk.state.update(outer_locals)
    returned = join_all([value for _, value in endings]) or UNKNOWN
    # An inner function outlives the variables that it reads.
    return replace(returned, definition=None) if returned.kind is FunctionType else returned


def _may_stop(function: Function) -> bool:
    return any(isinstance(node, ast.Raise) or is_exit(node) for node in ast.walk(function))


class ArgumentError(TypeError):
    """A call that doesn't fit the signature of the student's function.

    `problem` is too-many, missing, unknown-keyword or twice. `name` is the parameter concerned.
    """

    def __init__(self, function: ast.FunctionDef, problem: str, name: str = "", *, is_method: bool) -> None:
        super().__init__(problem)
        self.function, self.problem, self.name, self.is_method = function, problem, name, is_method


def match_arguments(
    function: ast.FunctionDef, values: Sequence[Value], keywords: Mapping[str, Value], *, is_method: bool
) -> dict[str, Value]:
    """Return the value given for each named parameter. Raises ArgumentError if the call doesn't fit."""
    signature = function.args
    positional = [parameter.arg for parameter in positional_parameters(function)]
    by_keyword = [parameter.arg for parameter in (*signature.args, *signature.kwonlyargs)]
    values = [Value(), *values] if is_method else values
    if len(values) > len(positional) and not signature.vararg:
        raise ArgumentError(function, "too-many", is_method=is_method)
    given = dict(zip(positional, values, strict=False))
    for name, value in keywords.items():
        if name in by_keyword and name in given:
            raise ArgumentError(function, "twice", name, is_method=is_method)
        if name in by_keyword:
            given[name] = value
        elif not signature.kwarg:
            raise ArgumentError(function, "unknown-keyword", name, is_method=is_method)
    required = positional[: len(positional) - len(signature.defaults)]
    required += [
        p.arg for p, default in zip(signature.kwonlyargs, signature.kw_defaults, strict=True) if not default
    ]
    for name in required:
        if name not in given:
            raise ArgumentError(function, "missing", name, is_method=is_method)
    return given
