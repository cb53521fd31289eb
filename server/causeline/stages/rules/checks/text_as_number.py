"""Text from `input()` is used as if it were a number."""

import ast
from collections.abc import Iterator

from causeline.core import Mistake
from causeline.source.inference.sample_values import is_known
from causeline.source.inference.values import NUMBER_KINDS, Origin, Value, item_of
from causeline.source.inference.visits import Visit, operands_of
from causeline.source.program import Program

_NEED_NUMBERS = ("range", "round", "abs", "bin", "chr", "hex", "oct", "sum")


def check(program: Program) -> Iterator[Mistake]:
    for visit in program.failures(TypeError):
        for node, value in _where_a_number_belongs(visit):
            if value.origin is Origin.TYPED_IN and value.source:
                variant = "direct" if node is value.source else "items" if _is_sum(visit) else ""
                yield program.crash("text-as-number", visit, value.source, variant, value=program.code(node))
                break


def _is_sum(visit: Visit) -> bool:
    return isinstance(visit.action, ast.Call) and visit.operands[0].builtin == "sum"


def _where_a_number_belongs(visit: Visit) -> list[tuple[ast.AST, Value]]:
    operands = operands_of(visit)
    match visit.action:
        case ast.Call() if _is_sum(visit):
            return [(node, item_of(value)) for node, value in operands[1:2]]
        case ast.Call() if visit.operands[0].builtin in _NEED_NUMBERS:
            return operands[1:]
        case ast.Subscript() if visit.operands[0].kind in (list, tuple, str):
            return operands[1:]
        case ast.BinOp() | ast.AugAssign() | ast.UnaryOp() | ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE():
            others = (
                value for value in visit.operands if is_known(value) and value.origin is not Origin.TYPED_IN
            )
            return operands if all(value.kind in NUMBER_KINDS for value in others) else []
    return []
