"""A comma in or after a number makes a tuple of it, which is then used as a number."""

import ast
import re
from collections.abc import Iterator

from causeline.core import Mistake
from causeline.source.inference.values import NUMBER_KINDS
from causeline.source.inference.visits import Visit, operands_of
from causeline.source.program import Program

_ONE_NUMBER = re.compile(r"-?\d+(,\d+)+(\.\d+)?")
_NEED_NUMBERS = ("int", "float", "round", "abs", "range")


def check(program: Program) -> Iterator[Mistake]:
    for visit in filter(_is_arithmetic, program.failures(TypeError)):
        for node, value in operands_of(visit):
            if value.kind is tuple and isinstance(value.source, ast.Tuple):
                written = program.code(value.source)
                is_trailing = len(value.source.elts) == 1 and written.endswith(",")
                if is_trailing or _ONE_NUMBER.fullmatch(written):
                    facts = {"value": program.code(node), "written": written}
                    variant = "trailing" if is_trailing else ""
                    yield program.crash("comma-in-number", visit, value.source, variant, **facts)
                    break


def _is_arithmetic(visit: Visit) -> bool:
    match visit.action:
        case ast.Call():
            return visit.operands[0].builtin in _NEED_NUMBERS
        case ast.BinOp() | ast.AugAssign() | ast.UnaryOp() | ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE():
            return all(value.kind in (*NUMBER_KINDS, tuple) for value in visit.operands)
    return False
