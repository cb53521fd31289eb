"""A loop over a dictionary names a key and a value, though it gets only the keys."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.values import Value
from causeline.source.program import Program
from causeline.source.queries import is_in_try, names_a_pair


def check(program: Program) -> Iterator[Mistake]:
    for loop in program.nodes(ast.For, ast.comprehension):
        assert isinstance(loop, ast.For | ast.comprehension)
        labels = {_failure(visit.operands[0]) for visit in program.flow.visits_of.get(loop, ())}
        label = labels.pop() if len(labels) == 1 else None
        if label and names_a_pair(loop) and not is_in_try(program.scopes, loop):
            yield program.mistake(
                "unpacked-key", label, loop.target, loop.iter, owner=program.code(loop.iter)
            )


def _failure(looped: Value) -> Label | None:
    """Return the label of the error from the first key that can't be unpacked. Two characters can be."""
    literal = looped.contents and looped.contents.literal
    for key in literal.keys if isinstance(literal, ast.Dict) else ():
        if isinstance(key, ast.Constant) and isinstance(key.value, int | float):
            return Label.TYPE_ERROR
        if isinstance(key, ast.Constant) and isinstance(key.value, str) and len(key.value) != 2:
            return Label.VALUE_ERROR
    return None
