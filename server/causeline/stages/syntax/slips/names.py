"""Words in the wrong role: keywords as names, misspelt keywords, declarations, text without quotes."""

import difflib
import re
from collections.abc import Iterator
from itertools import pairwise

from causeline.source.external_names import BUILTIN_NAMES
from causeline.source.patches import Patch
from causeline.stages.syntax.fragment import Fragment, Slip, insert, swap
from causeline.stages.syntax.tokens import CONSTANTS, HEADER_WORDS, Kind, Token

ASSIGNING = frozenset({"=", "+=", "-=", "*=", "/=", "//=", "%=", "**="})
_STARTING_WORDS = sorted(HEADER_WORDS | {"return", "import", "from", "global", "raise", "assert"})
_INNER_WORDS = ("in", "and", "or", "not", "is", "if", "else", "for", "as", "import", "from")
_TYPE_WORDS = frozenset(
    {"int", "float", "double", "long", "char", "bool", "boolean", "str", "string", "String", "void"}
    | {"var", "let", "const", "val"}
)
# Such as `Exercise 3.2: loops`, `Date: 12/03/2024` and `It's a note`.
_HEADING = re.compile(r"(?:[A-Z][a-z]+(?: [\d.]+[a-z]?)?: |[A-Z][a-z ]*'[a-z]{1,2} )[\w ,.:/'!?-]+")
_PROSE_SIGNS = frozenset({",", ".", "!", "?", ":", "-"})


def keyword_as_name(fragment: Fragment) -> Iterator[Slip]:
    uses: dict[str, list[Token]] = {}
    for index, token in enumerate(fragment.tokens):
        if token.kind is Kind.KEYWORD and _stands_as_name(fragment, index):
            uses.setdefault(token.text, []).append(token)
    for word, tokens in uses.items():
        patches = [swap(token, word + "_") for token in tokens]
        yield Slip("keyword-as-name", tokens[0].start, tokens[0].end, patches, "", {"word": word}, group=word)


def _stands_as_name(fragment: Fragment, index: int) -> bool:
    before, token, after = (fragment.at(index + step) for step in (-1, 0, 1))
    if before.text in ("def", "class", ".") or (before.text, after.text) == ("for", "in"):
        return True
    if after.text in ASSIGNING:
        return not before.ends_value and (token.text not in CONSTANTS or index == 0)
    if before.text == ":" and token.text in ("break", "continue", "pass", "return"):
        return False
    if token.text in CONSTANTS or before.ends_value or after.is_value or after.text == "(":
        return False
    if index == 0:
        return after.text in (",", ".", "[") and token.text not in ("import", "from", "return", "if", "for")
    is_operator = token.text in ("not", "and", "or", "in", "is", "if", "else")
    if token.text in ("in", "is") and before.text not in ("not", "for", "in", "is"):
        return after.text not in ("[", "{", "not", "in", "is", "-")
    return not is_operator or (before.text in ("(", ",") and after.text in (")", ","))


def misspelt_keyword(fragment: Fragment) -> Iterator[Slip]:
    first = fragment.at(0)
    is_variable = first.text in fragment.known_names and fragment.last.text != ":"
    if (
        first.kind is not Kind.NAME
        or is_variable
        or first.text in ("match", "case")
        or len(fragment.tokens) < 2
    ):
        return
    # A short block may follow the colon on the same line.
    is_header = fragment.has_block or any(token.text == ":" for _, token in fragment.outermost())
    word = first.text.lower()
    near = [right for right in _STARTING_WORDS if sorted(right) == sorted(word)]
    for right in near + difflib.get_close_matches(word, _STARTING_WORDS, cutoff=0.65):
        if right not in HEADER_WORDS or is_header or right == word:
            facts = {"wrong": first.text, "right": right}
            variant = "capital" if right == word else ""
            yield Slip("misspelt-keyword", first.start, first.end, [swap(first, right)], variant, facts)
    for right in _STARTING_WORDS:
        is_header_like = fragment.has_block or fragment.last.text == ":" or right not in HEADER_WORDS
        if first.text.startswith(right) and first.text != right and is_header_like:
            facts = {"wrong": first.text, "right": right}
            yield Slip("misspelt-keyword", 0, first.end, [insert(len(right), " ")], "joined", facts)


def misspelt_inner_keyword(fragment: Fragment) -> Iterator[Slip]:
    """Yield slips for an unknown word beside a value, where a keyword such as `and` would fit."""
    for index, token in enumerate(fragment.tokens):
        is_beside_value = fragment.at(index - 1).ends_value or fragment.at(index + 1).is_value
        # Every word of a `for` or an import is among the known names.
        is_known = token.text in fragment.known_names and fragment.word not in (
            "for",
            "import",
            "from",
            "with",
        )
        if not index or token.kind is not Kind.NAME or is_known or not is_beside_value:
            continue
        word = token.text.lower()
        for right in () if word in BUILTIN_NAMES else sorted(_INNER_WORDS, key=lambda right: right != word):
            if _is_one_key_off(word, right):
                patches = [swap(each, right) for each in fragment.tokens if each.text == token.text]
                variant, facts = (
                    "capital" if right == word else "inside",
                    {"wrong": token.text, "right": right},
                )
                yield Slip("misspelt-keyword", token.start, token.end, patches, variant, facts, right != word)


