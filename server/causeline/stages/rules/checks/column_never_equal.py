"""A column of numbers is compared with a text, which no row can equal."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.libraries.data import Aspect, Form, Kind, data_of
from causeline.source.inference.values import Value
from causeline.source.inference.visits import Visit
from causeline.source.program import Program


def check(program: Program) -> Iterator[Mistake]:
    if "pandas" not in program.external.libraries:
        return
    for node in program.nodes(ast.Compare):
        visits = program.flow.visits_of.get(node, ())
        if not visits or len(node.ops) > 1 or not isinstance(node.ops[0], ast.Eq):
            continue
        if any(map(_may_be_guarded, visits)):
            continue
        if all(_holds_numbers(each.operands[0]) and _is_number_as_text(each.operands[1]) for each in visits):
            facts = {"column": program.code(node.left), "text": program.code(node.comparators[0])}
            yield program.mistake("column-never-equal", Label.LOGIC_ERROR, node, **facts)


def _may_be_guarded(visit: Visit) -> bool:
    """Whether a condition may have asked what kind of values the column holds."""
    data = data_of(visit.operands[0])
    return visit.context.is_conditional and data is not None and Aspect.SHAPE in data.inspection


def _holds_numbers(value: Value) -> bool:
    """Whether a column holds only numbers. One text would make texts of all, so all rows must be known."""
    data = data_of(value)
    if not data or data.form is not Form.COLUMN or data.rows.count is None:
        return False
    return data.cells.kind in (Kind.NUMBER, Kind.FRACTION)


def _is_number_as_text(value: Value) -> bool:
    """Whether a text may spell a number. A search for "?" checks the data, and may well find nothing."""
    return value.kind is str and (not value.is_constant or str(value.constant).replace(".", "", 1).isdigit())
