"""Slips in the line that starts a block."""

from collections.abc import Iterator

from causeline.source.patches import Patch
from causeline.stages.syntax.fragment import Fragment, Slip, insert, swap
from causeline.stages.syntax.tokens import HEADER_WORDS, Kind

_BARE_WORDS = ("else", "try", "except", "finally")
_ONE_LINE_BODIES = ("return", "print", "break", "continue", "pass", "raise")


def missing_colon(fragment: Fragment) -> Iterator[Slip]:
    word, last = fragment.word, fragment.last
    if word not in HEADER_WORDS and not (word in ("match", "case") and fragment.has_block):
        return
    signs = [token.text for _, token in fragment.outermost()]
    if signs.count(":") > signs.count("lambda"):
        return
    facts = {"keyword": word}
    if last.text in (";", ",", "."):
        patches, facts = [swap(last, ":")], {**facts, "wrong": last.text}
        is_certain = fragment.has_block
        yield Slip("missing-colon", last.start, last.end, patches, "instead", facts, is_mechanical=is_certain)
    elif last.ends_value or last.text in _BARE_WORDS:
        patches = [insert(last.end, ":")]
        variant = "comment" if "#" in fragment.text[last.end :] else ""
        yield Slip("missing-colon", last.start, last.end, patches, variant, facts, is_mechanical=True)
    for index, token in () if fragment.has_block else fragment.outermost():
        before = fragment.at(index - 1)
        starts_body = token.text in _ONE_LINE_BODIES or fragment.at(index + 1).text in ("=", "+=", "-=")
        if starts_body and (before.ends_value or before.text in _BARE_WORDS):
            patches, facts = [insert(before.end, ":")], {**facts, "body": token.text}
            yield Slip("missing-colon", before.start, before.end, patches, "one-line", facts)
            return


def else_slips(fragment: Fragment) -> Iterator[Slip]:
    first, second, last = fragment.at(0), fragment.at(1), fragment.last
    if (first.text, second.text) == ("else", "if"):
        yield Slip("else-if", first.start, second.end, [Patch(first.start, second.end, "elif")])
    elif first.text == "else" and second.text not in (":", "") and (last.text == ":" or fragment.has_block):
        yield Slip("else-with-condition", first.start, last.end, [swap(first, "elif ")])
    elif (first.text, second.text) == ("el", "if"):
        facts = {"wrong": "el if", "right": "elif"}
        yield Slip("wrong-operator", 0, second.end, [Patch(0, second.end, "elif")], "words", facts)
    elif first.text == "elif" and second.text in (":", ""):
        yield Slip("missing-condition", first.start, first.end, [Patch(0, last.end, "elif _:")], "elif")
    elif first.text in ("if", "while") and second.text == ":":
        facts = {"keyword": first.text}
        yield Slip("missing-condition", first.start, first.end, [insert(first.end, " _")], facts=facts)


def def_slips(fragment: Fragment) -> Iterator[Slip]:
    name, last = fragment.at(1), fragment.last
    if fragment.at(0).text != "def" or not name.text:
        return
    opener = next((index for index, token in enumerate(fragment.tokens) if token.text == "("), None)
    if opener is None:
        if name.kind is Kind.NAME:
            patches = [Patch(name.end, last.end, "():")]
            yield Slip("def-without-brackets", name.start, name.end, patches, "", {"name": name.text}, True)
        return
    if opener == 1:
        yield Slip("invalid-name", 0, name.end, [insert(name.start, " _")], "missing", is_guess=True)
    elif opener > 2 or name.kind not in (Kind.NAME, Kind.KEYWORD):
        end = fragment.at(opener - 1).end
        facts = {"name": fragment.text[name.start : end]}
        yield Slip("invalid-name", name.start, end, [Patch(name.start, end, "_")], "", facts, is_guess=True)
    values = [
        token
        for index, token in enumerate(fragment.tokens)
        if token.kind in (Kind.TEXT, Kind.NUMBER)
        and fragment.holders[index] == opener
        and fragment.at(index - 1).text in ("(", ",")
        and fragment.at(index + 1).text in (")", ",")
    ]
    if values:
        patches, facts = [swap(value, "_") for value in values], {"value": values[0].text}
        yield Slip("value-as-parameter", values[0].start, values[0].end, patches, "", facts, is_guess=True)


def for_slips(fragment: Fragment) -> Iterator[Slip]:
    texts = [token.text for token in fragment.tokens]
    is_whole = len(texts) > 1 or fragment.has_block
    if fragment.word == "for" and is_whole and "in" not in texts:
        variant = "counting" if ";" in texts else ""
        patches = [Patch(0, fragment.last.end, "for _ in _:")]
        yield Slip("for-without-in", 0, fragment.last.end, patches, variant, is_guess=True)


def missing_keyword(fragment: Fragment) -> Iterator[Slip]:
    """Yield slips for a line that ends in a colon and has a block, but no keyword."""
    first, last = fragment.at(0), fragment.last
    if last.text != ":" or fragment.word in HEADER_WORDS or not fragment.has_block:
        return
    if first.kind is Kind.NAME and fragment.at(1).text == "(":
        yield Slip("missing-def", first.start, first.end, [insert(0, "def ")], facts={"name": first.text})
    if len(fragment.tokens) > 1:
        variant, facts = "word" if len(fragment.tokens) == 2 else "", {"name": first.text}
        yield Slip("missing-keyword", 0, last.end, [insert(0, "if ")], variant, facts, is_guess=True)


def block_braces(fragment: Fragment) -> Iterator[Slip]:
    """Yield a slip for braces around a block, as in `if (x) {` and `} else {`."""
    first, last = fragment.at(0), fragment.last
    is_closing = first.text == "}"
    word = fragment.at(1).text if is_closing else fragment.word
    before = fragment.at(len(fragment.tokens) - 2)
    if last.text == "{" and (word in (*HEADER_WORDS, "do") or before.text == ")"):
        patches = [swap(last, "" if before.text == ":" else ":")]
        patches += [Patch(0, fragment.at(1).start)] if is_closing else []
        if before.ends_value or before.text in (*_BARE_WORDS, ":"):
            yield Slip("braces-for-block", last.start, last.end, patches, group="{}")
