"""Cutting a marked program into pieces that fit the network, and where its answers stand.

The network is a token classifier. At a window's first word it scores the labels, and then each kind of error
as present or not. At the first word of each row, its last score is that row's as the cause.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from causeline.model.marking import Marked
from causeline.taxonomy import Label

START, PADDING, UNKNOWN_WORD = "[CLS]", "[PAD]", "[UNK]"
ERROR_KINDS = tuple(label for label in Label if label.is_error)
ROW_SCORE = len(Label) + len(ERROR_KINDS)
LABEL_SCORES, KIND_SCORES = slice(len(Label)), slice(len(Label), ROW_SCORE)


@dataclass(frozen=True)
class Window:
    """`row_starts` holds the position of each row's first word, and `lines` that row's line."""

    words: tuple[str, ...]
    row_starts: tuple[int, ...]
    lines: tuple[int, ...]


def windows(marked: Marked, size: int) -> Iterator[Window]:
    """At least one window. Each starts with the header, and only a row longer than a window is cut."""
    opening = [START, *marked.header]
    words, starts, lines = list(opening), list[int](), list[int]()
    for row in marked.rows:
        if starts and len(words) + len(row.words) > size:
            yield Window(tuple(words), tuple(starts), tuple(lines))
            words, starts, lines = list(opening), [], []
        starts.append(len(words))
        lines.append(row.line)
        words.extend(row.words[: size - len(words)])
    yield Window(tuple(words), tuple(starts), tuple(lines))
