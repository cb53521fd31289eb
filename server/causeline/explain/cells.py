"""Line numbers for a notebook, whose reader sees cells and never the joined text.

A template names a line of the program as `line {...line}` or `第 {...line} 行`, and several as `{lines}`.
"""

import re

from causeline.core.document import Document
from causeline.core.words import Words
from causeline.explain.catalogue import Sentence, load_catalogue
from causeline.explain.voice import Language

LINE_MENTION = re.compile(r"(?:[Ll]ines? |第 )\{(?P<fact>(?:\w+_)?line|lines)\}(?: 行)?")


def lines_named_in(words: Words) -> list[int]:
    if not isinstance(words, Sentence):
        return []
    return [line for match in LINE_MENTION.finditer(words.template) for line in _lines(words, match)]


def reworded(words: Words, document: Document, language: Language, *, with_cells: bool) -> Words:
    """With each line counted from the top of its cell, which is named too if `with_cells`."""
    if not isinstance(words, Sentence):
        return words
    catalogue = load_catalogue(language)

    def mention(match: re.Match[str]) -> str:
        places = [document.line_in_cell(line) for line in _lines(words, match)]
        if not with_cells:
            return match[0].replace(f"{{{match['fact']}}}", ", ".join(str(line) for _, line in places))
        phrases = (catalogue.terms["notebook.line"].format(cell=cell, line=line) for cell, line in places)
        text = catalogue.terms["notebook.and"].join(phrases)
        return text.capitalize() if match[0].startswith("L") else text

    return catalogue.fill(LINE_MENTION.sub(mention, words.template), words.facts)


def _lines(sentence: Sentence, match: re.Match[str]) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", str(sentence.facts[match["fact"]]))]
