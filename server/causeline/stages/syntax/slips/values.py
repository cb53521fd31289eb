"""Values that are written wrongly or stand in the wrong place."""

import re
from collections.abc import Iterator

from causeline.source.patches import Patch
from causeline.stages.syntax.fragment import Fragment, Slip, insert, swap
from causeline.stages.syntax.slips.names import ASSIGNING
from causeline.stages.syntax.tokens import Kind

_LEADING_ZERO = re.compile(r"0[0-9_]*[1-9][0-9_]*")
_MEANT_AS_NAME = re.compile(r"[$@]?\w+(?:[ -]+\w+)*[$?!%]?")


def leading_zero(fragment: Fragment) -> Iterator[Slip]:
    if numbers := [t for t in fragment.tokens if t.kind is Kind.NUMBER and _LEADING_ZERO.fullmatch(t.text)]:
        patches = [swap(number, number.text.lstrip("0_")) for number in numbers]
        facts = {"wrong": numbers[0].text, "right": patches[0].text}
        yield Slip("leading-zero", numbers[0].start, numbers[0].end, patches, facts=facts)


def assignment_target(fragment: Fragment) -> Iterator[Slip]:
    if (first := fragment.at(0)).text in ASSIGNING:
        patches = [insert(0, "_")]
        yield Slip("missing-name", first.start, first.end, patches, facts={"sign": first.text}, is_guess=True)
    sign = next((index for index, token in fragment.outermost() if token.text in ASSIGNING), 0)
    left = fragment.tokens[:sign]
    if not left or (left[0].kind is Kind.KEYWORD and not left[0].is_value):
        return
    target = fragment.text[: left[-1].end]
    is_readable = not fragment.with_text(target).rejection
    patches, facts = [Patch(0, len(target), "_")], {"target": target, "name": target}
    looks_like_name = _MEANT_AS_NAME.fullmatch(target) and len(left) > 1
    if looks_like_name and not (is_readable and (" " in target or left[0].text in fragment.known_names)):
        is_list = all(token.text in fragment.known_names for token in left)
        if not is_list:
            variant = "digit" if target[0].isdigit() else ""
            yield Slip("invalid-name", 0, len(target), patches, variant, facts, is_guess=True)
    elif is_readable:
        is_swapped = len(fragment.tokens) == sign + 2 and fragment.last.kind is Kind.NAME
        variant = "call" if left[-1].text == ")" and fragment.is_in_call(sign - 1) else ""
        if is_swapped and not variant and fragment.at(sign).text == "=":
            variant, facts = "swapped", {**facts, "name": fragment.last.text}
        yield Slip("cannot-assign", 0, len(target), patches, variant, facts, is_guess=True)


def argument_order(fragment: Fragment) -> Iterator[Slip]:
    """Yield a slip for a plain argument after a named one, or a plain parameter after one with a default."""
    named: dict[int | None, str] = {}
    late: list[int] = []
    for index, token in enumerate(fragment.tokens):
        starts_item = fragment.at(index - 1).text in ("(", ",") and fragment.is_in_call(index)
        if not starts_item or token.text in ("*", "**", ")"):
            continue
        if fragment.at(index + 1).text == "=":
            named[fragment.holders[index]] = token.text
        elif fragment.holders[index] in named:
            late.append(index)
    if not late:
        return
    first = fragment.at(late[0])
    facts = {"named": named[fragment.holders[late[0]]], "value": first.text}
    if fragment.word == "def":
        variant, patches = "def", [insert(fragment.at(index).end, "=_") for index in late]
    else:
        variant, patches = "", [insert(fragment.at(index).start, "_=") for index in late]
    yield Slip("argument-order", first.start, first.end, patches, variant, facts, is_guess=True)
