"""A loop over text names several variables, though each item is a single character."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.program import Program
from causeline.source.queries import is_in_try


def check(program: Program) -> Iterator[Mistake]:
    for loop in program.nodes(ast.For):
        visits = program.flow.visits_of.get(loop, ())
        is_text = bool(visits) and all(visit.operands[0].kind is str for visit in visits)
        names = [name for name in getattr(loop.target, "elts", ()) if not isinstance(name, ast.Starred)]
        if is_text and len(names) > 1 and not is_in_try(program.scopes, loop):
            yield program.mistake(
                "unpacked-character", Label.VALUE_ERROR, loop.target, text=program.code(loop.iter)
            )
