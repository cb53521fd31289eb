"""A constant that can never work where it is used, as in `int("ten")` or a division by 0."""

import ast
from collections.abc import Iterator

from causeline.core import Mistake
from causeline.source.inference.visits import operands_of
from causeline.source.program import Program
from causeline.source.queries import is_never_changed


def check(program: Program) -> Iterator[Mistake]:
    for visit in (*program.failures(ValueError), *program.failures(ZeroDivisionError)):
        is_power = isinstance(getattr(visit.node, "op", None), ast.Pow)
        node, value = operands_of(visit)[0 if is_power else -1]
        # An earlier test may rule the value out, unless the constant is written in the operation itself.
        if visit.context.is_conditional and value.source is not node:
            continue
        if is_power:
            variant = "power"
        elif isinstance(visit.error, ZeroDivisionError):
            variant = "stays-zero" if is_never_changed(program.scopes, node) else "zero"
        else:
            variant = "empty-separator" if visit.operands[0].receiver else ""
        facts = {"value": repr(value.constant), "given": program.code(node)}
        yield program.crash("impossible-value", visit, value.source, variant, **facts)
