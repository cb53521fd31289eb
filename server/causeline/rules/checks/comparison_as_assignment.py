"""`==` stands alone on a line, where `=` was meant."""

import ast
from collections.abc import Iterator

from causeline.mistake import Mistake
from causeline.rules.paths import is_in_try
from causeline.rules.program import Program
from causeline.taxonomy import Label


def check(program: Program) -> Iterator[Mistake]:
    for statement in program.nodes(ast.Expr):
        match statement.value:
            case ast.Compare(ast.Name() | ast.Subscript() | ast.Attribute() as target, [ast.Eq()]):
                if not is_in_try(program.scopes, statement):
                    name = program.code(target)
                    yield program.mistake("comparison-as-assignment", Label.LOGIC_ERROR, statement, name=name)
