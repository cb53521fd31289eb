"""Questions about a function's body that several rules ask."""

import ast

from causeline.source.queries import calls_of, is_call_of
from causeline.source.scopes import Function, Scopes, walk_frame


def prints_in(function: Function) -> list[ast.AST]:
    """Return its calls of `print`, without those in the functions inside it."""
    return [node for node in walk_frame(*function.body) if is_call_of(node, "print")]


def returns_in(function: Function) -> list[ast.Return]:
    """Return its own `return` statements."""
    return [node for node in walk_frame(*function.body) if isinstance(node, ast.Return)]


def calls_itself(scopes: Scopes, function: Function) -> bool:
    return any(function in scopes.ancestors(call) for call in calls_of(scopes, function))
