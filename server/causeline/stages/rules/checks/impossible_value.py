"""A value that is written out in the program and can never work where it is used."""

from collections.abc import Iterator

from causeline.core.mistake import Mistake
from causeline.source.inference.visits import operands_of
from causeline.source.program import Program
from causeline.source.queries import is_never_changed


def check(program: Program) -> Iterator[Mistake]:
    for visit in (*program.failures(ValueError), *program.failures(ZeroDivisionError)):
        node, value = operands_of(visit)[-1]
        # A test on the way may rule the value out, unless it stands right here.
        if visit.context.is_conditional and value.source is not node:
            continue
        if isinstance(visit.error, ZeroDivisionError):
            variant = "stays-zero" if is_never_changed(program.scopes, node) else "zero"
        else:
            variant = "empty-separator" if visit.operands[0].receiver else ""
        yield program.crash(
            "impossible-value",
            visit,
            value.source,
            variant,
            value=repr(value.constant),
            given=program.code(node),
        )
