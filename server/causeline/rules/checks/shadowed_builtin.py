"""A built-in function's name is given another value, and then called."""

import ast
from collections.abc import Iterator

from causeline.builtin_names import BUILTIN_NAMES
from causeline.flow.stand_ins import is_uncallable
from causeline.mistake import Mistake
from causeline.rules.program import Program, kind_term


def check(program: Program) -> Iterator[Mistake]:
    for visit in program.failures(TypeError):
        if not (isinstance(visit.action, ast.Call) and is_uncallable(visit.operands[0])):
            continue
        variable = program.scopes.variable.get(visit.action.func)
        if variable and variable.name in BUILTIN_NAMES:
            kind = kind_term(visit.operands[0])
            yield program.crash(
                "shadowed-builtin", visit, variable.bindings[0], name=variable.name, kind=kind
            )
