"""A method that this kind of value doesn't have."""

import ast
from collections.abc import Iterator

from causeline.core import Mistake, near_word
from causeline.source.inference.values import kind_term
from causeline.source.program import Program
from causeline.stages.rules import newer_names
from causeline.stages.rules.habits import python_for

IS_GENERAL = True


def check(program: Program) -> Iterator[Mistake]:
    for visit in program.failures(AttributeError):
        assert isinstance(visit.node, ast.Attribute) and visit.error
        name, type_name = visit.node.attr, getattr(visit.operands[0].kind, "__name__", "")
        if newer := newer_names.facts_if_newer(f"{type_name}.{name}", program.python):
            yield program.crash(newer_names.RULE, visit, **newer)
            continue
        own_word = python_for(program.scopes, type_name, name)
        near = own_word or near_word(name, visit.error.args)
        variant = "other-language" if own_word else "misspelt" if near else ""
        if name == "join" and type_name in ("list", "tuple", "set"):
            variant = "join"
        facts = {"name": name, "near": near or ""}
        owner, kind = program.code(visit.node.value), kind_term(visit.operands[0])
        yield program.crash("unknown-attribute", visit, None, variant, owner=owner, kind=kind, **facts)
