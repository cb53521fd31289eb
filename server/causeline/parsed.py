"""What the syntax stage hands to the later ones."""

import ast
from dataclasses import dataclass

from causeline.document import Document
from causeline.mistake import Mistake


@dataclass(frozen=True, kw_only=True)
class Parsed:
    """A program's syntax errors, CPython's own first, and a repaired program that compiles.

    Every line of `repaired` keeps its number, and `tree` is its tree. On `repaired_lines` the text is a
    guess, so nothing else is reported there. `lost_names` stood in code that had to be dropped, which may
    have given them values.
    """

    mistakes: tuple[Mistake, ...]
    repaired: Document
    tree: ast.Module
    repaired_lines: frozenset[int] = frozenset()
    lost_names: frozenset[str] = frozenset()
