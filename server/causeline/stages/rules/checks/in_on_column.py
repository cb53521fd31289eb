"""`in` looks for a text in a column, and so looks among the numbers of its rows."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.libraries.data import Form, data_of
from causeline.source.program import Program
from causeline.source.queries import is_shown


def check(program: Program) -> Iterator[Mistake]:
    if "pandas" not in program.external.libraries:
        return
    for node in program.nodes(ast.Compare):
        visits = program.flow.visits_of.get(node, ())
        if not visits or not isinstance(node.ops[-1], ast.In | ast.NotIn) or len(node.ops) > 1:
            continue
        columns = [data_of(visit.operands[1]) if visit.operands[0].kind is str else None for visit in visits]
        is_numbered = all(each and each.form is Form.COLUMN and each.index == () for each in columns)
        if is_numbered and not is_shown(program.scopes, node):
            facts = {"item": program.code(node.left), "column": program.code(node.comparators[0])}
            yield program.mistake("in-on-column", Label.LOGIC_ERROR, node, **facts)
