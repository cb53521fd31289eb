"""The last resort before Python's own words: one token removed, replaced or added where Python gave up."""

from collections.abc import Iterator

from causeline.stages.syntax.fragment import Fragment, Slip, insert, swap
from causeline.stages.syntax.tokens import Kind

_REPLACEMENTS = ("==", "=", ",", ":", ".")
_INSERTIONS = ("in", "import", "as", ":", "=", ",")


def small_edit(fragment: Fragment) -> Iterator[Slip]:
    stop = min(fragment.stop, len(fragment.tokens) - 1)
    tokens = [
        token for token in (fragment.at(stop), fragment.at(stop - 1)) if token.text and not token.nesting
    ]
    for token in tokens:
        if token.kind is Kind.SIGN:
            for right in _REPLACEMENTS:
                facts = {"wrong": token.text, "right": right}
                yield Slip(
                    "one-token-off", token.start, token.end, [swap(token, right)], "replace", facts, True
                )
    before, token = fragment.at(stop - 1), fragment.at(stop)
    for right in _INSERTIONS if before.text else ():
        facts = {"left": before.text, "near": token.text, "right": right}
        patches = [insert(token.start, f" {right} ")]
        yield Slip("one-token-off", before.start, token.end, patches, "insert", facts, is_guess=True)
    for token in (each for each in tokens if each.start or each.kind is not Kind.KEYWORD):
        facts = {"wrong": token.text}
        yield Slip("one-token-off", token.start, token.end, [swap(token, " ")], "", facts, is_guess=True)
        if token.kind is Kind.SIGN:
            yield Slip("one-token-off", token.start, token.end, [swap(token, " _ ")], "value", facts, True)
