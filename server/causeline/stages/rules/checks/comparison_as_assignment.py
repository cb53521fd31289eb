"""`==` stands alone on a line, where `=` was meant."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.program import Program
from causeline.source.queries import is_in_try


def check(program: Program) -> Iterator[Mistake]:
    for statement in program.nodes(ast.Expr):
        match statement.value:
            case ast.Compare(ast.Name() | ast.Subscript() | ast.Attribute() as target, [ast.Eq()]):
                if not is_in_try(program.scopes, statement):
                    name = program.code(target)
                    yield program.mistake("comparison-as-assignment", Label.LOGIC_ERROR, statement, name=name)
