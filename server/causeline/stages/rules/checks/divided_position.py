"""The decimal number that `/` gives is used where only a whole number will do."""

import ast
from collections.abc import Iterator

from causeline.core import Mistake
from causeline.source.inference.values import Value
from causeline.source.inference.visits import Visit, operands_of
from causeline.source.program import Program
from causeline.source.queries import is_division

_SEQUENCES = (list, tuple, str)


def check(program: Program) -> Iterator[Mistake]:
    for visit in program.failures(TypeError):
        variant, operands = _where_a_whole_number_belongs(visit)
        for _, value in operands:
            parts = ast.walk(value.source) if value.kind is float and value.source else ()
            if division := next(filter(is_division, parts), None):
                yield program.crash(
                    "divided-position", visit, division, variant, division=program.code(division)
                )
                break


def _where_a_whole_number_belongs(visit: Visit) -> tuple[str, list[tuple[ast.AST, Value]]]:
    """Return the message variant, and the operands that have to be whole numbers."""
    operands = operands_of(visit)
    match visit.action:
        case ast.Subscript() if visit.operands[0].kind in _SEQUENCES:
            return "", operands[1:]
        case ast.Call() if visit.operands[0].builtin == "range":
            return "count", operands[1:]
        case ast.BinOp(op=ast.Mult()) if any(value.kind in _SEQUENCES for value in visit.operands):
            return "count", operands
    return "", []
