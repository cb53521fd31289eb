"""The operations that are foreseen to fail on a None."""

import ast
from collections.abc import Iterator
from types import NoneType

from causeline.source.inference.values import Value
from causeline.source.inference.visits import Visit, operands_of
from causeline.source.program import Program
from causeline.source.queries import is_stored


def failures_on_none(program: Program) -> Iterator[tuple[Visit, list[tuple[str, Value]]]]:
    """Yield each TypeError and AttributeError, with the code and the value of its operands that are None."""
    for visit in (*program.failures(TypeError), *program.failures(AttributeError)):
        nones = ((node, value) for node, value in operands_of(visit) if value.kind is NoneType)
        yield visit, [(_quoted(program, node), value) for node, value in nones]


def _quoted(program: Program, node: ast.AST) -> str:
    # An assignment to several names has the None on its right.
    is_unpacking = isinstance(node, ast.Tuple) and is_stored(node)
    return program.code(getattr(program.parent[node], "value", node) if is_unpacking else node)
