"""`strip()` is given a word to cut off, but takes it as a set of characters."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from causeline.core import Certainty, Label, Mistake
from causeline.source.program import Program
from causeline.source.queries import called_method

RULE = "strip-as-cut"
# A file's ending, the start of an address, or a word with a separator after it.
_AFFIX = re.compile(r"[._@-][A-Za-z][\w.]+|[A-Za-z]{2,}[.:_=/ -]+(www\.)?")
_WORD = re.compile(r"[A-Za-z][a-z]{2,}")


def check(program: Program) -> Iterator[Mistake]:
    for call in program.nodes(ast.Call):
        if (method := called_method(call)) not in ("strip", "lstrip", "rstrip") or len(call.args) != 1:
            continue
        assert isinstance(call.func, ast.Attribute)
        word = next((value.constant for value in program.flow.values_of(call.args[0])), None)
        if not isinstance(word, str) or not _is_a_word(word):
            continue
        is_suffix = method == "rstrip" or (method == "strip" and not word[0].isalpha())
        facts = {"method": method, "word": repr(word)}
        texts = [value.constant for value in program.flow.values_of(call.func.value)]
        if texts and all(isinstance(text, str) for text in texts):
            # The texts are known, so only one that really loses too much counts.
            for text in map(str, texts):
                got, wanted = getattr(text, method)(word), _cut(text, method, word)
                if wanted not in (text, got):
                    better = "removesuffix" if text.endswith(word) and method != "lstrip" else "removeprefix"
                    shown = {"text": repr(text), "got": repr(got), "better": better}
                    yield program.mistake(RULE, Label.LOGIC_ERROR, call, None, "shown", **facts, **shown)
                    break
            continue
        better = "removesuffix" if is_suffix else "removeprefix"
        mistake = program.mistake(RULE, Label.LOGIC_ERROR, call, **facts, better=better)
        is_sure = _AFFIX.fullmatch(word) or method != "strip"
        yield mistake if is_sure else replace(mistake, certainty=Certainty.POSSIBLE)


def _is_a_word(text: str) -> bool:
    """Whether the text reads as a word, and not as a list of characters such as "aeiou" or "xyz"."""
    letters = [letter for letter in text.lower() if letter.isalpha()]
    is_a_list = len(letters) > 2 and letters == sorted(set(letters)) and text[0].isalpha()
    is_vowels = set(letters) <= set("aeiou")
    return bool(_AFFIX.fullmatch(text) or _WORD.fullmatch(text)) and not is_a_list and not is_vowels


def _cut(text: str, method: str, word: str) -> str:
    text = text if method == "rstrip" else text.removeprefix(word)
    return text if method == "lstrip" else text.removesuffix(word)
