"""`x == "a" or "b"`, read as in English, where Python tests `"b"` on its own."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.program import Program
from causeline.source.queries import is_test


def check(program: Program) -> Iterator[Mistake]:
    for node in program.nodes(ast.BoolOp):
        match node.values:
            case [ast.Compare(left, [ast.Eq() | ast.NotEq()], [ast.Constant(first)]), *rest]:
                constants = (each for each in rest if isinstance(each, ast.Constant))
                lone = [each for each in constants if type(each.value) is type(first) and each.value]
                if lone and not isinstance(first, bool) and is_test(program.scopes, node):
                    variant = "" if isinstance(node.op, ast.Or) else "and"
                    facts = {"value": program.code(left), "lone": program.code(lone[0])}
                    yield program.mistake("or-constant", Label.LOGIC_ERROR, node, None, variant, **facts)
