"""Finding the places in a program where a mutator may make its mistake."""

import ast

from causeline.source.program import Node, Program
from causeline.source.queries import block_of, is_call_of


def find(program: Program, kind: type[Node], inside: ast.AST | None = None) -> list[Node]:
    """Return the nodes of a class that can be patched, in the whole program or below one node."""
    return [
        node
        for node in program.nodes(kind)
        if (inside is None or inside in program.scopes.ancestors(node)) and not _is_misplaced(program, node)
    ]


def _is_misplaced(program: Program, node: ast.AST) -> bool:
    """Whether it is a literal part of an f-string, or in one that spans lines. Python 3.11 misplaces both."""
    return isinstance(program.parent[node], ast.JoinedStr) or any(
        text.lineno != text.end_lineno and text in program.scopes.ancestors(node)
        for text in program.nodes(ast.JoinedStr)
    )


def reads(program: Program, inside: ast.AST | None = None) -> list[ast.Name]:
    return [name for name in find(program, ast.Name, inside) if isinstance(name.ctx, ast.Load)]


def variables_in(program: Program, inside: ast.AST | None = None) -> list[str]:
    stored = {name.id for name in find(program, ast.Name, inside) if isinstance(name.ctx, ast.Store)}
    return sorted(stored | {parameter.arg for parameter in find(program, ast.arg, inside)})


def calls_of(program: Program, *names: str, inside: ast.AST | None = None) -> list[ast.Call]:
    return [call for call in find(program, ast.Call, inside) if is_call_of(call, *names)]


def method_calls(program: Program, *names: str) -> list[tuple[ast.Call, ast.Attribute]]:
    """Return the calls of the named methods, or of any if none is named, each with its method."""
    return [
        (call, call.func)
        for call in find(program, ast.Call)
        if isinstance(call.func, ast.Attribute) and (not names or call.func.attr in names)
    ]


def function_of(program: Program, node: ast.AST) -> ast.FunctionDef | None:
    return next((each for each in program.scopes.ancestors(node) if isinstance(each, ast.FunctionDef)), None)


def following(program: Program, node: ast.stmt) -> list[ast.stmt]:
    """Return the rest of a statement's block."""
    block = block_of(program.scopes, node)
    return block[block.index(node) + 1 :]


def is_movable(program: Program, node: ast.stmt) -> bool:
    """Whether a statement has its lines to itself, and its block would survive without it."""
    before = program.source[program.line_start(node.lineno) : program.start(node)]
    after = program.source[program.end(node) :].partition("\n")[0].strip()
    return not before.strip() and after[:1] in ("", "#") and len(block_of(program.scopes, node)) > 1


def text_between(program: Program, left: ast.expr, right: ast.expr) -> str:
    return program.source[program.end(left) : program.start(right)]
