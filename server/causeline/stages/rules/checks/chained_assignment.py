"""A value is stored in a copy of part of a table, so the table stays as it was."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.sandbox.installed import Installed
from causeline.source.inference.libraries.data import Form, Kind, data_of
from causeline.source.program import Program

_FIRST_TO_COPY_ON_WRITE = 3


def check(program: Program) -> Iterator[Mistake]:
    for node, part in _changed_parts(program):
        if table := _table_of(program, part, is_filter=True):
            yield _mistake(program, node, part, table, "")


def check_installed(program: Program, installed: Installed) -> Iterator[Mistake]:
    """Yield the changes to a single column, which reached the table until pandas 3."""
    for node, part in _changed_parts(program):
        table = _table_of(program, part, is_filter=False)
        if table and (installed.major_version("pandas") or 0) >= _FIRST_TO_COPY_ON_WRITE:
            yield _mistake(program, node, part, table, "in-place" if isinstance(node, ast.Call) else "column")


def _mistake(program: Program, node: ast.AST, part: ast.expr, table: ast.expr, variant: str) -> Mistake:
    facts = {"part": program.code(part), "table": program.code(table)}
    return program.mistake("chained-assignment", Label.LOGIC_ERROR, node, None, variant, **facts)


def _changed_parts(program: Program) -> Iterator[tuple[ast.AST, ast.Subscript]]:
    """Yield each assignment or call that changes something in brackets, with that something."""
    if "pandas" not in program.external.libraries:
        return
    for node in program.nodes(ast.Subscript):
        if isinstance(node.ctx, ast.Store) and isinstance(
            part := _without_indexer(node.value), ast.Subscript
        ):
            yield node, part
    for call in program.nodes(ast.Call):
        is_in_place = any(
            each.arg == "inplace" and getattr(each.value, "value", 0) is True for each in call.keywords
        )
        owner = call.func.value if isinstance(call.func, ast.Attribute) else None
        if is_in_place and isinstance(owner, ast.Subscript) and isinstance(program.parent[call], ast.Expr):
            yield call, owner


def _without_indexer(node: ast.expr) -> ast.expr:
    return (
        node.value if isinstance(node, ast.Attribute) and node.attr in ("loc", "iloc", "at", "iat") else node
    )


def _table_of(program: Program, part: ast.Subscript, *, is_filter: bool) -> ast.expr | None:
    """Return the table of which `part` is some rows that a condition picks, or else a single column."""
    table = _without_indexer(part.value)
    data = data_of(program.flow.value_of(table))
    if not data or data.form is not Form.TABLE:
        return None
    if not is_filter:
        return table if [each.kind for each in program.flow.values_of(part.slice)][:1] == [str] else None
    mask = data_of(program.flow.value_of(part.slice))
    return table if isinstance(part.slice, ast.Compare) or (mask and mask.cells.kind is Kind.TRUTH) else None
