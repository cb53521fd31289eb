"""A built-in function's name is given another value, and then called."""

import ast
from collections.abc import Iterator

from causeline.core import Mistake
from causeline.source.inference.sample_values import is_uncallable
from causeline.source.inference.values import kind_term
from causeline.source.program import Program


def check(program: Program) -> Iterator[Mistake]:
    for visit in program.failures(TypeError):
        if not (isinstance(visit.action, ast.Call) and is_uncallable(visit.operands[0])):
            continue
        variable = program.scopes.variable.get(visit.action.func)
        if variable and variable.name in program.python.builtin_names:
            kind = kind_term(visit.operands[0])
            yield program.crash(
                "shadowed-builtin", visit, variable.bindings[0], name=variable.name, kind=kind
            )
