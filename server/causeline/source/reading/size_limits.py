"""How large and how deep a program may be. Past that, checking would be slow or could not be trusted."""

import ast

from causeline.core.document import Document
from causeline.source.compiler import tree_of

LARGEST_MEGABYTES = 2
LARGEST_BYTES = LARGEST_MEGABYTES * 1024 * 1024
TOO_LARGE = f"This file is too large to check: the limit is {LARGEST_MEGABYTES} MB."
MOST_LINES = 20_000
LONGEST_LINE = 100_000
DEEPEST = 500


def exceeded_limit(document: Document) -> str | None:
    """Return a message about the first limit that the document exceeds, or None.

    What is too deep even for Python is left to be reported as the syntax error that it is.
    """
    if len(document.text) > LARGEST_BYTES:
        return TOO_LARGE
    # The end of the last line starts no other.
    if len(document.lines) - (not document.lines[-1]) > MOST_LINES:
        return f"This file is too long to check: the limit is {MOST_LINES:,} lines."
    for number, line in enumerate(document.lines, 1):
        if len(line) > LONGEST_LINE:
            return (
                f"{_place(document, number)} is too long to check: the limit is {LONGEST_LINE:,} characters. "
                "Split it, or move its data to a file of its own."
            )
    if deepest := _line_too_deep(document):
        return (
            f"{_place(document, deepest)} is nested too deeply to check: the limit is {DEEPEST} levels, and "
            "each `elif`, operator or method call in a chain counts. A list or a dictionary may shorten it."
        )
    return None


def _line_too_deep(document: Document) -> int | None:
    level: list[ast.AST] = [tree] if (tree := tree_of(document.source)) else []
    for _ in range(DEEPEST + 1):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
        if not level:
            return None
    return min((node.lineno for node in level if hasattr(node, "lineno")), default=None)


def _place(document: Document, line: int) -> str:
    cell, line = document.line_in_cell(line)
    return f"Line {line} of cell {cell}" if cell else f"Line {line}"
