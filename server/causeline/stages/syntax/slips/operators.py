"""Signs that are wrong, missing or left over."""

import re
from collections.abc import Iterator
from itertools import pairwise

from causeline.source.patches import Patch
from causeline.stages.syntax.fragment import Fragment, Slip, insert, swap
from causeline.stages.syntax.slips.names import ASSIGNING
from causeline.stages.syntax.tokens import HEADER_WORDS, Kind, Token

_FUNCTIONS = frozenset(
    {
        "abs",
        "all",
        "any",
        "float",
        "input",
        "int",
        "len",
        "list",
        "max",
        "min",
        "range",
        "round",
        "str",
        "sum",
    }
    | {"exec", "eval", "exit", "open", "sorted", "reversed", "enumerate", "zip", "chr", "ord", "print"}
    | {"sqrt", "sin", "cos", "tan", "log"}
)
_METHODS = frozenset(
    {"append", "extend", "insert", "remove", "split", "join", "replace", "write", "sqrt", "randint", "sleep"}
    | {"startswith", "endswith", "format", "forward", "choice", "floor", "ceil"}
)


def equals_for_comparison(fragment: Fragment) -> Iterator[Slip]:
    is_test = fragment.word in ("if", "elif", "while", "assert", "return")
    body = next((index for index, token in fragment.outermost() if token.text == ":"), len(fragment.tokens))
    signs = []
    for index, token in enumerate(fragment.tokens):
        if token.text != "=" or not fragment.at(index - 1).ends_value:
            continue
        holder = fragment.holders[index]
        if holder is not None and fragment.at(holder).text == "{":
            yield Slip("equals-in-dictionary", token.start, token.end, _dictionary_colons(fragment, holder))
            return
        is_argument = fragment.is_in_call(index) and fragment.at(index - 1).kind is Kind.NAME
        if is_argument and fragment.at(index - 2).text in ("(", ","):
            continue
        if holder is not None or (is_test and index < body):
            signs.append(index)
    if signs:
        first = fragment.at(signs[0])
        variant = "return" if fragment.word == "return" else "call" if fragment.is_in_call(signs[0]) else ""
        patches = [swap(fragment.at(index), "==") for index in signs]
        yield Slip("equals-for-comparison", first.start, first.end, patches, variant, is_guess=bool(variant))


def _dictionary_colons(fragment: Fragment, opener: int) -> list[Patch]:
    inside = (
        token for token, holder in zip(fragment.tokens, fragment.holders, strict=True) if holder == opener
    )
    return [swap(token, ":") for token in inside if token.text == "="]


def foreign_comment(fragment: Fragment) -> Iterator[Slip]:
    """Yield a slip for a comment as in C. After code, it takes two words to show that `//` is no division."""
    for index, token in enumerate(fragment.tokens):
        words = (fragment.at(index + 1).kind, fragment.at(index + 2).kind) == (Kind.NAME, Kind.NAME)
        is_line_comment = token.text == "//" and (words or fragment.at(index - 1).text in ("", ";", ":"))
        if is_line_comment or (index == 0 and fragment.text.startswith("/*")):
            facts = {"wrong": fragment.text[token.start : token.start + 2]}
            yield Slip("foreign-comment", token.start, token.start + 2, [insert(token.start, "#")], "", facts)
            return


def stray_backslash(fragment: Fragment) -> Iterator[Slip]:
    for index, token in enumerate(fragment.tokens):
        if token.text != "\\":
            continue
        after = fragment.at(index + 1)
        if not after.text or "\n" in fragment.text[token.end : after.start]:
            is_cut_short = bool(after.text) or (index > 0 and not fragment.at(index - 1).ends_value)
            yield Slip("stray-backslash", token.start, token.end, [swap(token, "")], is_guess=is_cut_short)
        elif after.start == token.end and after.text in ("n", "t"):
            patches = [Patch(*match.span()) for match in re.finditer(r"\\[nt]", fragment.text)]
            facts = {"escape": "\\" + after.text}
            yield Slip("stray-backslash", token.start, after.end, patches, "escape", facts, is_guess=True)
        else:
            yield Slip("stray-backslash", token.start, token.end, [swap(token, "/")], "inside", is_guess=True)
        return


def two_statements(fragment: Fragment) -> Iterator[Slip]:
    """Yield a slip for a whole statement followed by what can only be the start of another."""
    for index, token in fragment.outermost():
        before, after = fragment.at(index - 1), fragment.at(index + 1)
        is_start = token.text in (*HEADER_WORDS, "return", "print", "import") or after.text in ASSIGNING
        is_start |= token.start - before.end > 3 or (before.nesting < 0 and after.text == "(")
        if index < 2 or not is_start or token.kind not in (Kind.NAME, Kind.KEYWORD):
            continue
        if before.ends_value or (before.text == ":" and token.text in HEADER_WORDS):
            if not fragment.with_text(fragment.text[: token.start]).rejection:
                patches, facts = [Patch(0, token.start)], {"second": token.text}
                yield Slip("two-statements", token.start, token.end, patches, facts=facts, is_guess=True)
            return


