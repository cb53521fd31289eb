"""A whole column where Python needs a single True or False."""

import ast
from collections.abc import Iterator
from functools import reduce
from math import prod

from causeline.sandbox.trace import Event
from causeline.source.inference.libraries.data import is_joining
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.edits import replacing
from causeline.stages.cause.dataframes.hypothesis import Hypothesis, hypothesis, step
from causeline.stages.cause.dataframes.provenance import summary_behind
from causeline.stages.cause.dataframes.values import shape_facts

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
                yield _as_one_answer(context, variant, event, facts)
            return


def _as_one_answer(context: CrashContext, variant: str, tested: Event, facts: dict[str, str]) -> Hypothesis:
    """Return the hypothesis for any other test. An `if` on a summary expects that to be one number."""
    operands = context.trace.operands(tested.node, tested) if variant == "if" else []
    data = next((each for each in operands if each.value.shape and isinstance(each.node, ast.Name)), None)
    summary = summary_behind(context, data) if data and isinstance(tested.node, ast.Compare) else None
    steps = [step(context, summary, "gives", **shape_facts(data.value))] if data and summary else []
    variant = "uncounted-if" if (variant, facts["count"]) == ("if", "1") else variant
    return hypothesis(context.blame("column-as-condition", summary, variant, **facts), steps, is_guess=True)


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
            is_joined = is_joining(middle)
            return [("brackets" if is_joined else "chain", part) for part in (left, middle)]
        case ast.Compare(left, [ast.In() | ast.NotIn()]):
            return [("in", left)]
    return []
