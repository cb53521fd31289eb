"""A method that this kind of value doesn't have."""

import ast
from collections.abc import Iterator

from causeline.core import Mistake, near_word
from causeline.source.inference.values import kind_term
from causeline.source.program import Program

IS_GENERAL = True


def check(program: Program) -> Iterator[Mistake]:
    for visit in program.failures(AttributeError):
        assert isinstance(visit.node, ast.Attribute) and visit.error
        near = near_word(visit.node.attr, visit.error.args)
        variant = "misspelt" if near else ""
        facts = {"name": visit.node.attr, "near": near or ""}
        owner, kind = program.code(visit.node.value), kind_term(visit.operands[0])
        yield program.crash("unknown-attribute", visit, None, variant, owner=owner, kind=kind, **facts)
