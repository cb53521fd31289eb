"""`raise` is given something that is no exception, such as a text."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.values import Instance, Origin, kind_term
from causeline.source.program import Program

RULE = "raise-non-exception"


def check(program: Program) -> Iterator[Mistake]:
    for node in program.nodes(ast.Raise):
        if not node.exc or _is_caught_anyway(program, node):
            continue
        values = program.flow.values_of(node.exc)
        given = program.code(node.exc)
        # The inference knows only classes with no parent, and those can't be exceptions.
        if values and all(value.kind in (Instance, type) and value.definition for value in values):
            definition = values[0].definition
            assert definition
            yield program.mistake(RULE, Label.TYPE_ERROR, node, definition, "class", name=definition.name)
        elif isinstance(node.exc, ast.JoinedStr) or (values and all(value.kind is str for value in values)):
            yield program.mistake(RULE, Label.TYPE_ERROR, node, None, "text", given=given)
        elif values and all(
            value.kind in (bool, int, float) or value.origin is Origin.PRINTED for value in values
        ):
            yield program.mistake(RULE, Label.TYPE_ERROR, node, given=given, kind=kind_term(values[0]))


def _is_caught_anyway(program: Program, node: ast.Raise) -> bool:
    """Whether a handler around it takes the TypeError too, so that the program doesn't stop."""
    handlers = (
        each
        for outer in program.scopes.enclosing(node, ast.Try)
        if not _is_in_a_handler(program, node, outer)
        for each in outer.handlers
    )
    return any(
        not each.type or program.code(each.type) in ("Exception", "BaseException", "TypeError")
        for each in handlers
    )


def _is_in_a_handler(program: Program, node: ast.AST, statement: ast.Try) -> bool:
    return any(outer in statement.handlers for outer in program.scopes.ancestors(node))
