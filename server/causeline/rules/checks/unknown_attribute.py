"""A method that this kind of value doesn't have."""

import ast
from collections.abc import Iterator

from causeline.mistake import Mistake
from causeline.rules.program import Program, kind_term
from causeline.spelling import near_word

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
