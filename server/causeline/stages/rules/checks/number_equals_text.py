"""What was typed is turned into a number, and then compared with text, which it never equals."""

import ast
import re
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.values import Origin, Value
from causeline.source.inference.visits import operands_of
from causeline.source.program import Program
from causeline.source.queries import is_call_of

_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def check(program: Program) -> Iterator[Mistake]:
    for node in program.nodes(ast.Compare):
        visits = program.flow.visits_of.get(node, ())
        if len(node.ops) > 1 or not isinstance(node.ops[0], ast.Eq | ast.NotEq) or not visits:
            continue
        if not all(any(_is_converted(program, value) for value in visit.operands) for visit in visits):
            continue
        (text, written), (number, typed) = sorted(
            operands_of(visits[0]), key=lambda pair: pair[1].kind is not str
        )
        if isinstance(written.constant, str):
            has_digits = _NUMBER.fullmatch(written.constant)
            cause, variant = (None, "digits") if has_digits else (typed.source, "")
            facts = {"text": program.code(text), "number": program.code(number)}
            yield program.mistake("number-equals-text", Label.LOGIC_ERROR, node, cause, variant, **facts)


def _is_converted(program: Program, value: Value) -> bool:
    """Whether the value is `int()` or `float()` of typed input."""
    if value.kind not in (int, float) or not value.source or not is_call_of(value.source, "int", "float"):
        return False
    return any(
        visit.operands[-1].origin is Origin.TYPED_IN for visit in program.flow.visits_of.get(value.source, ())
    )
