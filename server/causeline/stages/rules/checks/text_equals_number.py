"""Text from `input()` is compared with a number, which it never equals."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.values import Origin
from causeline.source.inference.visits import Visit, operands_of
from causeline.source.program import Program


def check(program: Program) -> Iterator[Mistake]:
    for node in program.nodes(ast.Compare):
        visits = program.flow.visits_of.get(node, ())
        if len(node.ops) > 1 or not visits or not all(map(_compares_text_with_number, visits)):
            continue
        (text, typed), (number, _) = sorted(operands_of(visits[0]), key=lambda pair: pair[1].kind is not str)
        facts = {"text": program.code(text), "number": program.code(number)}
        yield program.mistake("text-equals-number", Label.LOGIC_ERROR, node, typed.source, **facts)


def _compares_text_with_number(visit: Visit) -> bool:
    is_typed = any(value.origin is Origin.TYPED_IN for value in visit.operands)
    has_number = any(value.kind in (int, float) for value in visit.operands)
    return isinstance(visit.action, ast.Eq | ast.NotEq) and is_typed and has_number
