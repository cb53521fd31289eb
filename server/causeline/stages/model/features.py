"""The encoder's input: a program as words, one row a statement.

A small model learns little that its input doesn't show, so each row opens with what the rules found there.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from causeline.core import Label, Mistake
from causeline.stages.model.tokens import TokenWriter, opens_row
from causeline.stages.syntax.parsed import Parsed

MARKING_VERSION = 2
"""The version of these features, which a bundle names. A model understands only the one it was trained on."""

START, PADDING, UNKNOWN_WORD = "[CLS]", "[PAD]", "[UNK]"
# The network is a token classifier. At a window's first word it scores the labels, and then each kind of
# error as present or not. At the first word of each row, its last score is that row's as the cause.
ERROR_KINDS = tuple(label for label in Label if label.is_error)
ROW_SCORE = len(Label) + len(ERROR_KINDS)
LABEL_SCORES, KIND_SCORES = slice(len(Label)), slice(len(Label), ROW_SCORE)


@dataclass(frozen=True)
class Row:
    line: int
    words: tuple[str, ...]


@dataclass(frozen=True)
class Features:
    """A program in the model's words. `header` tells of the whole file, and which evidence there was."""

    header: tuple[str, ...]
    rows: tuple[Row, ...]


def extract_features(parsed: Parsed, rule_mistakes: Sequence[Mistake] | None) -> Features:
    """Return the encoder's input. `rule_mistakes` is None without rules."""
    marks: dict[int, list[str]] = defaultdict(list)
    for mistake in rule_mistakes or ():
        marks[mistake.effect.line].append(f"{mistake.certainty} {mistake.rule}")
    rules = (
        "no rules"
        if rule_mistakes is None
        else f"rules {rule_mistakes[0].label if rule_mistakes else 'silent'}"
    )
    verdict = parsed.mistakes[0].label.value if parsed.mistakes else "compiles"
    speller = TokenWriter(parsed.program.flow)
    rows = []
    for depth, node in _statements(parsed.program.tree, 0):
        line = _line_of(node)
        evidence = () if isinstance(node, _Else) else marks.get(line, ())
        rows.append(Row(line, (f"depth {min(depth, 6)}", *evidence, *speller.spell(node))))
    # Runs are for the decider. Encoders of format 1 also read them, and know this word for their absence.
    return Features((verdict, rules, "not run"), tuple(rows))


def _line_of(node: ast.AST) -> int:
    return int(getattr(node, "lineno", None) or getattr(next(ast.iter_child_nodes(node)), "lineno", 1))


@dataclass(frozen=True)
class _Else(ast.AST):
    lineno: int


def _statements(node: ast.AST, depth: int) -> Iterator[tuple[int, ast.AST]]:
    for name, block in ast.iter_fields(node):
        if not (isinstance(block, list) and block and opens_row(block[0])):
            continue
        if name == "orelse":
            yield depth - 1, _Else(block[0].lineno)
        for statement in block:
            is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
            if not is_docstring:
                yield depth, statement
                yield from _statements(statement, depth + 1)


@dataclass(frozen=True)
class Window:
    """A piece of the features that fits the network. Each row has its first word's position and its line."""

    words: tuple[str, ...]
    row_starts: tuple[int, ...]
    lines: tuple[int, ...]


def windows(features: Features, size: int) -> Iterator[Window]:
    """Yield at least one window. Each starts with the header, and only a row longer than one is cut."""
    opening = [START, *features.header]
    words, starts, lines = list(opening), list[int](), list[int]()
    for row in features.rows:
        if starts and len(words) + len(row.words) > size:
            yield Window(tuple(words), tuple(starts), tuple(lines))
            words, starts, lines = list(opening), [], []
        starts.append(len(words))
        lines.append(row.line)
        words.extend(row.words[: size - len(words)])
    yield Window(tuple(words), tuple(starts), tuple(lines))
