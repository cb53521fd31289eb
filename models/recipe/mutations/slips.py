"""Slips of punctuation and layout, which stop a program from compiling."""

import re
from collections.abc import Iterator
from itertools import pairwise
from random import Random

from causeline.core.taxonomy import Label
from causeline.source.program import Program
from models.recipe.mutations.editing import replace_line
from models.recipe.mutations.mutator import Changes, mutator

_FULL_WIDTH = {"(": "（", ")": "）", ",": "，", ":": "：", '"': "“", "'": "‘"}
_HABITS = (
    (r"==", "="),
    (r"\belif\b", "else if"),
    (r"\belif\b", "else"),
    (r"<=", "=<"),
    (r">=", "=>"),
    (r"\band\b", "&&"),
    (r" ?\+= ?1$", "++"),
    (r"\bprint\((.+)\)$", r"print \1"),
    (r"\bdef ", ""),
    (r"\breturn ", "retrun "),
    (r"\b(if|for|while)\b", lambda match: match[1].title()),
    (r"(\d) ?\* ?([a-z])", r"\1\2"),
)


def _code_lines(program: Program) -> Iterator[tuple[int, str, str]]:
    """Yield each line's number, indentation and code, skipping blank lines and comments."""
    for number, line in enumerate(program.document.lines, 1):
        if (code := line.lstrip()) and not code.startswith("#"):
            yield number, line[: -len(code)], code


@mutator(Label.SYNTAX_ERROR)
def missing_colon(program: Program, random: Random) -> Changes:
    for number, indent, code in _code_lines(program):
        if code.endswith(":"):
            yield replace_line(program, number, indent + code[:-1])


@mutator(Label.SYNTAX_ERROR)
def missing_or_doubled_sign(program: Program, random: Random) -> Changes:
    for number, indent, code in _code_lines(program):
        for sign in re.finditer(r"""[)\]},"']""", code):
            kept = sign[0] * 2 if random.random() < 0.15 else ""
            yield replace_line(program, number, indent + code[: sign.start()] + kept + code[sign.end() :])


@mutator(Label.SYNTAX_ERROR)
def full_width_sign(program: Program, random: Random) -> Changes:
    for number, indent, code in _code_lines(program):
        for plain, wide in _FULL_WIDTH.items():
            if plain in code:
                yield replace_line(program, number, indent + code.replace(plain, wide, 1))


@mutator(Label.SYNTAX_ERROR)
def habit_from_elsewhere(program: Program, random: Random) -> Changes:
    for number, indent, code in _code_lines(program):
        for pattern, replacement in _HABITS:
            if re.search(pattern, code):
                yield replace_line(program, number, indent + re.sub(pattern, replacement, code, count=1))


@mutator(Label.INDENTATION_ERROR)
def missing_indent(program: Program, random: Random) -> Changes:
    lines = list(_code_lines(program))
    for (_, indent, header), (number, _, code) in pairwise(lines):
        if header.endswith(":"):
            yield replace_line(program, number, indent + code)


@mutator(Label.INDENTATION_ERROR)
def uneven_indent(program: Program, random: Random) -> Changes:
    for number, indent, code in _code_lines(program):
        uneven = random.choice([indent + " ", indent + "  ", indent + "    ", indent[:-1]])
        yield replace_line(program, number, uneven + code)


@mutator(Label.TAB_ERROR)
def mixed_tabs(program: Program, random: Random) -> Changes:
    for number, indent, code in _code_lines(program):
        mixed = indent.expandtabs(random.choice([4, 8])) if "\t" in indent else indent.replace("    ", "\t")
        yield replace_line(program, number, mixed + code)
