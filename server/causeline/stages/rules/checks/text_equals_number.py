"""Text from `input()` is compared with a number, which it never equals."""

from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.comparisons import has_a_twin
from causeline.source.inference.values import Origin
from causeline.source.program import Program


def check(program: Program) -> Iterator[Mistake]:
    for comparison in program.flow.comparisons:
        text, number = comparison.subject, comparison.other
        if not text.values or not number.values or comparison.is_partial:
            continue
        is_typed = all(value.origin is Origin.TYPED_IN for value in text.values)
        is_number = all(value.kind in (int, float) for value in number.values)
        if (
            is_typed
            and is_number
            and not has_a_twin(program.scopes, comparison, str(number.values[0].constant))
        ):
            facts = {"text": text.quoted(program.code), "number": number.quoted(program.code)}
            variant = "" if comparison.is_plain else "among"
            cause = text.values[0].source
            yield program.mistake(
                "text-equals-number", Label.LOGIC_ERROR, comparison.test, cause, variant, **facts
            )
