"""What was typed is turned into a number, and then compared with text, which it never equals."""

import ast
import re
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.comparisons import has_a_twin
from causeline.source.inference.values import Origin, Value
from causeline.source.program import Program
from causeline.source.queries import is_call_of

_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def check(program: Program) -> Iterator[Mistake]:
    for comparison in program.flow.comparisons:
        number, text = comparison.subject, comparison.other
        written = text.values[0].constant if text.values else None
        if not isinstance(written, str) or not number.values or comparison.is_partial:
            continue
        # A function may guard against an empty text that another caller could pass.
        variable = program.scopes.variable.get(number.node)
        if not written and variable and isinstance(variable.bindings[0], ast.arg):
            continue
        if all(_is_converted(program, value) for value in number.values):
            has_digits = _NUMBER.fullmatch(written)
            if has_digits and has_a_twin(program.scopes, comparison, float(written)):
                continue
            cause, variant = (None, "digits") if has_digits else (number.values[0].source, "")
            facts = {"text": text.quoted(program.code), "number": number.quoted(program.code)}
            if has_digits and not comparison.is_plain:
                variant = "among"
            yield program.mistake(
                "number-equals-text", Label.LOGIC_ERROR, comparison.test, cause, variant, **facts
            )


def _is_converted(program: Program, value: Value) -> bool:
    """Whether the value is `int()` or `float()` of typed input."""
    if value.kind not in (int, float) or not value.source or not is_call_of(value.source, "int", "float"):
        return False
    return any(
        visit.operands[-1].origin is Origin.TYPED_IN for visit in program.flow.visits_of.get(value.source, ())
    )
