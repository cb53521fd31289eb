"""A value is stored in a copy of part of a table, so the table stays as it was."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.sandbox.installed import Installed
from causeline.source.inference.libraries.data import Form, Kind, Row, data_of, table_of, without_indexer
from causeline.source.program import Program
from causeline.source.queries import called_method, is_stored

_FIRST_TO_COPY_ON_WRITE = 3


def check(program: Program) -> Iterator[Mistake]:
    for node, part in _changed_parts(program):
        if (table := _table_behind(program, part)) and (variant := _kind_of_copy(program, part)) is not None:
            yield _mistake(program, node, part, table, variant)
        elif table := _table_of_lost_row(program, node, part):
            yield _mistake(program, node, part, table, "row")


def check_installed(program: Program, installed: Installed) -> Iterator[Mistake]:
    """Yield the changes to a single column, which reached the table until pandas 3."""
    for node, part in _changed_parts(program):
        table, data = _table_behind(program, part), data_of(program.flow.value_of(part))
        is_column = data and data.form is Form.COLUMN and not isinstance(part, ast.Call)
        # A column's name and labels are its own, and setting them is never meant for the table.
        if not table or not is_column or isinstance(node, ast.Attribute):
            continue
        if (installed.major_version("pandas") or 0) >= _FIRST_TO_COPY_ON_WRITE:
            yield _mistake(program, node, part, table, "in-place" if isinstance(node, ast.Call) else "column")


def _mistake(program: Program, node: ast.AST, part: ast.expr, table: ast.expr, variant: str) -> Mistake:
    facts = {"part": program.code(part), "table": program.code(table)}
    return program.mistake("chained-assignment", Label.LOGIC_ERROR, node, None, variant, **facts)


def _changed_parts(program: Program) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Yield each assignment or call that changes something in place, with that something."""
    if "pandas" not in program.external.libraries:
        return
    targets: list[ast.Subscript | ast.Attribute] = [
        *program.nodes(ast.Subscript),
        *program.nodes(ast.Attribute),
    ]
    for node in targets:
        if is_stored(node):
            yield node, without_indexer(node.value)
    for call in program.nodes(ast.Call):
        is_in_place = any(
            each.arg == "inplace" and getattr(each.value, "value", 0) is True for each in call.keywords
        )
        if (
            is_in_place
            and isinstance(call.func, ast.Attribute)
            and isinstance(program.parent[call], ast.Expr)
        ):
            yield call, call.func.value


def _table_behind(program: Program, part: ast.expr) -> ast.expr | None:
    """Return the table that a part is taken from."""
    part = part.func if isinstance(part, ast.Call) else part
    table = without_indexer(part.value) if isinstance(part, ast.Subscript | ast.Attribute) else None
    return table if table and table_of(program.flow.value_of(table)) else None


def _kind_of_copy(program: Program, part: ast.expr) -> str | None:
    """Return the variant for a part that is a copy in every version of pandas."""
    if not isinstance(part, ast.Subscript):
        return "" if called_method(part) == "query" else None
    mask = data_of(program.flow.value_of(part.slice))
    if isinstance(part.slice, ast.Compare) or (mask and mask.cells.kind is Kind.TRUTH):
        return ""
    is_plain = without_indexer(part.value) is part.value
    return "columns" if is_plain and isinstance(part.slice, ast.List) else None


def _table_of_lost_row(program: Program, node: ast.expr, part: ast.expr) -> ast.expr | None:
    """Return the table whose row from `iterrows` is changed, if nothing looks at that row afterwards."""
    row, variable = program.flow.value_of(part).data, program.scopes.variable.get(part)
    if not isinstance(row, Row) or not variable or not isinstance(node, ast.Subscript):
        return None
    # Until pandas 3, the row of a table with a single kind of values was a view of it.
    kinds = {cells.kind for cells in row.columns}
    statement = program.scopes.statement_of(node)
    is_passed_on = not all(isinstance(program.parent[read], ast.Subscript) for read in variable.reads)
    is_seen = is_passed_on or any(program.liveness.reads_after(statement, variable))
    match row.table.made:
        case ast.Call(ast.Attribute(table)) if (
            Kind.TEXT in kinds and kinds - {Kind.TEXT, None} and not is_seen
        ):
            return table
    return None
