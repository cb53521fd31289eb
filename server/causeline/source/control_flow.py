"""The control-flow graph: which step of a program may run straight after which.

A step is a simple statement, or the header of a compound one. A `for` has three: its iterable, which is
worked out once, the statement itself, which asks for another item, and its target, which receives that item.
Each function, class and the module has a graph of its own, which finishes at `END`.
"""

import ast
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from causeline.source.queries import is_exit
from causeline.source.scopes import Function

END: ast.AST = ast.Pass()
"""Where a body is left, by a jump or after its last statement."""

Jump = ast.Return | ast.Raise | ast.Break | ast.Continue
_For = ast.For | ast.AsyncFor
_Definition = Function | ast.ClassDef


class _Ways(NamedTuple):
    """Where `break` and `continue` lead from a block, and the handlers that an exception may reach."""

    on_break: ast.AST = END
    on_continue: ast.AST = END
    on_error: tuple[ast.AST, ...] = ()


_Block = tuple[Sequence[ast.stmt], ast.AST, _Ways]
"""Some statements, the step that follows them, and their other ways out."""


def successors_in(tree: ast.Module) -> Mapping[ast.AST, tuple[ast.AST, ...]]:
    """Return the steps that may follow each step. Any step in a `try` may lead to each of its handlers."""
    successors: dict[ast.AST, tuple[ast.AST, ...]] = {}
    pending: list[_Block] = [(tree.body, END, _Ways())]
    while pending:
        block, after, ways = pending.pop()
        for statement in reversed(block):
            pending += _link(successors, statement, after, ways)
            after = first_step([statement], after)
    return successors


def first_step(block: Sequence[ast.stmt], otherwise: ast.AST) -> ast.AST:
    """Return the step that a block starts with, or `otherwise` if it is empty."""
    if not block:
        return otherwise
    return block[0].iter if isinstance(block[0], _For) else block[0]


def _link(
    successors: dict[ast.AST, tuple[ast.AST, ...]], node: ast.stmt, after: ast.AST, ways: _Ways
) -> list[_Block]:
    """Record what follows one statement's own steps, and return the blocks inside it."""
    inner: list[_Block] = []
    following: tuple[ast.AST, ...] = (after,)
    match node:
        case ast.Assign() | ast.AugAssign():
            pass
        case ast.Expr():
            following = (END,) if is_exit(node.value) else following
        case ast.If():
            following = first_step(node.body, after), first_step(node.orelse, after)
            inner = [(node.body, after, ways), (node.orelse, after, ways)]
        case ast.Return() | ast.Raise():
            following = (END,)
        case ast.For() | ast.AsyncFor() | ast.While():
            body, finished = first_step(node.body, after), first_step(node.orelse, after)
            if isinstance(node, _For):
                successors[node.iter], successors[node.target] = (
                    (node, *ways.on_error),
                    (body, *ways.on_error),
                )
                following = node.target, finished
            else:
                following = (
                    (body,) if isinstance(node.test, ast.Constant) and node.test.value else (body, finished)
                )
            inner = [(node.body, node, _Ways(after, node, ways.on_error)), (node.orelse, after, ways)]
        case ast.Break():
            following = (ways.on_break,)
        case ast.Continue():
            following = (ways.on_continue,)
        case ast.With() | ast.AsyncWith():
            # A context manager may swallow an exception, and so skip the rest of its block.
            following = first_step(node.body, after), after
            inner = [(node.body, after, ways)]
        case ast.Match():
            following = (*node.cases, after)
            successors.update({case: (first_step(case.body, after), *ways.on_error) for case in node.cases})
            inner = [(case.body, after, ways) for case in node.cases]
        case ast.Try() | ast.TryStar():
            closing = first_step(node.finalbody, after)
            later = ways._replace(on_error=(closing, *ways.on_error)) if node.finalbody else ways
            tried = ways._replace(on_error=(*node.handlers, *later.on_error))
            following = (first_step(node.body, after), *tried.on_error)
            successors.update({each: (first_step(each.body, closing),) for each in node.handlers})
            inner = [
                (node.body, first_step(node.orelse, closing), tried),
                (node.orelse, closing, later),
                *((handler.body, closing, later) for handler in node.handlers),
                (node.finalbody, after, ways),
            ]
        case _ if isinstance(node, _Definition):
            inner = [(node.body, END, _Ways())]
    successors[node] = following + ways.on_error
    return inner


def always_jumps(statement: ast.stmt) -> bool:
    """Whether the statement is a jump, or an `if` whose every branch ends in one."""
    while isinstance(statement, ast.If):
        if not statement.orelse or not always_jumps(statement.body[-1]):
            return False
        statement = statement.orelse[-1]
    return isinstance(statement, Jump)
