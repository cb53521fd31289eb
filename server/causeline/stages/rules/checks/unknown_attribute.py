"""A method that this kind of value doesn't have."""

import ast
from collections.abc import Iterator

from causeline.core.mistake import Mistake
from causeline.core.spelling import near_word
from causeline.source.inference.values import kind_term
from causeline.source.program import Program

IS_GENERAL = True


def check(program: Program) -> Iterator[Mistake]:
    for visit in program.failures(AttributeError):
        assert isinstance(visit.node, ast.Attribute) and visit.error
        near = near_word(visit.node.attr, visit.error.args)
        yield program.crash(
            "unknown-attribute",
            visit,
            None,
            "misspelt" if near else "",
            owner=program.code(visit.node.value),
            kind=kind_term(visit.operands[0]),
            name=visit.node.attr,
            near=near or "",
        )
