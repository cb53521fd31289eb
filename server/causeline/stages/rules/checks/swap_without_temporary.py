"""Two assignments try to swap values, but the first overwrites what the second needs."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.program import Program
from causeline.source.queries import mentions


def check(program: Program) -> Iterator[Mistake]:
    successors = program.liveness.successors
    for first in program.nodes(ast.Assign):
        second = successors[first][0]
        if not isinstance(second, ast.Assign) or not isinstance(
            first.value, ast.Name | ast.Subscript | ast.Attribute
        ):
            continue
        if (
            type(second.targets[0]) is not type(first.value)
            or program.parent[second] is not program.parent[first]
        ):
            continue
        left, right = ast.unparse(first.targets[0]), ast.unparse(first.value)
        is_mirrored = (ast.unparse(second.value), ast.unparse(second.targets[0])) == (left, right)
        # In `node = node.next` and then `node.next = node`, the two `node.next` are different places.
        if is_mirrored and not (isinstance(first.targets[0], ast.Name) and mentions(first.value, left)):
            yield program.mistake(
                "swap-without-temporary",
                Label.LOGIC_ERROR,
                second,
                first,
                left=program.code(first.targets[0]),
                right=program.code(first.value),
            )