def missing_separator(fragment: Fragment) -> Iterator[Slip]:
    """Yield slips for two values side by side, with no comma or operator between them."""
    gaps = [
        index
        for index, (before, after) in enumerate(pairwise(fragment.tokens), 1)
        if before.ends_value and (after.is_value or after.text == "{")
        if not before.kind is after.kind is Kind.TEXT
        and not (index == 1 and before.text in ("match", "case"))
    ]
    if not gaps:
        return
    before, after = fragment.at(gaps[0] - 1), fragment.at(gaps[0])
    facts = {"left": before.text, "right": after.text}

    def joined_by(sign: str, rule: str, variant: str = "") -> Slip:
        patches = [insert(fragment.at(gap - 1).end, sign) for gap in gaps]
        end = before.end if "\n" in fragment.text[before.end : after.start] else after.end
        return Slip(rule, before.start, end, patches, variant, facts, is_guess=True)

    is_method = before.text in _METHODS and fragment.at(gaps[0] - 2).text == "."
    if is_method or (before.text in _FUNCTIONS and before.text not in fragment.known_names):
        yield joined_by("+", "call-without-brackets")
    if before.kind is Kind.NUMBER and after.kind is Kind.NAME and before.end == after.start:
        yield joined_by("*", "missing-operator", "times")
    if before.kind is fragment.at(gaps[-1]).kind is Kind.TEXT and before.end == after.start:
        yield joined_by(",", "missing-comma", "between-texts")
    if fragment.holders[gaps[0]] is not None:
        if fragment.is_in_call(gaps[0]) or fragment.at(fragment.holders[gaps[0]] or 0).text != "(":
            yield joined_by(",", "missing-comma")
    elif fragment.word in ("import", "from", "global"):
        yield joined_by(",", "missing-comma")
    elif gaps == [1] and before.kind is Kind.NAME and (after.kind is not Kind.NAME or fragment.at(2).text):
        yield joined_by("=", "missing-operator", "start")
    yield joined_by("+", "missing-operator")


def missing_comma_in_dictionary(fragment: Fragment) -> Iterator[Slip]:
    """Yield a slip for a value and the next key, both texts, which Python joins into one."""
    values = [
        index
        for index, token in enumerate(fragment.tokens)
        if token.kind is fragment.at(index + 1).kind is Kind.TEXT and fragment.at(index + 2).text == ":"
        if fragment.at(index - 1).text not in ("{", ",")
    ]
    if values:
        value, patches = fragment.at(values[0]), [insert(fragment.at(index).end, ",") for index in values]
        facts = {"left": value.text, "right": fragment.at(values[0] + 1).text}
        yield Slip("missing-comma", value.start, value.end, patches, "dictionary", facts, is_guess=True)


def broken_line(fragment: Fragment) -> Iterator[Slip]:
    """Yield a slip for a statement that goes on below, with no bracket or backslash to say so."""
    gaps = [
        (fragment.at(index - 1), token)
        for index, token in fragment.outermost()
        if index and re.search(r"(?<!\\)\n", fragment.text[fragment.at(index - 1).end : token.start])
    ]
    if gaps:
        before, patches = gaps[0][0], [Patch(last.end, first.start, " ") for last, first in gaps]
        yield Slip("broken-line", before.start, before.end, patches, "", {"last": before.text}, is_guess=True)


def unfinished_line(fragment: Fragment) -> Iterator[Slip]:
    last = fragment.last
    if last.ends_value or last.text in (":", ";"):
        return
    for ending in (" _", " _:", " _ in _:", " _():", " _ import _", " _ else _"):
        facts = {"last": last.text}
        yield Slip("unfinished-line", last.start, last.end, [insert(last.end, ending)], "", facts, True)


def sign_out_of_place(fragment: Fragment) -> Iterator[Slip]:
    """Yield slips for a missing value or a stray sign at the place where Python gave up."""
    index = min(fragment.stop, len(fragment.tokens) - 1)
    before, token = fragment.at(index - 1), fragment.at(index)
    if fragment.last.text == ":" and fragment.word not in HEADER_WORDS and not fragment.has_block:
        yield _extra(fragment.last, "colon")
    if token.text in ("?", "$", "`", "!"):
        yield _extra(token, "unknown")
    if before.text and not before.ends_value and not token.is_value:
        facts = {"left": before.text, "right": token.text}
        patches = [insert(token.start, " _ ")]
        yield Slip("missing-value", before.start, token.end, patches, facts=facts, is_guess=True)
    if token.kind is Kind.SIGN and not token.nesting:
        yield _extra(token, "")


def _extra(token: Token, variant: str) -> Slip:
    return Slip("stray-sign", token.start, token.end, [swap(token, " ")], variant, {"sign": token.text}, True)
