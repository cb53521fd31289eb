"""Matching a call's arguments to the parameters of the student's function."""

import ast
from collections.abc import Mapping, Sequence

from causeline.source.inference.values import Value


class ArgumentError(TypeError):
    """`problem` is too-many, missing, unknown-keyword or twice; `name` is the parameter concerned."""

    def __init__(self, function: ast.FunctionDef, problem: str, name: str = "", *, is_method: bool) -> None:
        super().__init__(problem)
        self.function, self.problem, self.name, self.is_method = function, problem, name, is_method


def parameters_of(arguments: ast.arguments) -> list[ast.arg]:
    gathered = filter(None, (arguments.vararg, arguments.kwarg))
    return [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, *gathered]


def match_arguments(
    function: ast.FunctionDef, values: Sequence[Value], keywords: Mapping[str, Value], *, is_method: bool
) -> dict[str, Value]:
    """The value given for each named parameter. Raises ArgumentError where Python would refuse the call."""
    signature = function.args
    positional = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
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
