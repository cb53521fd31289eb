"""Reading a value back from its `repr`."""

import ast
from contextlib import suppress
from typing import Any

from causeline.source.compiler import tree_of


def literal_in(text: str) -> Any:
    """Return the value that a literal spells, or `...` for other text, such as a value that was cut short."""
    match tree_of(text.strip()):
        case ast.Module([ast.Expr(literal)]):
            with suppress(ValueError, TypeError, OverflowError, RecursionError):
                return ast.literal_eval(literal)
    return ...
