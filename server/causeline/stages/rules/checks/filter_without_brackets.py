"""A comparison beside `&` or `|` has no brackets, so the other condition becomes part of what it compares."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.libraries.data import Kind, data_of
from causeline.source.program import Program


def check(program: Program) -> Iterator[Mistake]:
    if program.external.libraries.isdisjoint({"numpy", "pandas"}):
        return
    for node in program.nodes(ast.Compare):
        left, right = node.left, node.comparators[0]
        if len(node.ops) > 1 or isinstance(node.ops[0], ast.In | ast.NotIn | ast.Is | ast.IsNot):
            continue
        for joined, other in ((left, right), (right, left)):
            if not isinstance(joined, ast.BinOp) or not isinstance(joined.op, ast.BitAnd | ast.BitOr):
                continue
            condition, taken = (joined.left, joined.right) if joined is left else (joined.right, joined.left)
            between = program.source[program.end(left) : program.start(right)]
            has_brackets = (")" if joined is left else "(") in between
            is_truth_test = isinstance(other, ast.Constant) and other.value is True
            if _is_condition(program, condition) and not (
                has_brackets or is_truth_test or _is_condition(program, taken)
            ):
                facts = {"joined": program.code(joined), "other": program.code(other)}
                sign = "&" if isinstance(joined.op, ast.BitAnd) else "|"
                yield program.mistake("filter-without-brackets", Label.LOGIC_ERROR, node, sign=sign, **facts)


def _is_condition(program: Program, node: ast.expr) -> bool:
    data = data_of(program.flow.value_of(node))
    return isinstance(node, ast.Compare) or bool(data and data.cells.kind is Kind.TRUTH)
