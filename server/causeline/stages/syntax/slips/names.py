"""Words in the wrong role: keywords as names, misspelt keywords, declarations, text without quotes."""

import difflib
from collections.abc import Iterator
from itertools import pairwise

from causeline.source.patches import Patch
from causeline.stages.syntax.fragment import Fragment, Slip, insert, swap
from causeline.stages.syntax.tokens import CONSTANTS, HEADER_WORDS, Kind, Token

ASSIGNING = frozenset({"=", "+=", "-=", "*=", "/=", "//=", "%=", "**="})
_STARTING_WORDS = sorted(HEADER_WORDS | {"return", "import", "from", "global", "raise", "assert"})
_FOREIGN_WORDS = {"function": "def", "func": "def", "define": "def", "elseif": "elif", "catch": "except"}
_TYPE_WORDS = frozenset(
    {"int", "float", "double", "long", "char", "bool", "boolean", "str", "string", "String", "void"}
    | {"var", "let", "const"}
)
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
    if token.text in CONSTANTS or before.ends_value or after.is_value or after.text == "(":
        return False
    if index == 0:
        return after.text in (",", ".", "[") and token.text not in ("import", "from", "return", "if", "for")
    is_operator = token.text in ("not", "and", "or", "in", "is", "if", "else")
    return not is_operator or (before.text in ("(", ",") and after.text in (")", ","))


def misspelt_keyword(fragment: Fragment) -> Iterator[Slip]:
    first = fragment.at(0)
    is_variable = first.text in fragment.known_names and fragment.last.text != ":"
    if first.kind is not Kind.NAME or is_variable or len(fragment.tokens) < 2:
        return
    word = first.text.lower()
    near = [_FOREIGN_WORDS[word]] if word in _FOREIGN_WORDS else []
    near += [right for right in _STARTING_WORDS if sorted(right) == sorted(word)]
    for right in near + difflib.get_close_matches(word, _STARTING_WORDS, cutoff=0.65):
        if right not in HEADER_WORDS or fragment.has_block or fragment.last.text == ":" or right == word:
            facts = {"wrong": first.text, "right": right}
            variant = "capital" if right == word else ""
            yield Slip("misspelt-keyword", first.start, first.end, [swap(first, right)], variant, facts)
    for right in _STARTING_WORDS:
        if first.text.startswith(right) and first.text != right:
            facts = {"wrong": first.text, "right": right}
            yield Slip("misspelt-keyword", 0, first.end, [insert(len(right), " ")], "joined", facts)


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
    is_foreign = not any(word.text.isascii() or word.text in fragment.known_names for word in words)
    is_code = any(token.text in "=＝" or token.nesting for token in tokens)
    if (is_sentence or is_foreign) and not is_code and all(map(_fits_prose, tokens)):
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
