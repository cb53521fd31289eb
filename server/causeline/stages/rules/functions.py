"""What a function's own body prints and returns, without the functions inside it."""

import ast

from causeline.source.queries import is_call_of
from causeline.source.scopes import Function, walk_frame


def prints_in(function: Function) -> list[ast.AST]:
    return [node for node in walk_frame(*function.body) if is_call_of(node, "print")]


def returns_in(function: Function) -> list[ast.Return]:
    return [node for node in walk_frame(*function.body) if isinstance(node, ast.Return)]
