"""A new column is assigned with a dot, which only gives the table an attribute."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.libraries.data import Form, data_of, table_of
from causeline.source.program import Program

_REAL_ATTRIBUTES = ("index", "columns")


def check(program: Program) -> Iterator[Mistake]:
    if "pandas" not in program.external.libraries:
        return
    read = {node.attr for node in program.nodes(ast.Attribute) if isinstance(node.ctx, ast.Load)}
    for node in program.nodes(ast.Assign):
        match node.targets:
            case [ast.Attribute(owner, name) as target] if name not in read and name not in _REAL_ATTRIBUTES:
                table, given = (
                    table_of(program.flow.value_of(owner)),
                    data_of(program.flow.value_of(node.value)),
                )
                loss = table.lost.get(name) if table else None
                is_new = table and not table.may_have(name) and loss and loss.how == "by-dot"
                if is_new and given and given.form is Form.COLUMN:
                    facts = {"table": program.code(owner), "name": name}
                    yield program.mistake("column-by-dot", Label.LOGIC_ERROR, target, **facts)