def _is_one_key_off(word: str, right: str) -> bool:
    if len(word) == len(right):
        is_near = sum(a != b for a, b in zip(word, right, strict=True)) == 1 and word[0] == right[0]
        return is_near or sorted(word) == sorted(right)
    short, long = sorted((word, right), key=len)
    return len(short) > 1 and any(long[:index] + long[index + 1 :] == short for index in range(len(long)))


def spaced_name(fragment: Fragment) -> Iterator[Slip]:
    """Yield slips for one of the program's names, written as two words."""
    for before, after in pairwise(fragment.tokens):
        for name in (f"{before.text}_{after.text}", before.text + after.text):
            if before.kind is Kind.NAME and after.is_value and name in fragment.known_names:
                patches = [Patch(before.start, after.end, name)]
                facts = {"name": fragment.text[before.start : after.end], "right": name}
                yield Slip("invalid-name", before.start, after.end, patches, "spaced", facts, is_guess=True)


def print_without_brackets(fragment: Fragment) -> Iterator[Slip]:
    for index, token in fragment.outermost():
        if token.text == "print" and fragment.at(index - 1).text in ("", ":", ";"):
            if fragment.at(index + 1).is_value:
                patches = [insert(token.end, "("), insert(fragment.last.end, ")")]
                yield Slip("print-without-brackets", token.start, fragment.last.end, patches)
            return


def declaration(fragment: Fragment) -> Iterator[Slip]:
    """Yield slips for a type before a name, as in `int count = 0` and `def area(int width):`."""
    pairs = [
        (word, name)
        for index, (word, name) in enumerate(pairwise(fragment.tokens))
        if word.text in _TYPE_WORDS and name.kind is Kind.NAME and (index == 0 or fragment.word == "def")
    ]
    if pairs:
        word, name = pairs[0]
        patches = [Patch(word.start, name.start) for word, name in pairs]
        facts = {"word": word.text, "name": name.text}
        if fragment.has_block and fragment.word != "def":
            yield Slip("missing-def", word.start, name.end, [swap(word, "def")], facts=facts)
        yield Slip("type-declaration", word.start, word.end, patches, "", facts, fragment.at(2).text != "=")


def line_of_prose(fragment: Fragment) -> Iterator[Slip]:
    """Yield a slip for a sentence on a line of its own, such as a comment that has lost its `#`."""
    tokens, first = fragment.tokens, fragment.at(0)
    words = [token for token in tokens if token.kind is Kind.NAME]
    if first.kind is not Kind.NAME or fragment.has_block or first.text in ("print", *_TYPE_WORDS):
        return
    is_sentence = len(words) > 2 and _has_adjacent_words(tokens)
    is_heading = bool(_HEADING.fullmatch(fragment.outline)) and first.text not in fragment.known_names
    is_foreign = not any(word.text.isascii() or word.text in fragment.known_names for word in words)
    is_code = any(token.text in "=＝" or token.nesting for token in tokens) or re.match(
        r"\w+\.\w", fragment.text
    )
    if is_heading or ((is_sentence or is_foreign) and not is_code and all(map(_fits_prose, tokens))):
        patches = [Patch(0, len(fragment.text))]
        yield Slip("text-without-quotes", 0, tokens[-1].end, patches, "line", is_guess=True)


def text_without_quotes(fragment: Fragment) -> Iterator[Slip]:
    for index, token in enumerate(fragment.tokens):
        if token.text == "(" and fragment.at(index - 1).text in ("print", "input"):
            end = next((i for i in range(index + 1, len(fragment.tokens)) if fragment.at(i).nesting), index)
        elif token.text in ("=", "return") and fragment.holders[index] is None:
            end = len(fragment.tokens)
        else:
            continue
        tokens = fragment.tokens[index + 1 : end]
        names = [token.text for token in tokens if token.kind is Kind.NAME]
        if not names or not all(map(_fits_prose, tokens)):
            continue
        is_unknown = 2 * sum(name in fragment.known_names for name in names) < len(names)
        if is_unknown and (_has_adjacent_words(tokens) or tokens[-1].text in "!?:！？：。"):
            start, end = tokens[0].start, tokens[-1].end
            facts = {"text": fragment.text[start:end]}
            yield Slip("text-without-quotes", start, end, [Patch(start, end, "''")], "", facts, is_guess=True)


def _fits_prose(token: Token) -> bool:
    return token.kind in (Kind.NAME, Kind.KEYWORD, Kind.NUMBER, Kind.ODD) or token.text in _PROSE_SIGNS


def _has_adjacent_words(tokens: tuple[Token, ...]) -> bool:
    return any(before.kind is after.kind is Kind.NAME for before, after in pairwise(tokens))
