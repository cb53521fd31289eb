"""A whole column where Python needs a single True or False."""

import ast
from collections.abc import Iterator
from functools import reduce
from math import prod

from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.edits import replacing
from causeline.stages.cause.dataframes.hypothesis import Hypothesis, hypothesis

_JOINS = {ast.And: ("and", "&", ast.BitAnd()), ast.Or: ("or", "|", ast.BitOr())}


def hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    if not context.crash.message.startswith("The truth value of"):
        return
    # Python versions differ in whether they point at the test, or at the code that asks for its truth.
    for node in (*ast.walk(context.node), *context.scopes.ancestors(context.node)):
        for variant, tested in _tests_in(node):
            event = context.trace.value_of(tested)
            if event is None or event.value.shape is None:
                continue
            facts = {"value": context.code(tested), "count": str(prod(event.value.shape))}
            if isinstance(node, ast.BoolOp):
                word, sign, operator = _JOINS[type(node.op)]
                joined = reduce(lambda left, right: ast.BinOp(left, operator, right), node.values)
                mistake = context.blame("column-as-condition", None, "", word=word, sign=sign, **facts)
                yield hypothesis(mistake, repairs=[replacing(node, joined)])
            else:
                yield hypothesis(context.blame("column-as-condition", None, variant, **facts))
            return


def _tests_in(node: ast.AST) -> list[tuple[str, ast.expr]]:
    """Return the expressions whose truth the node asks for, each with the message's variant."""
    match node:
        case ast.BoolOp(_, values):
            return [("", value) for value in values]
        case ast.UnaryOp(ast.Not(), operand):
            return [("not", operand)]
        case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.Assert(test):
            return [("if", test)]
        case ast.Compare(left, [_, _, *_], [middle, *_]):
            is_joined = isinstance(middle, ast.BinOp) and isinstance(middle.op, ast.BitAnd | ast.BitOr)
            return [("brackets" if is_joined else "chain", part) for part in (left, middle)]
        case ast.Compare(left, [ast.In() | ast.NotIn()]):
            return [("in", left)]
    return []
